//! The landing transaction: the head, the backup, the chat, the turn and the events change together or not at all.

use anyhow::{Context, Result};
use plait_agent::{Landing, Step};
use plait_broker::Queue;
use plait_db::SiteTx;
use plait_domain::{MergePhase, MergeReport, MergeState, Outcome, TurnState};
use plait_protocol::Event;
use plait_sites::packs::Staged;
use plait_turns::{Entry, Queues, append_steps, chats};

use crate::{
    attempt::Attempt,
    backups,
    request::{Request, Source},
};

pub(crate) struct Settlement<'a> {
    pub tx: &'a mut SiteTx,
    pub request: &'a Request,
    pub pack: &'a mut Staged,
    /// Those since the copy's base, for a conflict that may go back to the agent.
    pub landings: &'a [Landing],
}

impl Settlement<'_> {
    /// Acts on an attempt that was made against the head as it is now. Returns a label for metrics.
    pub async fn settle(mut self, mut queues: Queues, attempt: Attempt) -> Result<&'static str> {
        if matches!(attempt, Attempt::NeedsLock(_)) {
            self.pack.attach(self.tx);
            self.tx.hand_out(Queue::Locks, self.request.trace_parent.clone());
            if let Some(turn) = self.request.source.turn().and_then(|turn| queues.get(turn)) {
                turn.phase = Some(MergePhase::Merging);
            }
            queues.store(self.tx).await;
            return Ok("needs_lock");
        }
        let report = match &self.request.source {
            Source::Turn { .. } => return self.settle_turn(queues, attempt).await,
            Source::Write => self.apply(attempt, None),
            Source::Undo { turn } => {
                if matches!(attempt, Attempt::Clean { .. }) {
                    backups::mark_undone(self.tx, *turn, self.request.copy.base).await?;
                }
                self.apply(attempt, None)
            }
            Source::Unmerged { key, .. } => {
                // Since the request was made, the changes may have been discarded or taken up by a new turn.
                let chat = chats::find(self.tx, key).await?;
                match chat.copy {
                    Some(copy) if copy == self.request.copy && !queues.is_running(chat.id) => {
                        let report = self.apply(attempt, chat.settled_earlier().as_ref());
                        if report.state != MergeState::Unmerged {
                            chats::note_merged_by_hand(self.tx, &chat);
                        }
                        report
                    }
                    Some(_) => chat.unmerged.unwrap_or(MergeReport::unmerged(Vec::new(), Vec::new())),
                    None => MergeReport::NOTHING,
                }
            }
        };
        let (label, chat_id) = (label(&report), self.request.source.chat().map(|(_, key)| key.clone()));
        self.tx.emit(Event::MergeSettled { request_id: self.request.id, chat_id, merge: report });
        Ok(label)
    }

    async fn settle_turn(mut self, mut queues: Queues, attempt: Attempt) -> Result<&'static str> {
        let turn = self
            .request
            .source
            .turn()
            .and_then(|turn| queues.get(turn))
            .filter(|turn| turn.state == TurnState::Merging);
        let turn = turn.context("a pending request's turn is not merging")?;
        let mut outcome = turn.outcome.context("a merging turn has no outcome")?;
        if turn.stop_requested && outcome == Outcome::Finished && matches!(attempt, Attempt::Blocked(..)) {
            outcome = Outcome::Stopped;
        }
        let label = match attempt {
            Attempt::Blocked(rebased, changes) if outcome.may_resolve_conflicts(turn.mode, turn.conflict_rounds) => {
                self.pack.attach(self.tx);
                let (copy, settled) = (rebased.copy, rebased.settled.clone());
                let steps = [Step::conflicts(rebased, self.landings)];
                append_steps(self.tx, turn, Entry { steps: &steps, copy, changes: &changes })?;
                if let Some(report) = &mut turn.merge {
                    report.settled.extend(settled);
                }
                turn.hand_back();
                "handed_back"
            }
            attempt => {
                let to_check = match &attempt {
                    Attempt::Clean { paths, .. } if self.tx.site.online.is_previewing && turn.could_mend(outcome) => {
                        Some((self.tx.site, paths.clone()))
                    }
                    _ => None,
                };
                let report = self.apply(attempt, turn.merge.as_ref());
                let label = label(&report);
                match to_check {
                    Some((before, paths)) => turn.begin_check(report, &before, paths),
                    None => turn.end(outcome, report),
                }
                label
            }
        };
        queues.store(self.tx).await;
        Ok(label)
    }

    /// Lands the changes whole, or leaves all of them with their chat.
    fn apply(&mut self, attempt: Attempt, earlier: Option<&MergeReport>) -> MergeReport {
        let (tx, chat, job_id) = (&mut *self.tx, self.request.source.chat(), self.request.source.turn());
        let report = match attempt {
            Attempt::Nothing => MergeReport::NOTHING,
            Attempt::Impossible | Attempt::NeedsLock(_) => MergeReport::unmerged(Vec::new(), Vec::new()),
            Attempt::Blocked(rebased, _) => MergeReport::unmerged(rebased.conflicts, rebased.defects),
            Attempt::Clean { head, paths, settled } => {
                self.pack.attach(tx);
                let (commit, parent) = (head.base, tx.site.head_commit);
                (tx.site.head_commit, tx.site.head_tree) = (commit, head.tree);
                tx.site.online.has_page_errors = false;
                backups::record(tx, job_id, chat.map(|(chat, _)| chat), paths.clone());
                tx.emit(Event::ChangesMerged {
                    chat_id: chat.map(|(_, key)| key.clone()),
                    job_id,
                    commit,
                    parent,
                    paths,
                });
                MergeReport::merged(parent, commit, settled)
            }
        };
        let report = report.after(earlier);
        match chat {
            Some((chat, key)) if report.state == MergeState::Unmerged => {
                chats::keep_unmerged(tx, chat, key, job_id, &report)
            }
            Some((chat, _)) => chats::reset_copy(tx, chat),
            None => {}
        }
        report
    }
}

fn label(report: &MergeReport) -> &'static str {
    match report.state {
        MergeState::Merged => "merged",
        MergeState::Unmerged => "unmerged",
        MergeState::Nothing => "nothing",
    }
}
