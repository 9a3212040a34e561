//! A turn's states, and how they read from outside.

use std::ops::AddAssign;

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Credits, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSql, FromSql)]
#[postgres(name = "turn_state", rename_all = "snake_case")]
pub enum TurnState {
    /// In its chat's queue.
    Waiting,
    /// Holds a slot and needs a worker: new, handed back by the merger, or lost by its last worker.
    Ready,
    Running,
    /// Holds its slot while the merge queue has its changes.
    Merging,
    Ended,
}

/// How the agent's work came to an end; its changes are merged in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSql, FromSql)]
#[postgres(name = "turn_outcome", rename_all = "snake_case")]
pub enum Outcome {
    Finished,
    Stopped,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "chat_mode", rename_all = "snake_case")]
pub enum Mode {
    Build,
    /// The agent can look, but cannot change a file.
    Plan,
}

impl Outcome {
    /// Whether a merge that did not land may go back to the agent, which has had `rounds` of them so far.
    pub fn may_resolve_conflicts(self, mode: Mode, rounds: i32) -> bool {
        self == Self::Finished && mode == Mode::Build && rounds < limits::CONFLICT_ROUNDS
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStatus {
    Queued,
    Running,
    Merging,
    Finished,
    Stopped,
    Failed,
}

impl JobStatus {
    /// A turn stays `running` between workers, so that a hand-over is invisible to clients.
    pub fn of(state: TurnState, was_claimed: bool, outcome: Option<Outcome>) -> Self {
        match (state, outcome) {
            (TurnState::Waiting, _) => Self::Queued,
            (TurnState::Ready, _) if !was_claimed => Self::Queued,
            (TurnState::Ready | TurnState::Running, _) => Self::Running,
            (TurnState::Merging, _) => Self::Merging,
            (TurnState::Ended, Some(Outcome::Finished)) => Self::Finished,
            (TurnState::Ended, Some(Outcome::Stopped)) => Self::Stopped,
            (TurnState::Ended, Some(Outcome::Failed) | None) => Self::Failed,
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Stopped | Self::Failed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "wait_reason", rename_all = "snake_case")]
pub enum WaitReason {
    /// An earlier message of the same chat has not ended.
    ChatBusy,
    /// The site already runs as many chats as it may.
    RunningLimit,
    /// The credits that are left are set aside for the workspace's running chats.
    CreditsReserved,
    /// It stays until somebody runs the chat's queue.
    QueuePaused,
    /// The job in `afterJobId` has not merged yet.
    WaitingForJob,
    /// The site is beyond the number that the plan allows.
    SiteLocked,
    /// Nothing holds it back; a slot or a worker is being found.
    Starting,
}

/// The numbers behind a reason for waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum WaitCounts {
    Running { running_chats: usize, running_limit: usize },
    Credits { held_credits: Credits, holding_chats: usize },
}

/// Why a job ended as stopped, other than that somebody pressed Stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "stop_reason", rename_all = "snake_case")]
pub enum StopReason {
    OutOfCredits,
    /// The credits that are left are set aside for other running chats.
    CreditsReserved,
    /// The chat has spent its cap.
    SpendingCap,
    /// It was still waiting when a change of plan made its chat read-only.
    ChatReadOnly,
    /// It was taken out of its queue.
    Removed,
}

/// Tokens, split so that each one is counted in exactly one field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Prompt tokens that were neither read from nor written to the provider's cache.
    pub input_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    pub output_tokens: i64,
    /// The provider reported no count for some of this, so it was worked out from the text.
    pub estimated: bool,
    /// The price of these tokens.
    pub credits: Credits,
}

impl Usage {
    pub fn prompt_tokens(&self) -> i64 {
        self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.cache_read_tokens += other.cache_read_tokens;
        self.cache_write_tokens += other.cache_write_tokens;
        self.output_tokens += other.output_tokens;
        self.estimated |= other.estimated;
        self.credits += other.credits;
    }
}
