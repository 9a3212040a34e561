//! Git's encoding of one folder.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail};
use plait_domain::ObjectId;

/// Every store holds it without being given it.
pub const EMPTY_TREE: ObjectId =
    ObjectId(*b"\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Folder,
}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub mode: Mode,
    pub id: ObjectId,
}

impl Node {
    pub fn is_folder(self) -> bool {
        self.mode == Mode::Folder
    }
}

pub(crate) type Entry<'a> = (&'a str, Node);

const MODES: [(Mode, &[u8]); 4] =
    [(Mode::File, b"100644 "), (Mode::Folder, b"40000 "), (Mode::Executable, b"100755 "), (Mode::Symlink, b"120000 ")];

pub(crate) fn parse(mut data: &[u8]) -> Result<Vec<Entry<'_>>> {
    let mut entries = Vec::with_capacity(data.len() / 32);
    while !data.is_empty() {
        let Some((mode, rest)) = MODES.iter().find_map(|(mode, text)| Some((*mode, data.strip_prefix(*text)?))) else {
            bail!("a tree entry has an unknown mode");
        };
        let (name, rest) = rest.split_at(memchr::memchr(0, rest).context("a tree entry has no id")?);
        let (id, rest) = rest[1..].split_first_chunk().context("a tree entry is cut short")?;
        entries.push((str::from_utf8(name)?, Node { mode, id: ObjectId(*id) }));
        data = rest;
    }
    Ok(entries)
}

/// Git sorts a folder as though its name ended in a slash.
pub(crate) fn order(a: &Entry, b: &Entry) -> Ordering {
    fn key<'a>((name, node): &Entry<'a>) -> impl Iterator<Item = u8> + 'a {
        name.bytes().chain(node.is_folder().then_some(b'/'))
    }
    key(a).cmp(key(b))
}

pub(crate) fn encode(mut entries: Vec<Entry>) -> Vec<u8> {
    entries.sort_by(order);
    let mut data = Vec::with_capacity(entries.iter().map(|(name, _)| name.len() + 28).sum());
    for (name, node) in entries {
        data.extend(MODES.iter().filter(|(mode, _)| *mode == node.mode).flat_map(|(_, text)| *text));
        data.extend(name.as_bytes());
        data.push(0);
        data.extend(node.id.0);
    }
    data
}
