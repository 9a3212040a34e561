//! How one file changed, for people to read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SitePath;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    pub path: SitePath,
    pub change: ChangeKind,
    /// The hunks of a unified diff. Null for a file that is not text, or is over 1 MB.
    pub diff: Option<String>,
    /// The end of `diff` was left out; the counts of lines are whole.
    pub is_cut: bool,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Edited,
    Deleted,
}
