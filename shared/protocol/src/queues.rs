//! Operations on the messages that wait in a site's chats.

use plait_domain::{ChatKey, TurnId};

use crate::{
    Message,
    jobs::Job,
    operation::{operation, wire},
};

operation! {
    /// Lists the messages that wait in a chat, in the order in which they will start.
    "list_queue", ReadChats with SitesRead;
    ListQueue { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> Queue
}

operation! {
    /// Replaces the text of a waiting message. Only its author may.
    "edit_queued_message", EditSite with SitesWrite;
    EditQueuedMessage {
        site_id,
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
        text: String,
    } -> Job
}

operation! {
    /// Takes a waiting message out of its chat. Its job ends as stopped.
    "remove_queued_message", EditSite with SitesWrite;
    RemoveQueuedMessage {
        site_id,
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
    } -> Job
}

operation! {
    /// Gives a waiting message another place in its chat's queue.
    "reorder_queued_message", EditSite with SitesWrite;
    ReorderQueuedMessage {
        site_id,
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
        /// The waiting message to put it ahead of; by default, it goes last.
        before_job_id: Option<TurnId>,
    } -> Job
}

operation! {
    /// Moves a waiting message to the end of another chat's queue.
    "move_queued_message", EditSite with SitesWrite;
    MoveQueuedMessage {
        site_id,
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
        to_chat_id: ChatKey,
    } -> MessageMoved
}

operation! {
    /// Hands a waiting message of text alone to its chat's running turn, at that turn's next step.
    "steer_queued_message", EditSite with SitesWrite;
    SteerQueuedMessage {
        site_id,
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
    } -> Job
}

operation! {
    /// Holds back the messages that wait in a chat now. A running turn goes on.
    "pause_queue", EditSite with SitesWrite;
    PauseQueue { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> QueueState
}

operation! {
    /// Lets a chat's paused messages start.
    "run_queue", EditSite with SitesWrite;
    RunQueue { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> QueueState
}

wire! {
    pub struct Queue {
        pub chat_id: ChatKey,
        pub messages: Vec<Message>,
        pub is_paused: bool,
        /// In all of the site's chats; at most 20.
        pub waiting_on_site: usize,
        /// Of those, the caller's; at most 8.
        pub waiting_from_caller: usize,
    }

    pub struct QueueState {
        pub chat_id: ChatKey,
        pub is_paused: bool,
    }

    pub struct MessageMoved {
        pub chat_id: ChatKey,
        pub from_chat_id: ChatKey,
    }
}
