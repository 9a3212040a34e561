//! One turn's row. It is read, changed and stored only under its site's lock.

use plait_db::{Json, Row, SiteTx, params};
use plait_domain::{
    ChatId, ChatKey, FileChange, JobStatus, MemberId, MergePhase, MergeReport, MergeState, Mode, ObjectId, Outcome,
    SiteCopy, TurnId, TurnState, Usage, WaitReason,
};
use plait_protocol::jobs::Job;

use crate::LEASE;

/// How long a message may go unclaimed before the sweep sends another.
pub(crate) const RESEND_SECONDS: f64 = 3.0;

/// What [`Turn::from_row`] reads, of `turns t` joined with `chats c`.
macro_rules! turn_columns {
    () => {
        "t.id, t.chat_id, c.key, t.member_id, t.trace_parent, t.state, t.wait_reason, t.slot, t.epoch,
         coalesce(t.lease_until < clock_timestamp(), false), t.lost_claims, t.stop_requested, t.step_count,
         t.conflict_rounds, t.outcome, t.error, t.merge, t.input_tokens, t.cache_read_tokens, t.cache_write_tokens,
         t.output_tokens, t.usage_estimated, c.copy_base, c.copy_tree, c.told_commit, t.mode,
         t.merge_phase, t.dropped_work, c.title, CASE WHEN t.slot IS NOT NULL THEN c.changes END"
    };
}
pub(crate) use turn_columns;

/// Takes the site, then the turn.
pub(crate) const ONE_TURN: &str = concat!(
    "SELECT ",
    turn_columns!(),
    " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.id = $2"
);

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub id: TurnId,
    pub chat: ChatId,
    pub chat_key: ChatKey,
    pub member: MemberId,
    pub trace_parent: Option<String>,
    pub state: TurnState,
    pub(crate) wait_reason: Option<WaitReason>,
    pub(crate) slot: Option<i16>,
    pub(crate) epoch: i32,
    pub(crate) lease_has_expired: bool,
    /// Workers that have lost this turn since its last step.
    pub lost_claims: i32,
    pub stop_requested: bool,
    pub step_count: i32,
    pub conflict_rounds: i32,
    pub outcome: Option<Outcome>,
    pub(crate) error: Option<String>,
    /// Until the turn ends, the report of its latest round.
    pub merge: Option<MergeReport>,
    pub(crate) usage: Usage,
    /// The chat's copy when the row was read.
    pub copy: Option<SiteCopy>,
    pub told_commit: Option<ObjectId>,
    pub mode: Mode,
    pub phase: Option<MergePhase>,
    /// The open round put the site's version in place of some of the chat's work, and left no marker to show it.
    pub dropped_work: bool,
    pub(crate) chat_title: Option<String>,
    /// The chat's changed files, while this turn holds a slot.
    pub(crate) changes: Vec<FileChange>,
}

impl Turn {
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
            state: TurnState::Waiting,
            wait_reason: None,
            slot: None,
            epoch: 0,
            lease_has_expired: false,
            lost_claims: 0,
            stop_requested: false,
            step_count: 0,
            conflict_rounds: 0,
            outcome: None,
            error: None,
            merge: None,
            usage: Usage::default(),
            copy: None,
            told_commit: None,
            mode,
            phase: None,
            dropped_work: false,
            chat_title: None,
            changes: Vec::new(),
        }
    }

    pub(crate) fn from_row(row: &Row) -> Self {
        Self {
            id: row.get(0),
            chat: row.get(1),
            chat_key: row.get(2),
            member: row.get(3),
            trace_parent: row.get(4),
            state: row.get(5),
            wait_reason: row.get(6),
            slot: row.get(7),
            epoch: row.get(8),
            lease_has_expired: row.get(9),
            lost_claims: row.get(10),
            stop_requested: row.get(11),
            step_count: row.get(12),
            conflict_rounds: row.get(13),
            outcome: row.get(14),
            error: row.get(15),
            merge: row.get::<_, Option<Json<MergeReport>>>(16).map(|json| json.0),
            usage: Usage {
                input_tokens: row.get(17),
                cache_read_tokens: row.get(18),
                cache_write_tokens: row.get(19),
                output_tokens: row.get(20),
                estimated: row.get(21),
            },
            copy: crate::chats::copy_at(row, 22),
            told_commit: row.get(24),
            mode: row.get(25),
            phase: row.get(26),
            dropped_work: row.get(27),
            chat_title: row.get(28),
            changes: row.get::<_, Option<Json<_>>>(29).map(|json| json.0).unwrap_or_default(),
        }
    }

    pub fn job(&self) -> Job {
        let status = JobStatus::of(self.state, self.epoch > 0, self.outcome);
        Job {
            job_id: self.id,
            chat_id: self.chat_key.clone(),
            status,
            wait_reason: (status == JobStatus::Queued).then(|| self.wait_reason.unwrap_or(WaitReason::Starting)),
            merge_phase: self.phase,
            merge: self.merge.clone().filter(|_| status.has_ended()),
            error: self.error.clone().filter(|_| status.has_ended()),
            usage: self.usage,
        }
    }

    /// The agent's work is over; the turn keeps its slot until the merge is settled.
    pub fn begin_merging(&mut self, outcome: Outcome, error: Option<String>) {
        (self.state, self.outcome, self.error) = (TurnState::Merging, Some(outcome), error);
        (self.phase, self.dropped_work) = (Some(MergePhase::Waiting), false);
    }

    /// The merge met conflicts, and the agent gets another go.
    pub fn hand_back(&mut self) {
        (self.state, self.outcome) = (TurnState::Ready, None);
        self.conflict_rounds += 1;
    }

    pub fn end(&mut self, outcome: Outcome, merge: MergeReport) {
        self.phase = (merge.state == MergeState::Merged).then_some(MergePhase::Merged);
        (self.state, self.outcome, self.merge) = (TurnState::Ended, Some(outcome), Some(merge));
        (self.slot, self.wait_reason) = (None, None);
    }

    /// The times follow from the state: a running turn gets a fresh lease, and one that needs waking a retry time.
    pub(crate) fn store(&self, tx: &mut SiteTx) {
        tx.write(
            "UPDATE turns SET state = $2, wait_reason = $3, slot = $4, epoch = $5, lost_claims = $6, stop_requested = $7,
                 step_count = $8, conflict_rounds = $9, outcome = $10, error = $11, merge = $12, input_tokens = $13,
                 cache_read_tokens = $14, cache_write_tokens = $15, output_tokens = $16, usage_estimated = $17,
                 merge_phase = $20, dropped_work = $21,
                 retry_at = clock_timestamp() + make_interval(secs => $18),
                 lease_until = clock_timestamp() + make_interval(secs => $19),
                 admitted_at = coalesce(admitted_at, CASE WHEN $4::smallint IS NOT NULL THEN now() END),
                 ended_at = CASE WHEN $2::turn_state = 'ended' THEN now() END
             WHERE id = $1",
            params![
                self.id,
                self.state,
                self.wait_reason,
                self.slot,
                self.epoch,
                self.lost_claims,
                self.stop_requested,
                self.step_count,
                self.conflict_rounds,
                self.outcome,
                self.error.clone(),
                self.merge.clone().map(Json),
                self.usage.input_tokens,
                self.usage.cache_read_tokens,
                self.usage.cache_write_tokens,
                self.usage.output_tokens,
                self.usage.estimated,
                self.retry_seconds(),
                (self.state == TurnState::Running).then_some(LEASE.as_secs_f64()), self.phase, self.dropped_work,
            ],
        );
    }

    pub(crate) fn insert(&self, tx: &mut SiteTx, text: String, idempotency_key: Option<String>) {
        let (site, workspace, first_event) = (tx.site.id, tx.site.workspace, tx.site.last_event + 1);
        tx.write(
            "INSERT INTO turns (id, site_id, workspace_id, chat_id, member_id, text, idempotency_key, trace_parent,
                 state, wait_reason, slot, retry_at, admitted_at, first_event, mode)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, clock_timestamp() + make_interval(secs => $12),
                 CASE WHEN $11::smallint IS NOT NULL THEN now() END, $13, $14)",
            params![
                self.id,
                site,
                workspace,
                self.chat,
                self.member,
                text,
                idempotency_key,
                self.trace_parent.clone(),
                self.state,
                self.wait_reason,
                self.slot,
                self.retry_seconds(),
                first_event,
                self.mode
            ],
        );
    }

    fn retry_seconds(&self) -> Option<f64> {
        match (self.state, self.wait_reason) {
            (TurnState::Ready, _) => Some(RESEND_SECONDS),
            (TurnState::Waiting, Some(WaitReason::Starting)) => Some(0.0),
            _ => None,
        }
    }
}
