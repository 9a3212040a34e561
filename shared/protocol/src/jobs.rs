//! Operations on jobs. A job is one message and the turn that answers it.

use plait_domain::{
    AttachmentId, ChatKey, JobStatus, MemberId, MergePhase, MergeReport, Mode, PublishId, SiteId, SitePath, StopReason,
    TurnId, Usage, WaitCounts, WaitReason,
};

use crate::{
    context::{Element, PageError},
    operation::{operation, wire},
    publishing::ChatPublish,
};

operation! {
    /// Adds a message to a chat's queue. It is stored before this answers, and starts when it can.
    /// It goes ahead of the chat's paused messages.
    "send_message", EditSite with SitesWrite;
    SendMessage {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// It can be empty if anything below comes with it. `@path` in it mentions a file.
        text: String,
        /// Becomes the chat's mode, which is the default.
        mode: Option<Mode>,
        /// If the same member sends the same key to the same site again, they get the first job.
        idempotency_key: Option<String>,
        /// A job of this site that must finish and merge first. If it does not, this message is paused.
        after_job_id: Option<TurnId>,
        /// From `upload_attachment`; up to 10.
        #[serde(default)]
        attachment_ids: Vec<AttachmentId>,
        /// Files whose text the agent gets at once; up to 20, as for the next two.
        #[serde(default)]
        files: Vec<SitePath>,
        #[serde(default)]
        elements: Vec<Element>,
        #[serde(default)]
        errors: Vec<PageError>,
        /// Hands the text to the chat's running turn at its next step. If that turn ends first, it runs as usual.
        #[serde(default)]
        steer: bool,
    } -> Job
}

operation! {
    /// Queues a job that replaces the model's history of a chat by a summary. The transcript stays whole.
    "compact_chat", EditSite with SitesWrite;
    CompactChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> Job
}

operation! {
    /// Reads a job, optionally waiting for it to end.
    "get_job", ReadChats with SitesRead;
    GetJob {
        site_id,
        job_id: TurnId,
        /// When given, the job must be in this chat.
        chat_id: Option<ChatKey>,
        /// Up to 60. The answer comes as soon as the job ends.
        wait_seconds: Option<u64>,
    } -> Job
}

operation! {
    /// Stops a job. What it has written so far is kept and merged, and the messages behind it are paused.
    "cancel_job", EditSite with SitesWrite;
    CancelJob {
        site_id,
        job_id: TurnId,
        /// When given, the job must be in this chat.
        chat_id: Option<ChatKey>,
    } -> Job
}

operation! {
    /// Takes back what a job merged, and keeps what landed since. If that conflicts, nothing changes.
    "undo_turn", EditSite with SitesWrite;
    UndoTurn {
        site_id,
        /// By default, the latest job of `chatId` that landed and has not been undone.
        job_id: Option<TurnId>,
        /// By default `main`. With a `jobId`, the job must be in this chat.
        chat_id: Option<ChatKey>,
    } -> TurnUndone
}

wire! {
    pub struct TurnUndone {
        pub merge: MergeReport,
    }

    pub struct Job {
        pub job_id: TurnId,
        pub chat_id: ChatKey,
        /// Who sent the message.
        pub member_id: MemberId,
        pub mode: Mode,
        pub status: JobStatus,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub wait_reason: Option<WaitReason>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub wait_counts: Option<WaitCounts>,
        /// Present until that job ends.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub after_job_id: Option<TurnId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stop_reason: Option<StopReason>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub merge_phase: Option<MergePhase>,
        /// Present once the job has ended.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub merge: Option<MergeReport>,
        /// Why the job failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub error: Option<String>,
        /// The job that this one answers or takes up again, or whose turn it steers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub follows_job_id: Option<TurnId>,
        /// It joined the turn of `followsJobId`, which holds its reply.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub was_delivered: bool,
        /// Its reply holds an `approval` block.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub has_question: bool,
        /// Present if its agent asked to publish.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub publish: Option<ChatPublish>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub publish_id: Option<PublishId>,
        pub usage: Usage,
    }
}

impl SendMessage {
    /// Text alone, in the chat's mode.
    pub fn plain(site_id: SiteId, chat_id: ChatKey, text: String) -> Self {
        Self {
            site_id,
            chat_id,
            text,
            mode: None,
            idempotency_key: None,
            after_job_id: None,
            attachment_ids: Vec::new(),
            files: Vec::new(),
            elements: Vec::new(),
            errors: Vec::new(),
            steer: false,
        }
    }
}
