//! What a site's event stream carries.

use plait_domain::{
    ChatKey, Credits, MemberId, MergeReport, MergeRequestId, ObjectId, Permission, PublishId, SitePath, TurnId,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Block, Marker, Stage,
    chats::{ChangeList, PresenceList},
    context::MessageContext,
    jobs::Job,
    operation::wire,
    previews::PreviewState,
    publishing::Publish,
    tasks::TaskState,
    webhooks::WebhookEvent,
};

/// A durable event: numbered within its site, in commit order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum Event {
    /// The site's name, its settings, or what its plan allows has changed.
    #[serde(rename = "site.updated")]
    SiteUpdated,
    #[serde(rename = "chat.opened")]
    ChatOpened { chat_id: ChatKey, title: String },
    #[serde(rename = "chat.renamed")]
    ChatRenamed {
        chat_id: ChatKey,
        title: String,
        /// The job whose message the title was made from, if it was.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        job_id: Option<TurnId>,
    },
    #[serde(rename = "chat.cleared")]
    ChatCleared { chat_id: ChatKey, member_id: MemberId },
    #[serde(rename = "chat.capped")]
    ChatCapped { chat_id: ChatKey, spending_cap: Option<Credits> },
    #[serde(rename = "chat.model_changed")]
    ChatModelChanged { chat_id: ChatKey, model: Option<String> },
    #[serde(rename = "marker.added")]
    MarkerAdded { chat_id: ChatKey, marker: Marker },
    /// A task was started or has moved on. Its job's events have its id as their `chatId`.
    #[serde(rename = "task.updated")]
    TaskUpdated { task_id: ChatKey, state: TaskState, stages: Vec<Stage> },
    #[serde(rename = "locks.updated")]
    LocksUpdated,
    #[serde(rename = "chat.closed")]
    ChatClosed { chat_id: ChatKey, member_id: MemberId },
    #[serde(rename = "message.accepted")]
    MessageAccepted { chat_id: ChatKey, job_id: TurnId, author_name: String, text: String, context: MessageContext },
    #[serde(rename = "message.edited")]
    MessageEdited { chat_id: ChatKey, job_id: TurnId, text: String },
    /// A waiting message has left its chat. Its job has ended.
    #[serde(rename = "message.removed")]
    MessageRemoved { chat_id: ChatKey, job_id: TurnId },
    /// The chat's waiting messages, in their new order.
    #[serde(rename = "queue.reordered")]
    QueueReordered { chat_id: ChatKey, job_ids: Vec<TurnId> },
    /// A job's status, reason for waiting, merge phase or chat changed.
    #[serde(rename = "turn.updated")]
    TurnUpdated(Job),
    /// A step joined the journal. Its blocks replace any text streamed for that step.
    #[serde(rename = "turn.step")]
    TurnStep { chat_id: ChatKey, job_id: TurnId, step: i32, blocks: Vec<Block> },
    #[serde(rename = "turn.ended")]
    TurnEnded(Job),
    /// The head moved. `paths` lists the first 100 changed files.
    #[serde(rename = "changes.merged")]
    ChangesMerged {
        chat_id: Option<ChatKey>,
        job_id: Option<TurnId>,
        commit: ObjectId,
        parent: ObjectId,
        paths: Vec<SitePath>,
    },
    /// A merge that was asked for through the API has been tried.
    #[serde(rename = "merge.settled")]
    MergeSettled { request_id: MergeRequestId, chat_id: Option<ChatKey>, merge: MergeReport },
    #[serde(rename = "changes.unmerged")]
    ChangesUnmerged { chat_id: ChatKey, job_id: Option<TurnId>, merge: MergeReport },
    #[serde(rename = "changes.discarded")]
    ChangesDiscarded { chat_id: ChatKey },
    #[serde(rename = "preview.updated")]
    PreviewUpdated { state: PreviewState, error: Option<String> },
    /// Somebody chose what the preview shows. It also changes as jobs start and end.
    #[serde(rename = "preview.live_changed")]
    LiveChanged { chat_id: Option<ChatKey> },
    #[serde(rename = "screenshot.updated")]
    ScreenshotUpdated { commit: ObjectId },
    #[serde(rename = "site.publishing")]
    SitePublishing { publish_id: PublishId, commit: ObjectId },
    #[serde(rename = "site.published")]
    SitePublished(Publish),
    #[serde(rename = "site.publish_failed")]
    SitePublishFailed(Publish),
    /// The release of this publish is online again.
    #[serde(rename = "site.rolled_back")]
    SiteRolledBack(Publish),
    #[serde(rename = "site.unpublished")]
    SiteUnpublished,
}

impl Event {
    /// How the JSON of [`Event::SiteUpdated`] reads, so that a stream need not parse every event to find it.
    pub const SITE_UPDATED: &str = r#"{"type":"site.updated"}"#;

    pub fn opens_or_closes_chat(json: &str) -> bool {
        json.starts_with(r#"{"type":"chat.opened""#) || json.starts_with(r#"{"type":"chat.closed""#)
    }

    /// Whether someone who may not read the site's chats gets this event.
    pub fn is_for_viewers(&self) -> bool {
        use Event::*;
        let is_about_files = matches!(self, LocksUpdated | ChangesMerged { .. });
        let is_about_preview = matches!(self, PreviewUpdated { .. } | ScreenshotUpdated { .. });
        let is_about_release = matches!(
            self,
            SitePublishing { .. } | SitePublished(_) | SitePublishFailed(_) | SiteRolledBack(_) | SiteUnpublished
        );
        *self == SiteUpdated || is_about_files || is_about_preview || is_about_release
    }

    /// The same event as webhooks know it, if they do.
    pub fn for_webhooks(&self) -> Option<WebhookEvent> {
        Some(match self {
            Self::SitePublished(_) => WebhookEvent::SitePublished,
            Self::SitePublishFailed(_) => WebhookEvent::SitePublishFailed,
            Self::SiteRolledBack(_) => WebhookEvent::SiteRolledBack,
            Self::SiteUnpublished => WebhookEvent::SiteUnpublished,
            Self::TurnEnded(_) => WebhookEvent::TurnEnded,
            Self::ChangesMerged { .. } => WebhookEvent::ChangesMerged,
            Self::ChangesUnmerged { .. } => WebhookEvent::ChangesUnmerged,
            _ => return None,
        })
    }

    /// The job whose words this event repeats; clearing that job's chat removes the event.
    pub fn transcript_of(&self) -> Option<TurnId> {
        match self {
            Self::MessageAccepted { job_id, .. }
            | Self::MessageEdited { job_id, .. }
            | Self::TurnStep { job_id, .. } => Some(*job_id),
            Self::ChatRenamed { job_id, .. } => *job_id,
            _ => None,
        }
    }
}

/// An event that has no id and is never replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum LiveEvent {
    #[serde(rename = "text.delta")]
    TextDelta(TextDelta),
    /// The model's reasoning, which has offsets of its own.
    #[serde(rename = "thinking.delta")]
    ThinkingDelta(TextDelta),
    /// The model has begun to write a call of this tool.
    #[serde(rename = "tool.started")]
    ToolStarted { chat_id: ChatKey, job_id: TurnId, name: String },
    /// A chat's changed files, their states, or who else is editing them.
    #[serde(rename = "changes.updated")]
    ChangesUpdated(ChangeList),
    /// Storage refuses a running job's changes, and its worker keeps trying. Repeated until it is sent with false.
    #[serde(rename = "changes.unsaved")]
    ChangesUnsaved { chat_id: ChatKey, job_id: TurnId, is_unsaved: bool },
    /// The merger has taken up a job that was waiting.
    #[serde(rename = "merge.started")]
    MergeStarted { chat_id: ChatKey, job_id: TurnId },
    /// More of a running publish's log, after `offset` UTF-8 bytes. Zero starts the log anew.
    #[serde(rename = "publish.log")]
    PublishLog { publish_id: PublishId, offset: usize, text: String },
    /// Everyone who has a chat of the site open. A stream starts with nobody.
    #[serde(rename = "presence.updated")]
    PresenceUpdated(PresenceList),
    /// What the caller may do on the site has changed.
    #[serde(rename = "access.updated")]
    AccessUpdated { permissions: Vec<Permission> },
    /// The events after the client's cursor are no longer kept. It should read the site's state again;
    /// the stream goes on after `lastEventId`.
    #[serde(rename = "stream.reset")]
    StreamReset { last_event_id: i64 },
}

wire! {
    /// A piece of the text that the model is writing.
    pub struct TextDelta {
        pub chat_id: ChatKey,
        pub job_id: TurnId,
        /// The step that this text will become.
        pub step: i32,
        /// How many UTF-8 bytes of the step's text came before. Zero starts that text anew.
        pub offset: usize,
        pub text: String,
    }
}
