//! A changed file as a unified diff.

use std::time::Duration;

use anyhow::Result;
use plait_domain::{ChangeKind, FileDiff, text::head};
use similar::{DiffTag, TextDiff};

use crate::{Change, Draft, Node, text};

const COMPARED_BYTES: usize = 1 << 20;
/// After this, the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(200);

impl Draft {
    pub fn describe(&self, Change { path, old, new }: Change, most_bytes: usize) -> Result<FileDiff> {
        let change = match (old, new) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Edited,
        };
        let mut described = FileDiff { path, change, diff: None, is_cut: false, added: 0, removed: 0 };
        let read = |node: Option<Node>| node.map_or(Ok(Default::default()), |node| self.read(node.id));
        let (old, new) = (read(old)?, read(new)?);
        let texts = (old.len().max(new.len()) <= COMPARED_BYTES).then(|| text::decode(&old).zip(text::decode(&new)));
        let Some((old, new)) = texts.flatten() else { return Ok(described) };

        let lines = TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new);
        for step in lines.ops().iter().filter(|step| step.tag() != DiffTag::Equal) {
            described.added += step.new_range().len();
            described.removed += step.old_range().len();
        }
        let whole = lines.unified_diff().to_string();
        (described.diff, described.is_cut) = (Some(head(&whole, most_bytes).to_owned()), whole.len() > most_bytes);
        Ok(described)
    }
}
