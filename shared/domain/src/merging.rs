//! What goes into a merge and what comes out.

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ObjectId, SitePath};

/// A private copy of a site: the commit that it started from, and its files now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteCopy {
    pub base: ObjectId,
    pub tree: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    SameLines,
    /// Both sides added the path with different contents, or one has a file where the other has a folder.
    AddedInBoth,
    /// This chat changed a file that the site has since lost.
    DeletedInOther,
    /// This chat deleted a file that has since changed on the site.
    ChangedInOther,
    BinaryChanged,
    /// Both sides set one entry of a `package.json` to different values.
    PackageSetting,
    /// The commit that the copy started from is gone, so nothing says which side changed the file.
    BaseMissing,
    /// The file is a person's: they uploaded or locked it.
    Locked,
}

impl ConflictKind {
    /// Whether the site's version is simply kept, leaving nothing to rewrite.
    pub fn has_winner(self) -> bool {
        !matches!(self, Self::SameLines | Self::AddedInBoth | Self::BaseMissing)
    }
}

/// A chat's version of a file that gave way to the site's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostVersion {
    pub path: SitePath,
    pub kind: ConflictKind,
    pub blob: ObjectId,
}

/// A change that cannot land as it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Defect {
    pub path: SitePath,
    pub kind: DefectKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DefectKind {
    ConflictMarkers,
    InvalidJson,
    TooLarge,
    PackagesUnresolved,
    /// Both sides' lines merged, into a file with an error that neither side has.
    BrokenByMerge,
    /// One side removed a file, an export or a package that the other began to import.
    BrokenImport,
}

impl Defect {
    /// Whether it shows only against the two sides, so that the next merge will not find it again.
    pub fn is_from_merge(&self) -> bool {
        matches!(self.kind, DefectKind::BrokenByMerge | DefectKind::BrokenImport)
    }
}

/// A file that differs between a copy and its base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: SitePath,
    pub deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "merge_phase", rename_all = "snake_case")]
pub enum MergePhase {
    Waiting,
    Merging,
    /// The agent is settling conflicts.
    Resolving,
    /// The agent is repairing changes that cannot land as they stand, or errors that they brought to the preview.
    Fixing,
    /// The changes have landed, and the preview is being checked.
    Checking,
    Merged,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    pub path: SitePath,
    pub kind: ConflictKind,
    /// This kind usually leaves markers, but here nothing could be marked, so the site's version was kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub site_kept: bool,
}

impl Conflict {
    pub fn new(path: SitePath, kind: ConflictKind) -> Self {
        Self { path, kind, site_kept: false }
    }

    /// Whether some of the chat's work gave way, with no marker to show it.
    pub fn drops_work(&self) -> bool {
        self.site_kept || self.kind.has_winner()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MergeState {
    Merged,
    /// Nothing landed, and the chat keeps the changes.
    Unmerged,
    /// There was no change to land.
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MergeReport {
    pub state: MergeState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<ObjectId>,
    /// The site's head just before `commit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<ObjectId>,
    /// What keeps the changes from landing; or, once they have, the files where the site's version won.
    pub conflicts: Vec<Conflict>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Defect>,
    /// Files in which both sides changed the same lines, and that were merged without the agent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settled: Vec<SitePath>,
}

impl MergeReport {
    pub const NOTHING: Self = Self {
        state: MergeState::Nothing,
        commit: None,
        parent: None,
        conflicts: Vec::new(),
        problems: Vec::new(),
        settled: Vec::new(),
    };

    pub fn merged(parent: ObjectId, commit: ObjectId, settled: Vec<SitePath>) -> Self {
        Self { state: MergeState::Merged, commit: Some(commit), parent: Some(parent), settled, ..Self::NOTHING }
    }

    /// A file that still holds markers is a conflict that was never settled, so it is listed as both.
    pub fn unmerged(mut conflicts: Vec<Conflict>, problems: Vec<Defect>) -> Self {
        let marked = problems.iter().filter(|problem| problem.kind == DefectKind::ConflictMarkers);
        conflicts.extend(marked.map(|problem| Conflict::new(problem.path.clone(), ConflictKind::SameLines)));
        Self { state: MergeState::Unmerged, conflicts, problems, ..Self::NOTHING }
    }

    /// Carries over what an earlier round of the same turn found out and this one cannot know.
    pub fn after(mut self, earlier: Option<&Self>) -> Self {
        for was @ Conflict { path, kind, .. } in earlier.into_iter().flat_map(|earlier| &earlier.conflicts) {
            let is_still_marked = self.problems.iter().any(|problem| problem.path == *path) && !was.drops_work();
            match self.conflicts.iter_mut().find(|conflict| conflict.path == *path) {
                Some(conflict) if is_still_marked => conflict.kind = *kind,
                None if was.drops_work() => self.conflicts.push(was.clone()),
                _ => {}
            }
        }
        self.settled.extend(earlier.into_iter().flat_map(|earlier| earlier.settled.clone()));
        self.settled.sort();
        self.settled.dedup();
        self
    }
}
