//! Git's merge by lines, and its markers.

use anyhow::Result;
use git2::{FileFavor, MergeFileInput, MergeFileOptions};

pub(crate) struct LineMerge {
    pub content: Vec<u8>,
    pub is_clean: bool,
}

pub(crate) fn merge(versions: [&[u8]; 3]) -> Result<LineMerge> {
    merge_favouring(versions, FileFavor::Normal)
}

pub(crate) fn merge_favouring(versions: [&[u8]; 3], side: FileFavor) -> Result<LineMerge> {
    let [base, site, chat] = versions.map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let mut options = MergeFileOptions::new();
    options.favor(side).our_label("site")?.their_label("this chat")?;
    let merged = git2::merge_file(&base, &site, &chat, Some(&mut options))?;
    Ok(LineMerge { content: merged.content().to_vec(), is_clean: merged.is_automergeable() })
}

/// Marks the lines in which two texts differ.
pub(crate) fn mark(site: &[u8], chat: &[u8]) -> Result<LineMerge> {
    // A base that neither shares a line with. Git writes CRLF markers only if all three have such endings.
    merge([b"<<<<<<< base\r\n", site, chat])
}

/// How many lines stand between markers.
pub(crate) fn disputed_lines(marked: &[u8]) -> usize {
    let mut is_inside = false;
    let is_disputed = |line: &&[u8]| {
        is_inside = line.starts_with(b"<<<<<<< ") || is_inside && !line.starts_with(b">>>>>>> ");
        is_inside
    };
    marked.split(|byte| *byte == b'\n').filter(is_disputed).count()
}
