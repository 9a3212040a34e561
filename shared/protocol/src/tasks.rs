//! Operations on background tasks. A task's id also works as a `chatId`: to read its transcript and its diff, or to
//! send it a further message before it is applied.

use plait_domain::{ChatKey, MemberId, MergeReport, TurnId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Stage,
    chats::Unmerged,
    operation::{operation, wire},
};

operation! {
    /// Starts an agent in a copy of its own. Nothing that it changes reaches the site until the task is applied.
    "start_task", EditSite with SitesWrite;
    StartTask {
        site_id,
        /// The chat that hears of its end.
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// The task sees nothing of the chat, so this should say everything.
        text: String,
        title: Option<String>,
        /// Lets it wait if two tasks are running; otherwise it is refused with `task_limit`.
        #[serde(default)]
        queue: bool,
    } -> Task
}

operation! {
    /// Lists a site's open tasks and its latest others, newest first; 100 in all.
    "list_tasks", ReadChats with SitesRead;
    ListTasks { site_id } -> TaskList
}

operation! {
    /// Lets a task that an agent proposed wait for its turn.
    "confirm_task", EditSite with SitesWrite;
    ConfirmTask { site_id, task_id: ChatKey } -> Task
}

operation! {
    /// Merges a task's changes. If they conflict, nothing changes; a message to the task has its agent settle that.
    "apply_task", EditSite with SitesWrite;
    ApplyTask { site_id, task_id: ChatKey } -> TaskApplied
}

operation! {
    /// Removes a task's changes for good, or the task itself if it has not started.
    "discard_task", EditSite with SitesDelete;
    DiscardTask { site_id, task_id: ChatKey } -> Task
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    /// An agent asked for it while two were running; it waits for `confirm_task`.
    Proposed,
    Queued,
    Running,
    /// Its changes wait to be applied or discarded.
    InReview,
    Applied,
    Discarded,
    NoChanges,
}

wire! {
    pub struct TaskList {
        pub tasks: Vec<Task>,
    }

    pub struct Task {
        pub task_id: ChatKey,
        pub chat_id: ChatKey,
        pub title: String,
        pub started_by: MemberId,
        /// Its latest; null if its only message was removed from the queue.
        pub job_id: Option<TurnId>,
        pub state: TaskState,
        pub stages: Vec<Stage>,
        /// Why the last attempt to apply it changed nothing.
        pub unmerged: Option<Unmerged>,
    }

    pub struct TaskApplied {
        pub merge: MergeReport,
    }
}
