//! Git's encoding of a commit.

use std::time::SystemTime;

use anyhow::{Context, Result};
use git2::ObjectType;
use plait_domain::{FileChange, ObjectId, SiteCopy, limits};

use crate::{Draft, EMPTY_TREE};

pub struct Commit<'a> {
    pub tree: ObjectId,
    pub parent: Option<ObjectId>,
    pub message: &'a str,
}

impl Draft {
    pub fn write_commit(&mut self, commit: &Commit) -> Result<ObjectId> {
        let Commit { tree, parent, message } = commit;
        let parent = parent.map(|parent| format!("parent {parent}\n")).unwrap_or_default();
        let signature = format!("Plait <plait@localhost> {} +0000", SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
        let text = format!("tree {tree}\n{parent}author {signature}\ncommitter {signature}\n\n{message}\n");
        self.write(ObjectType::Commit, text.into())
    }

    /// `None` when the site no longer has that commit.
    pub fn find_tree_of(&self, commit: ObjectId) -> Result<Option<ObjectId>> {
        match self.tree_of(commit) {
            Err(_) if self.durable().is_intact() && !self.durable().contains(commit)? => Ok(None),
            found => found.map(Some),
        }
    }

    /// The first files in which a copy differs from its base.
    pub fn changes_in(&self, copy: SiteCopy) -> Result<Vec<FileChange>> {
        let changes =
            self.diff_first(self.find_tree_of(copy.base)?.unwrap_or(EMPTY_TREE), copy.tree, limits::LISTED_CHANGES)?;
        Ok(changes.into_iter().map(|change| FileChange { path: change.path, deleted: change.new.is_none() }).collect())
    }

    pub fn parent_of(&self, commit: ObjectId) -> Result<ObjectId> {
        links(&self.read(commit)?)?.get(1).copied().context("a commit has no parent")
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        links(&self.read(commit)?)?.first().copied().context("a commit names no tree")
    }
}

/// A commit's tree, then its parents.
pub(crate) fn links(data: &[u8]) -> Result<Vec<ObjectId>> {
    data.split(|byte| *byte == b'\n')
        .map_while(|line| line.strip_prefix(b"tree ").or(line.strip_prefix(b"parent ")))
        .map(|hex| Ok(String::from_utf8_lossy(hex).into_owned().try_into()?))
        .collect()
}
