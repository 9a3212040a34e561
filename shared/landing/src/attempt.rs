//! Works out what landing a request would do, without locks and without storing anything.

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind, Defect, DefectKind, FileChange, Locks, ObjectId, SiteCopy, SitePath};
use plait_merge::{Rebased, packages, rebase};
use plait_repo::{Change, Commit, Draft};

use crate::request::{Request, Source};

const REPORTED_PATHS: usize = 100;
/// Each other landing that changes packages can outdate a lock file once more.
const RELOCKS: i32 = 12;

pub(crate) enum Attempt {
    /// The site already holds everything in the copy.
    Nothing,
    Clean {
        head: SiteCopy,
        paths: Vec<SitePath>,
        settled: Vec<SitePath>,
    },
    /// Clean, but for its lock file.
    NeedsLock(SiteCopy),
    /// Its copy is what the agent would work on.
    Blocked(Rebased, Vec<FileChange>),
    /// The merge could not run at all.
    Impossible,
}

impl Attempt {
    /// The object that must be stored before this attempt is acted on.
    pub fn root(&self) -> Option<ObjectId> {
        match self {
            Self::Clean { head, .. } => Some(head.base),
            Self::NeedsLock(copy) | Self::Blocked(Rebased { copy, .. }, _) => Some(copy.tree),
            Self::Nothing | Self::Impossible => None,
        }
    }
}

pub(crate) fn attempt(objects: &mut Draft, head: SiteCopy, locks: &Locks, request: &Request) -> Result<Attempt> {
    let (copy, lock_error) = request.relocked.clone().unwrap_or((request.copy, None));
    let (mut rebased, message) = match &request.source {
        Source::Turn { key, .. } | Source::Unmerged { key, .. } => {
            (rebase(objects, copy, head)?.respecting(objects, locks)?, format!("Merge the changes of {key}"))
        }
        Source::Write => {
            let changes = objects.diff(objects.tree_of(copy.base)?, copy.tree)?;
            (overwrite(objects, head, changes)?, "Write files".to_owned())
        }
        Source::Undo { .. } => (rebase(objects, copy, head)?, format!("Undo {}", request.copy.base)),
    };
    if let Some(base) = objects.find_tree_of(copy.base)? {
        objects.omit_folders_of(copy.tree, base)?;
    }

    // A write lands exactly the bytes that it was given.
    let tree = rebased.copy.tree;
    let resolved = request.relocked.as_ref().filter(|_| lock_error.is_none()).map(|_| copy.tree);
    if rebased.can_land()
        && !matches!(request.source, Source::Write)
        && packages::needs_lock(objects, head.tree, tree, resolved)?
    {
        let cause = lock_error.or((request.relocks >= RELOCKS).then(|| "other chats keep changing them".to_owned()));
        let Some(cause) = cause else { return Ok(Attempt::NeedsLock(rebased.copy)) };
        let (path, detail) = (packages::MANIFEST.parse()?, format!("its packages cannot be resolved: {cause}"));
        rebased.defects.push(Defect { path, kind: DefectKind::PackagesUnresolved, detail });
    }
    if !rebased.can_land() {
        let changes = objects.changes_in(rebased.copy)?;
        return Ok(Attempt::Blocked(rebased, changes));
    }
    if tree == head.tree {
        return Ok(Attempt::Nothing);
    }
    let commit = objects.write_commit(&Commit { tree, parent: Some(head.base), message: &message })?;
    let paths = objects.diff_first(head.tree, tree, REPORTED_PATHS)?.into_iter().map(|change| change.path).collect();
    let mut settled = rebased.settled;
    // The copy that came back with a lock file is merged already, so only the original tells what was settled.
    if request.relocked.is_some() {
        settled.extend(rebase(objects, request.copy, head)?.settled);
    }
    settled.truncate(REPORTED_PATHS);
    Ok(Attempt::Clean { head: SiteCopy { base: commit, tree }, paths, settled })
}

fn overwrite(objects: &mut Draft, head: SiteCopy, changes: Vec<Change>) -> Result<Rebased> {
    let edited = objects.edit(head.tree, &changes.into_iter().map(|change| (change.path, change.new)).collect())?;
    let conflicts = edited.clashes.into_iter().map(|path| Conflict::new(path, ConflictKind::AddedInBoth));
    Ok(Rebased {
        copy: SiteCopy { base: head.base, tree: edited.tree },
        defects: Vec::new(),
        conflicts: conflicts.collect(),
        lost: Vec::new(),
        settled: Vec::new(),
    })
}
