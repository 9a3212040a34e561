//! What the agent is told as a turn begins.

use anyhow::Result;
use plait_domain::{ObjectId, SiteCopy};
use plait_merge::{Sides, marked_files, merge_trees};
use plait_repo::{Change, Draft};

use crate::{Step, listing::listing};

const LISTED_FILES: usize = 300;
const LISTED_CHANGES: usize = 100;

/// The opening steps. Changes that an earlier turn left unmerged are moved onto `head`.
pub(crate) fn open(
    objects: &mut Draft,
    copy: &mut SiteCopy,
    head: SiteCopy,
    told: Option<ObjectId>,
) -> Result<Vec<Step>> {
    let mut conflicts = Vec::new();
    if *copy != head {
        let base = objects.tree_of(copy.base)?;
        conflicts = marked_files(objects, &objects.diff(base, copy.tree)?)?;
        // Merging a file that is still marked would nest the markers.
        if conflicts.is_empty() {
            let merged = merge_trees(objects, Sides { base, site: head.tree, chat: copy.tree })?;
            (*copy, conflicts) = (SiteCopy { base: head.base, tree: merged.tree }, merged.conflicts);
        }
    }
    let briefing = Step::Briefing(format!("<plait>\n{}\n</plait>", files(objects, copy.tree, told)?));
    Ok([briefing].into_iter().chain((!conflicts.is_empty()).then(|| Step::conflicts(conflicts))).collect())
}

/// The history already holds an earlier list, so a later turn is told only what differs from it.
fn files(objects: &Draft, tree: ObjectId, told: Option<ObjectId>) -> Result<String> {
    let changes = told.map(|told| objects.diff_first(objects.tree_of(told)?, tree, LISTED_CHANGES + 1)).transpose()?;
    Ok(match changes {
        Some(changes) if changes.is_empty() => "No file has changed since the previous message.".to_owned(),
        Some(changes) if changes.len() <= LISTED_CHANGES => {
            let lines: Vec<_> = changes.iter().map(describe).collect();
            format!("Changed since the previous message, by you or by others:\n{}", lines.join("\n"))
        }
        _ => format!("The site's files:\n{}", listing(objects, tree, "", LISTED_FILES)?),
    })
}

fn describe(Change { path, old, new }: &Change) -> String {
    match (old, new) {
        (None, _) => format!("{path} (added)"),
        (_, None) => format!("{path} (deleted)"),
        _ => path.to_string(),
    }
}
