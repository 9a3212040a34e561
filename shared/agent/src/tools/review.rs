//! Looks over what a call did to the files, whichever tool it was.

use anyhow::Result;
use plait_domain::{Locks, ObjectId};
use plait_merge::put_back_locked;
use plait_protocol::Block;
use plait_repo::Draft;

use crate::step::ToolOutcome;

const SHOWN_FILES: usize = 20;
const SHOWN_DIFF_BYTES: usize = 6000;
const NAMED_LOCKED: usize = 10;

/// Takes back changes to locked files, and shows people the rest. Returns the tree to go on with.
pub(super) fn changes(
    objects: &mut Draft,
    before: ObjectId,
    after: ObjectId,
    locks: &Locks,
    outcome: &mut ToolOutcome,
) -> Result<ObjectId> {
    let (mut tree, undone) = put_back_locked(objects, before, after, locks)?;
    if !undone.is_empty() {
        let paths: Vec<_> = undone.iter().take(NAMED_LOCKED).map(|change| change.path.as_str()).collect();
        let note = locked(&paths.join(", "));
        // A command's other changes stand by themselves; any other tool's belong together.
        if outcome.name == "bash" {
            outcome.result.output += &format!("\n[{note}]");
        } else {
            outcome.summary = format!("{}: {} is locked", outcome.name, paths[0]);
            (outcome.result.output, outcome.result.failed, tree) = (note, true, before);
        }
    }
    for change in objects.diff_first(before, tree, SHOWN_FILES)? {
        outcome.shown.push(Block::File(objects.describe(change, SHOWN_DIFF_BYTES)?));
    }
    Ok(tree)
}

pub(super) fn locked(paths: &str) -> String {
    format!(
        "Left unchanged, because the user uploaded or locked it: {paths}. Work around it, or ask them to unlock it."
    )
}
