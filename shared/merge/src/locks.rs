//! Keeps an agent's changes away from the files that are a person's.

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind, Locks, LostVersion, ObjectId};
use plait_repo::{Change, Draft};

use crate::Rebased;

/// Gives every locked path in `after` what it has in `before`. Returns that tree, and the changes that it undid.
pub fn put_back_locked(
    objects: &mut Draft,
    before: ObjectId,
    after: ObjectId,
    locks: &Locks,
) -> Result<(ObjectId, Vec<Change>)> {
    if locks.0.is_empty() {
        return Ok((after, Vec::new()));
    }
    let mut undone = objects.diff(before, after)?;
    undone.retain(|change| locks.forbids(&change.path));
    // A file that became a folder can come back only if all that the folder holds goes.
    let restored: std::collections::HashSet<_> =
        undone.iter().filter(|change| change.new.is_none()).map(|change| change.path.clone()).collect();
    let in_the_way = |change: &Change| {
        !locks.forbids(&change.path) && change.path.ancestors().any(|above| restored.contains(&above))
    };
    if !restored.is_empty() {
        undone.extend(objects.diff(before, after)?.into_iter().filter(in_the_way));
    }
    let edited = objects.edit(after, &undone.iter().map(|change| (change.path.clone(), change.old)).collect())?;
    anyhow::ensure!(edited.clashes.is_empty(), "a locked file could not be put back");
    Ok((edited.tree, undone))
}

impl Rebased {
    /// The site's version of a locked file wins, as a conflict, whatever else the merge found in it.
    pub fn respecting(mut self, objects: &mut Draft, locks: &Locks) -> Result<Self> {
        let base = (!locks.0.is_empty()).then(|| objects.find_tree_of(self.copy.base)).transpose()?.flatten();
        let Some(base) = base else { return Ok(self) };
        let undone;
        (self.copy.tree, undone) = put_back_locked(objects, base, self.copy.tree, locks)?;
        for Change { path, new, .. } in undone {
            self.conflicts.retain(|conflict| conflict.path != path);
            self.defects.retain(|defect| defect.path != path);
            self.settled.retain(|settled| *settled != path);
            self.lost.extend(new.map(|node| LostVersion {
                path: path.clone(),
                kind: ConflictKind::Locked,
                blob: node.id,
            }));
            self.conflicts.push(Conflict::new(path, ConflictKind::Locked));
        }
        Ok(self)
    }
}
