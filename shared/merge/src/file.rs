//! Merges two versions of one file.

use anyhow::Result;
use git2::{MergeFileInput, MergeFileOptions};
use plait_repo::is_binary;

use crate::{keys, packages::MANIFEST};

pub enum FileMerge {
    Clean(Vec<u8>),
    /// Both versions of each disputed part, between git's markers.
    Marked(Vec<u8>),
    /// A `package.json` in which each disputed entry has the site's value.
    SiteSettingsKept(Vec<u8>),
    Binary,
}

pub fn merge_file(path: &str, base: &[u8], site: &[u8], chat: &[u8]) -> Result<FileMerge> {
    if site == chat || base == chat || base == site {
        return Ok(FileMerge::Clean(if base == site { chat } else { site }.to_vec()));
    }
    if [base, site, chat].into_iter().any(is_binary) {
        return Ok(FileMerge::Binary);
    }
    if path.rsplit('/').next() == Some(MANIFEST)
        && let Some((merged, is_disputed)) = keys::merge(base, site, chat)
    {
        return Ok(if is_disputed { FileMerge::SiteSettingsKept(merged) } else { FileMerge::Clean(merged) });
    }

    let [base, site, chat] = [base, site, chat].map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let mut options = MergeFileOptions::new();
    options.our_label("site")?.their_label("this chat")?;
    let merged = git2::merge_file(&base, &site, &chat, Some(&mut options))?;
    let content = merged.content().to_vec();
    Ok(if merged.is_automergeable() { FileMerge::Clean(content) } else { FileMerge::Marked(content) })
}
