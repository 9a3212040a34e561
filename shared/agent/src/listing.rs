//! A list of a folder's files whose length and cost do not grow with the site.

use std::collections::VecDeque;

use anyhow::Result;
use plait_domain::ObjectId;
use plait_repo::Draft;

/// After this many folders that do not fit, the rest are not even read.
const MISFITS: usize = 6;

/// Shallow folders are opened first; one that does not fit in `most` lines is shown as `folder/…`.
pub(crate) fn listing(objects: &Draft, tree: ObjectId, prefix: &str, most: usize) -> Result<String> {
    let mut lines = Vec::new();
    let mut closed = VecDeque::from([(prefix.to_owned(), tree)]);
    let (mut misfits, mut beyond) = (0, 0);
    while let Some((folder, id)) = closed.pop_front() {
        let is_top = folder == prefix;
        if misfits == MISFITS {
            lines.push(format!("{folder}…"));
            continue;
        }
        let mut entries = objects.read_folder(id, |name, node| ([&folder, name].concat(), node))?;
        if is_top {
            entries.sort_by_key(|(_, node)| !node.is_folder());
            beyond = entries.len().saturating_sub(most);
            entries.truncate(most);
        } else if lines.len() + closed.len() + entries.len() > most {
            lines.push(format!("{folder}…"));
            misfits += 1;
            continue;
        }
        for (path, node) in entries {
            match node.is_folder() {
                true => closed.push_back((path + "/", node.id)),
                false => lines.push(path),
            }
        }
    }
    lines.sort_unstable();
    if beyond > 0 {
        lines.push(format!("… and {beyond} more"));
    }
    Ok(if lines.is_empty() { "(no files)".to_owned() } else { lines.join("\n") })
}
