//! Finds conflict markers that a chat has left in its files.

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind};
use plait_repo::{Change, Draft, Node, is_binary};

/// The changed files that have more marker lines than before. Text about conflicts stays editable.
pub fn marked_files(objects: &Draft, changes: &[Change]) -> Result<Vec<Conflict>> {
    let count = |node: Option<Node>| {
        anyhow::Ok(node.map(|node| objects.read(node.id)).transpose()?.map_or(0, |c| marker_lines(&c)))
    };
    let mut marked = Vec::new();
    for Change { path, old, new } in changes {
        let now = count(*new)?;
        if now > 0 && now > count(*old)? {
            marked.push(Conflict { path: path.clone(), kind: ConflictKind::SameLines });
        }
    }
    Ok(marked)
}

fn marker_lines(content: &[u8]) -> usize {
    if is_binary(content) {
        return 0;
    }
    let starts_line = |at: &usize| *at == 0 || content[at - 1] == b'\n';
    [b"<<<<<<< ", b">>>>>>> "]
        .iter()
        .map(|marker| memchr::memmem::find_iter(content, marker).filter(starts_line).count())
        .sum()
}
