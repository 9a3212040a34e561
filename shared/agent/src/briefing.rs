//! What the agent is told as a turn begins.

use anyhow::Result;
use plait_domain::{Mode, ObjectId, SiteCopy};
use plait_merge::rebase;
use plait_repo::{Change, Draft};

use crate::{Step, Turn, listing::listing};

const LISTED_FILES: usize = 300;
const LISTED_CHANGES: usize = 100;

const PLAN_MODE: &str =
    "\nThis message is in Plan mode: nothing that you do changes a file. Look around, then answer with a plan.";

/// The opening steps. Changes that an earlier turn left unmerged are moved onto the head, unless nothing may change.
pub(crate) fn open(objects: &mut Draft, copy: &mut SiteCopy, turn: &Turn) -> Result<Vec<Step>> {
    let mut conflicts = None;
    if *copy != turn.head && turn.mode == Mode::Build {
        let rebased = rebase(objects, *copy, turn.head)?;
        *copy = rebased.copy;
        conflicts = (!rebased.can_land()).then(|| Step::conflicts(rebased, &turn.landings));
    }
    let mode = if turn.mode == Mode::Plan { PLAN_MODE } else { "" };
    let briefing = Step::Briefing(format!("<plait>\n{}{mode}\n</plait>", files(objects, copy.tree, turn.told)?));
    Ok([briefing].into_iter().chain(conflicts).collect())
}

/// The history already holds an earlier list, so a later turn is told only what differs from it.
fn files(objects: &Draft, tree: ObjectId, told: Option<ObjectId>) -> Result<String> {
    let told = told.map(|told| objects.find_tree_of(told)).transpose()?.flatten();
    let changes = told.map(|told| objects.diff_first(told, tree, LISTED_CHANGES + 1)).transpose()?;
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
