//! Reading trees: one path, every file, or what differs between two.

use std::{cmp::Ordering, ops::ControlFlow};

use anyhow::Result;
use plait_domain::{ObjectId, SitePath};

use crate::{Draft, EMPTY_TREE, Node, tree};

/// A file that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: SitePath,
    pub old: Option<Node>,
    pub new: Option<Node>,
}

type Visitor<'a> = dyn FnMut(Change) -> Result<ControlFlow<()>> + 'a;

impl Draft {
    pub fn find(&self, tree: ObjectId, path: &SitePath) -> Result<Option<Node>> {
        let mut node = Node { mode: crate::Mode::Folder, id: tree };
        for name in path.as_str().split('/') {
            if !node.is_folder() {
                return Ok(None);
            }
            match tree::parse(&self.read(node.id)?)?.into_iter().find(|entry| entry.0 == name) {
                Some((_, child)) => node = child,
                None => return Ok(None),
            }
        }
        Ok(Some(node))
    }

    /// As [`Draft::find`], but a folder counts as nothing.
    pub fn find_file(&self, tree: ObjectId, path: &SitePath) -> Result<Option<Node>> {
        Ok(self.find(tree, path)?.filter(|node| !node.is_folder()))
    }

    /// Calls `visit` with the name and node of each thing directly in a folder.
    pub fn read_folder<T>(&self, tree: ObjectId, mut visit: impl FnMut(&str, Node) -> T) -> Result<Vec<T>> {
        Ok(tree::parse(&self.read(tree)?)?.into_iter().map(|(name, node)| visit(name, node)).collect())
    }

    /// Every file, in git's order.
    pub fn files(&self, tree: ObjectId) -> Result<Vec<(SitePath, Node)>> {
        let changes = self.diff(EMPTY_TREE, tree)?;
        Ok(changes.into_iter().filter_map(|change| Some((change.path, change.new?))).collect())
    }

    /// Reads only the folders that differ.
    pub fn diff(&self, old: ObjectId, new: ObjectId) -> Result<Vec<Change>> {
        self.diff_first(old, new, usize::MAX)
    }

    /// The first `most` changes.
    pub fn diff_first(&self, old: ObjectId, new: ObjectId, most: usize) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.each_change(None, old, new, &mut |change| {
            changes.push(change);
            Ok(if changes.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })
        .map(|_| changes)
    }

    /// Visits the changes between two versions of `folder` until `visit` breaks off.
    pub fn each_change(
        &self,
        folder: Option<&SitePath>,
        old: ObjectId,
        new: ObjectId,
        visit: &mut Visitor,
    ) -> Result<ControlFlow<()>> {
        if old == new {
            return Ok(ControlFlow::Continue(()));
        }
        let (old_data, new_data) = (self.read(old)?, self.read(new)?);
        let mut olds = tree::parse(&old_data)?.into_iter().peekable();
        let mut news = tree::parse(&new_data)?.into_iter().peekable();
        loop {
            let order = match (olds.peek(), news.peek()) {
                (None, None) => return Ok(ControlFlow::Continue(())),
                (Some(old), Some(new)) if old == new => {
                    olds.next();
                    news.next();
                    continue;
                }
                (Some(old), Some(new)) => tree::order(old, new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let (old, new) = (olds.next_if(|_| order.is_le()), news.next_if(|_| order.is_ge()));
            let Some((name, node)) = old.or(new) else { continue };
            let path = SitePath::child(folder, name)?;
            let [old, new] = [old, new].map(|entry| entry.map(|(_, node)| node));
            let flow = if node.is_folder() {
                let [old, new] = [old, new].map(|node| node.map_or(EMPTY_TREE, |node| node.id));
                self.each_change(Some(&path), old, new, visit)?
            } else {
                visit(Change { path, old, new })?
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }
}
