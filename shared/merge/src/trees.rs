//! Applies each path that the chat changed to the site's tree, so the cost follows those paths.

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind, ObjectId};
use plait_repo::{Change, Draft, Edits, Mode, Node};

use crate::{FileMerge, merge_file};

/// Three trees.
#[derive(Clone, Copy)]
pub struct Sides {
    pub base: ObjectId,
    pub site: ObjectId,
    pub chat: ObjectId,
}

pub struct Merged {
    /// Where there are conflicts, text files hold markers and other paths keep the site's version.
    pub tree: ObjectId,
    pub conflicts: Vec<Conflict>,
}

pub fn merge_trees(objects: &mut Draft, sides: Sides) -> Result<Merged> {
    let mut edits = Edits::new();
    let mut conflicts = Vec::new();
    for Change { path, old: base, new: chat } in objects.diff(sides.base, sides.chat)? {
        let Some(chat) = mergeable(base, chat) else { continue };
        let site = objects.find_file(sides.site, &path)?;
        let (node, conflict) = merge_path(objects, base, site, chat)?;
        conflicts.extend(conflict.map(|kind| Conflict { path: path.clone(), kind }));
        if node != site {
            edits.insert(path, node);
        }
    }
    let edited = objects.edit(sides.site, &edits)?;
    conflicts.extend(edited.clashes.into_iter().map(|path| Conflict { path, kind: ConflictKind::AddedInBoth }));
    conflicts.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Merged { tree: edited.tree, conflicts })
}

/// The chat's version of a path, unless the change is one that stays in its copy:
/// anything done to a symbolic link, and a new executable bit on unchanged contents.
fn mergeable(base: Option<Node>, chat: Option<Node>) -> Option<Option<Node>> {
    let is_link = |node: Option<Node>| node.is_some_and(|node| node.mode == Mode::Symlink);
    let same_content = base.zip(chat).is_some_and(|(base, chat)| base.id == chat.id);
    // A file written in a link's place is work like any other.
    let stays = is_link(chat) || if is_link(base) { chat.is_none() } else { same_content };
    (!stays).then_some(chat)
}

fn merge_path(
    objects: &mut Draft,
    base: Option<Node>,
    site: Option<Node>,
    chat: Option<Node>,
) -> Result<(Option<Node>, Option<ConflictKind>)> {
    if site == base || site == chat {
        return Ok((chat, None));
    }
    let (site, chat) = match (site, chat) {
        (None, _) => return Ok((None, Some(ConflictKind::DeletedInOther))),
        (_, None) => return Ok((site, Some(ConflictKind::ChangedInOther))),
        (Some(site), Some(chat)) => (site, chat),
    };
    let mode = if base.is_some_and(|base| base.mode == chat.mode) { site.mode } else { chat.mode };
    if site.id == chat.id {
        return Ok((Some(Node { mode, id: chat.id }), None));
    }
    let base_content = base.map(|base| objects.read(base.id)).transpose()?.unwrap_or_default();
    let merged = match site.mode {
        Mode::Symlink => FileMerge::Binary,
        _ => merge_file(&base_content, &objects.read(site.id)?, &objects.read(chat.id)?)?,
    };
    let (content, conflict) = match merged {
        FileMerge::Clean(content) => (content, None),
        FileMerge::Marked(content) if base.is_none() => (content, Some(ConflictKind::AddedInBoth)),
        FileMerge::Marked(content) => (content, Some(ConflictKind::SameLines)),
        FileMerge::Binary => return Ok((Some(site), Some(ConflictKind::BinaryChanged))),
    };
    Ok((Some(Node { mode, id: objects.write_blob(content.into())? }), conflict))
}
