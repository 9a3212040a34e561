//! Operations on jobs. A job is one message and the turn that answers it.

use plait_domain::{
    ChatKey, JobStatus, MemberId, MergePhase, MergeReport, Mode, StopReason, TurnId, Usage, WaitCounts, WaitReason,
};

use crate::operation::{operation, wire};

operation! {
    /// Adds a message to a chat's queue. It is stored before this answers, and starts when it can.
    /// It goes ahead of the chat's paused messages.
    "send_message", EditSite with SitesWrite;
    SendMessage {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        text: String,
        /// Becomes the chat's mode, which is the default.
        mode: Option<Mode>,
        /// Sending again with the same key on the same site returns the first job.
        idempotency_key: Option<String>,
        /// A job of this site that must finish and merge first. If it does not, this message is paused.
        after_job_id: Option<TurnId>,
    } -> Job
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
    UndoTurn { site_id, job_id: TurnId } -> TurnUndone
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
    pub usage: Usage,
}

}
