//! What goes into a merge and what comes out.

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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub path: SitePath,
    pub kind: ConflictKind,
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
    pub conflicts: Vec<Conflict>,
}

impl MergeReport {
    pub const NOTHING: Self = Self { state: MergeState::Nothing, commit: None, conflicts: Vec::new() };

    pub fn merged(commit: ObjectId) -> Self {
        Self { state: MergeState::Merged, commit: Some(commit), conflicts: Vec::new() }
    }

    pub fn unmerged(conflicts: Vec<Conflict>) -> Self {
        Self { state: MergeState::Unmerged, commit: None, conflicts }
    }
}
