//! Merges a chat's changes into the site: three trees in, a tree and its conflicts out.

mod defects;
mod file;
mod imports;
mod keys;
mod lines;
mod locks;
pub mod packages;
mod renames;
mod syntax;
#[cfg(test)]
mod tests;
mod trees;

use anyhow::Result;
pub use defects::leftover_markers;
pub use file::{FileMerge, merge_file};
pub use locks::put_back_locked;
use plait_domain::{Conflict, ConflictKind, Defect, LostVersion, SiteCopy, SitePath};
use plait_repo::{Draft, EMPTY_TREE};
pub use trees::{Merged, Sides, merge_trees};

/// A copy that was moved onto the site's head, with whatever keeps it from landing.
pub struct Rebased {
    pub copy: SiteCopy,
    pub conflicts: Vec<Conflict>,
    pub defects: Vec<Defect>,
    pub lost: Vec<LostVersion>,
    /// Files that a merge by lines would have sent back to the agent.
    pub settled: Vec<SitePath>,
}

impl Rebased {
    pub fn can_land(&self) -> bool {
        self.conflicts.is_empty() && self.defects.is_empty()
    }
}

/// A copy that still holds markers stays where it is, since merging it would nest them.
pub fn rebase(objects: &mut Draft, copy: SiteCopy, head: SiteCopy) -> Result<Rebased> {
    let known_base = objects.find_tree_of(copy.base)?;
    let changes = objects.diff(known_base.unwrap_or(head.tree), copy.tree)?;
    let defects = defects::leftover_markers(objects, &changes)?;
    if !defects.is_empty() {
        return Ok(Rebased { copy, conflicts: Vec::new(), defects, lost: Vec::new(), settled: Vec::new() });
    }

    let sides = Sides { base: known_base.unwrap_or(EMPTY_TREE), site: head.tree, chat: copy.tree };
    let Merged { tree, mut conflicts, lost, settled, mut damage } = merge_trees(objects, sides)?;
    if known_base.is_none() {
        for conflict in &mut conflicts {
            (conflict.site_kept, conflict.kind) = (conflict.drops_work(), ConflictKind::BaseMissing);
        }
    }
    // The result is what is checked: two valid files can merge into an invalid one.
    let mut defects =
        if conflicts.is_empty() { defects::in_contents(objects, &objects.diff(head.tree, tree)?)? } else { defects };
    // Damage shows only against the two sides, which the next round no longer has, so it cannot wait for conflicts.
    damage.retain(|damaged| defects.iter().all(|defect| defect.path != damaged.path));
    defects.extend(damage);
    if known_base.is_some_and(|base| base != head.tree) {
        defects.extend(imports::broken_by_merge(objects, sides, tree)?);
    }
    // Base and tree move together. The old base would bring a conflict back; a newer one would undo others' work.
    Ok(Rebased { copy: SiteCopy { base: head.base, tree }, conflicts, defects, lost, settled })
}
