//! What a plan allows a workspace, and each of its sites.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ChatKey;

/// A limit that is null is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PlanLimits {
    /// On one site.
    pub open_chats: i16,
    /// On one site.
    pub running_chats: i16,
    pub sites: Option<i32>,
    pub stored_bytes: Option<i64>,
    /// Running at once.
    pub previews: Option<i32>,
    /// Running at once.
    pub builds: Option<i32>,
}

/// The plan as it applies to one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub open_chats: i16,
    pub running_chats: i16,
    /// What all of the workspace's sites may store.
    pub workspace_bytes: Option<i64>,
    /// The site is beyond the number that the plan allows.
    pub is_locked: bool,
}

impl Terms {
    pub fn allows_several_chats(self) -> bool {
        self.open_chats > 1
    }

    pub fn makes_read_only(self, chat: &ChatKey) -> bool {
        !self.allows_several_chats() && !chat.is_main() && !chat.is_task()
    }
}
