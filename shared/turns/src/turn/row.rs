//! A turn's row in Postgres.

use plait_db::{Json, Row, SiteTx, params};
use plait_domain::{MergeReport, TurnState, Usage, WaitReason};

use super::{Turn, Wait, Words};
use crate::LEASE;

/// How long a message may go unclaimed before the sweep sends another.
pub(crate) const RESEND_SECONDS: f64 = 3.0;
/// How long a turn waits for its preview check.
const CHECK_SECONDS: f64 = 90.0;

/// What [`Turn::from_row`] reads, of `turns t` joined with `chats c`.
macro_rules! turn_columns {
    () => {
        "t.id, t.chat_id, c.key, t.member_id, t.trace_parent, t.mode, t.position, t.first_event, t.state,
         t.wait_reason, t.wait_counts, t.is_paused, t.after_turn, t.slot, t.holds_credits, t.epoch,
         coalesce(t.lease_until < clock_timestamp(), false), t.lost_claims, t.stop_requested, t.step_count,
         t.conflict_rounds, t.outcome, t.stop_reason, t.error, t.merge, t.merge_phase, t.dropped_work,
         t.input_tokens, t.cache_read_tokens, t.cache_write_tokens, t.output_tokens, t.usage_estimated, t.cost,
         c.copy_base, c.copy_tree, c.told_commit, c.title, coalesce(c.title_source = 'excerpt', true),
         least(c.spending_cap - c.spent, CASE WHEN c.parent_key IS NOT NULL THEN
             (SELECT spending_cap - spent FROM chats WHERE site_id = c.site_id AND key = c.parent_key) END),
         CASE WHEN t.slot IS NOT NULL THEN c.changes END,
         t.paused_by, t.model, t.is_self_paid, t.follows, t.was_delivered, t.has_question, c.has_markers, c.parent_key,
         t.landed, t.publish, t.admitted_at"
    };
}
pub(crate) use turn_columns;

/// Takes the site, then the turn.
pub(crate) const ONE_TURN: &str = concat!(
    "SELECT ",
    turn_columns!(),
    " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.id = $2"
);

impl Turn {
    pub(crate) fn from_row(row: &Row) -> Self {
        Self {
            id: row.get(0),
            chat: row.get(1),
            chat_key: row.get(2),
            member: row.get(3),
            trace_parent: row.get(4),
            mode: row.get(5),
            position: row.get(6),
            first_event: row.get(7),
            state: row.get(8),
            wait: Wait {
                reason: row.get(9),
                counts: row.get::<_, Option<Json<_>>>(10).map(|json| json.0),
                is_paused: row.get(11),
                paused_by: row.get(40),
                after: row.get(12),
            },
            slot: row.get(13),
            holds_credits: row.get(14),
            epoch: row.get(15),
            lease_has_expired: row.get(16),
            lost_claims: row.get(17),
            stop_requested: row.get(18),
            step_count: row.get(19),
            conflict_rounds: row.get(20),
            outcome: row.get(21),
            stop_reason: row.get(22),
            error: row.get(23),
            merge: row.get::<_, Option<Json<MergeReport>>>(24).map(|json| json.0),
            phase: row.get(25),
            dropped_work: row.get(26),
            usage: Usage {
                input_tokens: row.get(27),
                cache_read_tokens: row.get(28),
                cache_write_tokens: row.get(29),
                output_tokens: row.get(30),
                estimated: row.get(31),
                credits: row.get(32),
            },
            copy: crate::chats::copy_at(row, 33),
            told_commit: row.get(35),
            chat_title: row.get(36),
            needs_title: row.get(37),
            allowance: row.get(38),
            changes: row.get::<_, Option<Json<_>>>(39).map(|json| json.0).unwrap_or_default(),
            model: row.get(41),
            is_self_paid: row.get(42),
            follows: row.get(43),
            was_delivered: row.get(44),
            has_question: row.get(45),
            chat_has_markers: row.get(46),
            parent: row.get(47),
            landed: row.get::<_, Option<Json<_>>>(48).map(|json| json.0),
            publish: row.get(49),
            admitted_at: row.get(50),
        }
    }

    /// The times follow from the state: a running turn gets a fresh lease, and one that needs waking a retry time.
    pub(crate) fn store(&self, tx: &mut SiteTx) {
        tx.write(
            "UPDATE turns SET chat_id = $2, position = $3, state = $4, wait_reason = $5, wait_counts = $6, is_paused = $7,
                 after_turn = $8, slot = $9, holds_credits = $10, epoch = $11, lost_claims = $12, stop_requested = $13,
                 step_count = $14, conflict_rounds = $15, outcome = $16, stop_reason = $17, error = $18, merge = $19,
                 merge_phase = $20, dropped_work = $21, input_tokens = $22, cache_read_tokens = $23,
                 cache_write_tokens = $24, output_tokens = $25, usage_estimated = $26, cost = $27,
                 paused_by = $30, follows = $31, was_delivered = $32, has_question = $33, landed = $34, publish = $35,
                 retry_at = clock_timestamp() + make_interval(secs => $28),
                 lease_until = clock_timestamp() + make_interval(secs => $29),
                 admitted_at = coalesce(admitted_at, CASE WHEN $9::smallint IS NOT NULL THEN now() END),
                 ended_at = CASE WHEN $4::turn_state = 'ended' THEN now() END
             WHERE id = $1",
            params![
                self.id,
                self.chat,
                self.position,
                self.state,
                self.wait.reason,
                self.wait.counts.map(Json),
                self.wait.is_paused,
                self.wait.after,
                self.slot,
                self.holds_credits,
                self.epoch,
                self.lost_claims,
                self.stop_requested,
                self.step_count,
                self.conflict_rounds,
                self.outcome,
                self.stop_reason,
                self.error.clone(),
                self.merge.clone().map(Json),
                self.phase,
                self.dropped_work,
                self.usage.input_tokens,
                self.usage.cache_read_tokens,
                self.usage.cache_write_tokens,
                self.usage.output_tokens,
                self.usage.estimated,
                self.usage.credits,
                self.retry_seconds(),
                (self.state == TurnState::Running).then_some(LEASE.as_secs_f64()),
                self.wait.paused_by,
                self.follows,
                self.was_delivered,
                self.has_question,
                self.landed.clone().map(Json),
                self.publish
            ],
        );
    }

    pub(crate) fn insert(&self, tx: &mut SiteTx, Words { text, context, idempotency_key }: Words) {
        let attachments: Vec<_> = context.attachments.iter().map(|attachment| attachment.attachment_id).collect();
        let (site, workspace) = (tx.site.id, tx.site.workspace);
        tx.write(
            "INSERT INTO turns (id, site_id, workspace_id, chat_id, member_id, text, idempotency_key, trace_parent, mode,
                 position, first_event, state, wait_reason, wait_counts, is_paused, after_turn, slot, holds_credits,
                 retry_at, admitted_at, context, attachment_ids, model, is_self_paid, follows)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
                 clock_timestamp() + make_interval(secs => $19), CASE WHEN $17::smallint IS NOT NULL THEN now() END,
                 $20, $21, $22, $23, $24)",
            params![
                self.id,
                site,
                workspace,
                self.chat,
                self.member,
                text,
                idempotency_key,
                self.trace_parent.clone(),
                self.mode,
                self.position,
                self.first_event,
                self.state,
                self.wait.reason,
                self.wait.counts.map(Json),
                self.wait.is_paused,
                self.wait.after,
                self.slot,
                self.holds_credits,
                self.retry_seconds(),
                (!context.is_empty()).then_some(Json(context)),
                (!attachments.is_empty()).then_some(attachments),
                self.model.clone(),
                self.is_self_paid,
                self.follows
            ],
        );
    }

    fn retry_seconds(&self) -> Option<f64> {
        match (self.state, self.wait.reason) {
            (TurnState::Ready, _) | (TurnState::Waiting, Some(WaitReason::CreditsReserved)) => Some(RESEND_SECONDS),
            (TurnState::Waiting, Some(WaitReason::Starting)) => Some(0.0),
            _ if self.is_checking() => Some(CHECK_SECONDS),
            _ => None,
        }
    }
}
