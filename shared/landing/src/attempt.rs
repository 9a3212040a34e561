//! Works out what landing a request would do, without locks and without storing anything.

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind, ObjectId, SiteCopy, SitePath};
use plait_merge::{Merged, Sides, marked_files, merge_trees};
use plait_repo::{Change, Commit, Draft};

use crate::request::{Request, Source};

const REPORTED_PATHS: usize = 100;

pub(crate) enum Attempt {
    /// The site already holds everything in the copy.
    Nothing,
    Clean {
        head: SiteCopy,
        paths: Vec<SitePath>,
    },
    /// `copy` is what the agent would work on to settle them.
    Conflicted {
        copy: SiteCopy,
        conflicts: Vec<Conflict>,
    },
    /// The merge could not run at all.
    Impossible,
}

impl Attempt {
    /// The object that must be stored before this attempt is acted on.
    pub fn root(&self) -> Option<ObjectId> {
        match self {
            Self::Clean { head, .. } => Some(head.base),
            Self::Conflicted { copy, .. } => Some(copy.tree),
            Self::Nothing | Self::Impossible => None,
        }
    }
}

pub(crate) fn attempt(objects: &mut Draft, head: SiteCopy, request: &Request) -> Result<Attempt> {
    let base = objects.tree_of(request.copy.base)?;
    let changes = objects.diff(base, request.copy.tree)?;
    let (merged, message) = match &request.source {
        Source::Write => (overwrite(objects, head.tree, changes)?, "Write files".to_owned()),
        Source::Turn { key, .. } | Source::Unmerged { key, .. } => {
            let conflicts = marked_files(objects, &changes)?;
            if !conflicts.is_empty() {
                return Ok(Attempt::Conflicted { copy: request.copy, conflicts });
            }
            let sides = Sides { base, site: head.tree, chat: request.copy.tree };
            (merge_trees(objects, sides)?, format!("Merge the changes of {key}"))
        }
    };

    let Merged { tree, conflicts } = merged;
    objects.omit_folders_of(request.copy.tree, base)?;
    if !conflicts.is_empty() {
        // Base and tree move together. The old base would bring the conflict back; a newer one would undo others' work.
        return Ok(Attempt::Conflicted { copy: SiteCopy { base: head.base, tree }, conflicts });
    }
    if tree == head.tree {
        return Ok(Attempt::Nothing);
    }
    let commit = objects.write_commit(&Commit { tree, parent: Some(head.base), message: &message })?;
    let paths = objects.diff_first(head.tree, tree, REPORTED_PATHS)?.into_iter().map(|change| change.path).collect();
    Ok(Attempt::Clean { head: SiteCopy { base: commit, tree }, paths })
}

fn overwrite(objects: &mut Draft, site: ObjectId, changes: Vec<Change>) -> Result<Merged> {
    let edited = objects.edit(site, &changes.into_iter().map(|change| (change.path, change.new)).collect())?;
    let conflicts = edited.clashes.into_iter().map(|path| Conflict { path, kind: ConflictKind::AddedInBoth });
    Ok(Merged { tree: edited.tree, conflicts: conflicts.collect() })
}
