//! Makes a new tree from an old one, rewriting only the folders above the changed paths.

use std::collections::BTreeMap;

use anyhow::Result;
use git2::ObjectType;
use plait_domain::{ObjectId, SitePath};

use crate::{Draft, EMPTY_TREE, Mode, Node, tree};

/// The file that each path should name; `None` removes it.
pub type Edits = BTreeMap<SitePath, Option<Node>>;

pub struct Edited {
    pub tree: ObjectId,
    /// Paths that would have been both a file and a folder. Each was left as it was.
    pub clashes: Vec<SitePath>,
}

/// An edit, with the part of its path that lies below the folder at hand.
type Below<'a> = (&'a str, Option<Node>);

#[derive(Default)]
struct EditsOfName<'a> {
    itself: Option<Option<Node>>,
    below: Vec<Below<'a>>,
}

impl Draft {
    /// Folders left empty disappear, as in git.
    pub fn edit(&mut self, tree: ObjectId, edits: &Edits) -> Result<Edited> {
        let edits = edits.iter().map(|(path, node)| (path.as_str(), *node)).collect();
        let mut clashes = Vec::new();
        Ok(Edited { tree: self.edit_folder(None, tree, edits, &mut clashes)?, clashes })
    }

    fn edit_folder(
        &mut self,
        folder: Option<&SitePath>,
        tree: ObjectId,
        edits: Vec<Below>,
        clashes: &mut Vec<SitePath>,
    ) -> Result<ObjectId> {
        if edits.is_empty() {
            return Ok(tree);
        }
        let mut by_name: BTreeMap<&str, EditsOfName> = BTreeMap::new();
        for (path, node) in edits {
            match path.split_once('/') {
                Some((name, rest)) => by_name.entry(name).or_default().below.push((rest, node)),
                None => by_name.entry(path).or_default().itself = Some(node),
            }
        }

        let old_data = self.read(tree)?;
        let mut entries = tree::parse(&old_data)?;
        let old: BTreeMap<&str, Node> = entries.extract_if(.., |(name, _)| by_name.contains_key(name)).collect();
        for (name, EditsOfName { itself, below }) in by_name {
            let path = SitePath::child(folder, name)?;
            let old = old.get(name).copied();
            let file = itself.unwrap_or(old.filter(|node| !node.is_folder()));
            let old_folder = old.filter(|node| node.is_folder()).map_or(EMPTY_TREE, |node| node.id);
            let id = self.edit_folder(Some(&path), old_folder, below, clashes)?;
            let node = match (file, id == EMPTY_TREE) {
                (file, true) => file,
                (None, false) => Some(Node { mode: Mode::Folder, id }),
                (Some(_), false) => {
                    clashes.push(path);
                    old
                }
            };
            entries.extend(node.map(|node| (name, node)));
        }

        match tree::encode(entries) {
            data if data == old_data => Ok(tree),
            data => self.write(ObjectType::Tree, data.into()),
        }
    }
}
