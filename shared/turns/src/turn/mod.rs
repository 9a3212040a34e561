//! One turn. It is read, changed and stored only under its site's lock.

mod landed;
mod row;

use std::time::SystemTime;

pub use landed::Landed;
use plait_agent::Ending;
use plait_domain::{
    ChatId, ChatKey, Credits, FileChange, JobStatus, MemberId, MergePhase, MergeReport, MergeState, Mode, ObjectId,
    Outcome, SiteCopy, StopReason, TurnId, TurnState, Usage, WaitCounts, WaitReason,
};
use plait_protocol::{
    Block, Marker, MarkerKind,
    context::MessageContext,
    jobs::Job,
    publishing::{ChatPublish, PublishStatus},
};
pub(crate) use row::{ONE_TURN, RESEND_SECONDS, turn_columns};

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub id: TurnId,
    pub chat: ChatId,
    pub chat_key: ChatKey,
    pub member: MemberId,
    pub trace_parent: Option<String>,
    pub mode: Mode,
    pub(crate) position: i64,
    pub(crate) first_event: i64,
    pub state: TurnState,
    pub(crate) wait: Wait,
    pub(crate) slot: Option<i16>,
    pub(crate) holds_credits: bool,
    pub(crate) epoch: i32,
    pub(crate) lease_has_expired: bool,
    /// Workers that have lost this turn since its last step.
    pub lost_claims: i32,
    pub stop_requested: bool,
    pub step_count: i32,
    pub conflict_rounds: i32,
    pub outcome: Option<Outcome>,
    pub(crate) stop_reason: Option<StopReason>,
    pub(crate) error: Option<String>,
    /// Until the turn ends, the report of its latest round.
    pub merge: Option<MergeReport>,
    pub phase: Option<MergePhase>,
    /// The open round dropped some of the chat's work or broke a file, and left no marker to show it.
    pub dropped_work: bool,
    pub(crate) usage: Usage,
    /// The chat's copy when the row was read.
    pub copy: Option<SiteCopy>,
    pub told_commit: Option<ObjectId>,
    pub(crate) chat_title: Option<String>,
    /// Neither a person nor the model has named the chat.
    pub needs_title: bool,
    /// What the chat's cap still lets it spend.
    pub allowance: Option<Credits>,
    /// The chat's changed files, while this turn holds a slot.
    pub(crate) changes: Vec<FileChange>,
    /// `None` for the default.
    pub model: Option<String>,
    /// The workspace had its own key for that model when the message was sent.
    pub is_self_paid: bool,
    /// The ended turn that this takes up, or the running one that it is to steer.
    pub(crate) follows: Option<TurnId>,
    pub(crate) was_delivered: bool,
    pub(crate) has_question: bool,
    pub(crate) chat_has_markers: bool,
    /// The chat that started this turn's task, if it is one's.
    pub(crate) parent: Option<ChatKey>,
    /// Present from a landing that did not end the turn.
    pub landed: Option<Landed>,
    pub(crate) publish: Option<ChatPublish>,
    /// As the row was read.
    pub(crate) admitted_at: Option<SystemTime>,
}

/// What a message says. It is written once, and read only by those who need it.
pub(crate) struct Words {
    pub text: String,
    pub context: MessageContext,
    pub idempotency_key: Option<String>,
}

/// What holds a waiting message back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wait {
    pub reason: Option<WaitReason>,
    pub counts: Option<WaitCounts>,
    pub is_paused: bool,
    /// The turn whose stop, failure or question paused it.
    pub paused_by: Option<TurnId>,
    /// A turn that has yet to end.
    pub after: Option<TurnId>,
}

impl Turn {
    /// It gets its place from [`crate::Queues::push`].
    pub(crate) fn waiting(
        chat: ChatId,
        chat_key: ChatKey,
        member: MemberId,
        mode: Mode,
        trace_parent: Option<String>,
    ) -> Self {
        Self {
            id: TurnId::generate(),
            chat,
            chat_key,
            member,
            trace_parent,
            mode,
            position: 0,
            first_event: 0,
            state: TurnState::Waiting,
            wait: Wait::default(),
            slot: None,
            holds_credits: false,
            epoch: 0,
            lease_has_expired: false,
            lost_claims: 0,
            stop_requested: false,
            step_count: 0,
            conflict_rounds: 0,
            outcome: None,
            stop_reason: None,
            error: None,
            merge: None,
            phase: None,
            dropped_work: false,
            usage: Usage::default(),
            copy: None,
            told_commit: None,
            chat_title: None,
            needs_title: false,
            allowance: None,
            changes: Vec::new(),
            model: None,
            is_self_paid: false,
            follows: None,
            was_delivered: false,
            has_question: false,
            chat_has_markers: false,
            parent: None,
            landed: None,
            publish: None,
            admitted_at: None,
        }
    }

    pub fn job(&self) -> Job {
        let status = JobStatus::of(self.state, self.epoch > 0, self.outcome);
        Job {
            job_id: self.id,
            chat_id: self.chat_key.clone(),
            member_id: self.member,
            mode: self.mode,
            status,
            wait_reason: (status == JobStatus::Queued).then(|| self.wait.reason.unwrap_or(WaitReason::Starting)),
            wait_counts: self.wait.counts,
            after_job_id: self.wait.after,
            stop_reason: self.stop_reason.filter(|_| status.has_ended()),
            merge_phase: self.phase,
            merge: self.merge.clone().filter(|_| status.has_ended()),
            error: self.error.clone().filter(|_| status.has_ended()),
            follows_job_id: self.follows,
            was_delivered: self.was_delivered,
            has_question: self.has_question,
            publish: self.publish,
            publish_id: (self.publish == Some(ChatPublish::Started)).then(|| self.id.into()),
            usage: self.usage,
        }
    }

    /// The blocks that follow the last step once the turn has ended. They come from its row, so they cost no write.
    /// `published` is the status of the publish that it started.
    pub(crate) fn closing_blocks(&self, published: Option<PublishStatus>) -> Vec<Block> {
        if self.state != TurnState::Ended {
            return Vec::new();
        }
        let marker = |kind, text| Block::Marker(Marker::new(kind, text));
        let mut blocks = Vec::new();
        let reports = || self.merge.iter().chain(self.landed.iter().map(|landed| &landed.report));
        blocks.extend(
            reports().find_map(|report| Some(Block::GitCheckpoint { before: report.parent?, after: report.commit? })),
        );
        if self.parent.is_none() && self.merge.as_ref().is_some_and(|merge| merge.state == MergeState::Unmerged) {
            blocks.push(marker(MarkerKind::ChangesNotMerged, "Changes not merged"));
        }
        if let Some(result) = self.publish {
            let (text, publish_id) = (result.in_words().to_owned(), self.job().publish_id);
            blocks.push(Block::Publish { result, text, publish_id, status: publish_id.and(published) });
            blocks.extend(
                (result == ChatPublish::NotMerged).then(|| marker(MarkerKind::PublishingSkipped, "Publishing skipped")),
            );
        }
        blocks
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.state == TurnState::Waiting
    }

    /// It finished, and left nothing unmerged or unanswered.
    pub(crate) fn has_succeeded(&self) -> bool {
        (self.state, self.outcome) == (TurnState::Ended, Some(Outcome::Finished))
            && !self.has_question
            && self.merge.as_ref().is_some_and(|merge| merge.state != MergeState::Unmerged)
    }

    /// Whether the messages behind it should wait for a person to look at what happened.
    pub(crate) fn was_cut_short(&self) -> bool {
        let has_given_way = self.stop_reason == Some(StopReason::CreditsReserved);
        self.stop_requested
            || self.has_question
            || self.outcome.is_some_and(|outcome| outcome != Outcome::Finished) && !has_given_way
    }

    /// The agent's work is over; the turn keeps its slot until the merge is settled.
    pub fn begin_merging(&mut self, Ending { outcome, stop_reason, error }: Ending) {
        (self.state, self.outcome, self.stop_reason, self.error) =
            (TurnState::Merging, Some(outcome), stop_reason, error);
        (self.phase, self.dropped_work) = (Some(MergePhase::Waiting), false);
        // Only a finished turn can come back to its agent.
        self.holds_credits &= outcome == Outcome::Finished;
    }

    /// The merge met conflicts, and the agent gets another go.
    pub fn hand_back(&mut self) {
        (self.state, self.outcome) = (TurnState::Ready, None);
        self.conflict_rounds += 1;
    }

    pub fn end(&mut self, outcome: Outcome, merge: MergeReport) {
        let merge = self.including_earlier_landing(merge);
        self.phase = (merge.state == MergeState::Merged).then_some(MergePhase::Merged);
        (self.state, self.outcome, self.merge) = (TurnState::Ended, Some(outcome), Some(merge));
        (self.slot, self.holds_credits, self.wait) = (None, false, Wait::default());
    }
}
