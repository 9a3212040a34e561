//! Merges two versions of one file: by lines, and by syntax where that conflicts or does damage.

use anyhow::Result;
use git2::FileFavor;
use plait_repo::is_binary;

use crate::{
    keys,
    lines::{self, LineMerge},
    packages::MANIFEST,
    syntax::{Outcome, Versions},
};

#[derive(Debug, PartialEq, Eq)]
pub enum FileMerge {
    Clean(Vec<u8>),
    /// Clean, though the merge by lines was not.
    Settled(Vec<u8>),
    /// Both versions of each disputed part, between git's markers.
    Marked(Vec<u8>),
    /// The lines merge, but into a file with a flaw that neither side has.
    Damaged {
        content: Vec<u8>,
        flaw: String,
    },
    /// A `package.json` in which each disputed entry has the site's value.
    SiteSettingsKept(Vec<u8>),
    Binary,
}

pub fn merge_file(path: &str, base: &[u8], site: &[u8], chat: &[u8]) -> Result<FileMerge> {
    if site == chat || base == chat || base == site {
        return Ok(FileMerge::Clean(if base == site { chat } else { site }.to_vec()));
    }
    let contents = [base, site, chat];
    if contents.into_iter().any(is_binary) {
        return Ok(FileMerge::Binary);
    }
    let LineMerge { content, is_clean } = lines::merge(contents)?;
    if path.rsplit('/').next() == Some(MANIFEST)
        && let Some((merged, is_disputed)) = keys::merge(base, site, chat)
    {
        return Ok(match (is_disputed, is_clean) {
            (true, _) => FileMerge::SiteSettingsKept(merged),
            // The lines give the same entries, and keep both sides' formatting.
            (false, true) if keys::are_equal(&merged, &content) => FileMerge::Clean(content),
            (false, true) => FileMerge::Clean(merged),
            (false, false) => FileMerge::Settled(merged),
        });
    }

    // Two new files are two takes on one thing, not two lists of additions.
    let Some(versions) = Versions::of(path, contents).filter(|_| !base.trim_ascii().is_empty()) else {
        return Ok(if is_clean { FileMerge::Clean(content) } else { FileMerge::Marked(content) });
    };
    if is_clean {
        let Some(flaw) = versions.damage_in(&content) else { return Ok(FileMerge::Clean(content)) };
        return Ok(match versions.merge() {
            Some(Outcome::Settled(settled)) => FileMerge::Settled(settled),
            _ => FileMerge::Damaged { content, flaw },
        });
    }
    Ok(match versions.merge() {
        Some(Outcome::Settled(settled)) => FileMerge::Settled(settled),
        Some(Outcome::Disputed { site, chat }) => {
            let marked = lines::mark(&site, &chat)?;
            let is_narrower = lines::disputed_lines(&marked.content) <= lines::disputed_lines(&content);
            FileMerge::Marked(if is_narrower && !marked.is_clean { marked.content } else { content })
        }
        None => FileMerge::Marked(content),
    })
}

/// What is wrong with a marked file whichever side its disputes go to. Resolving them would not bring that to light.
pub(crate) fn flaw_beside_markers(path: &str, contents: [&[u8]; 3]) -> Result<Option<String>> {
    let Some(versions) = Versions::of(path, contents) else { return Ok(None) };
    let flaw_with = |side| anyhow::Ok(versions.damage_in(&lines::merge_favouring(contents, side)?.content));
    let Some(flaw) = flaw_with(FileFavor::Ours)?.filter(|flaw| !flaw.starts_with("it does not parse")) else {
        return Ok(None);
    };
    Ok(flaw_with(FileFavor::Theirs)?.filter(|other| *other == flaw))
}
