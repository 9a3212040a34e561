//! The landing transaction: the head, the backup, the chat, the turn and the events change together or not at all.

use anyhow::{Context, Result};
use plait_agent::Step;
use plait_db::SiteTx;
use plait_domain::{MergeReport, MergeState, Outcome, TurnId, TurnState};
use plait_protocol::Event;
use plait_sites::packs::Staged;
use plait_turns::{Queues, append_steps, chats};

use crate::{
    attempt::Attempt,
    backups,
    request::{Request, Source},
};

/// Acts on an attempt that was made against the head as it is now. Returns a label for metrics.
pub(crate) async fn settle(
    tx: &mut SiteTx,
    queues: Queues,
    request: &Request,
    attempt: Attempt,
    pack: &mut Staged,
) -> Result<&'static str> {
    let report = match &request.source {
        Source::Turn { turn, .. } => return settle_turn(tx, queues, request, *turn, attempt, pack).await,
        Source::Write => apply(tx, request, attempt, pack),
        Source::Unmerged { key, .. } => {
            // Since the request was made, the changes may have been discarded or taken up by a new turn.
            let chat = chats::find(tx, key).await?;
            let is_wanted = chat.copy == Some(request.copy) && !queues.is_running(chat.id);
            match (is_wanted, chat.copy) {
                (true, _) => apply(tx, request, attempt, pack),
                (false, None) => MergeReport::NOTHING,
                (false, Some(_)) => MergeReport::unmerged(chat.unmerged.unwrap_or_default()),
            }
        }
    };
    let label = label(&report);
    let chat_id = request.source.chat().map(|(_, key)| key.clone());
    tx.emit(Event::MergeSettled { request_id: request.id, chat_id, merge: report });
    Ok(label)
}

async fn settle_turn(
    tx: &mut SiteTx,
    mut queues: Queues,
    request: &Request,
    turn: TurnId,
    attempt: Attempt,
    pack: &mut Staged,
) -> Result<&'static str> {
    let turn = queues.get(turn).filter(|turn| turn.state == TurnState::Merging);
    let turn = turn.context("a pending request's turn is not merging")?;
    let mut outcome = turn.outcome.context("a merging turn has no outcome")?;
    if turn.stop_requested && outcome == Outcome::Finished && matches!(attempt, Attempt::Conflicted { .. }) {
        outcome = Outcome::Stopped;
    }
    let label = match attempt {
        Attempt::Conflicted { copy, conflicts } if outcome.may_resolve_conflicts(turn.conflict_rounds) => {
            pack.attach(tx);
            append_steps(tx, turn, &[Step::conflicts(conflicts)], copy)?;
            turn.hand_back();
            "handed_back"
        }
        attempt => {
            let report = apply(tx, request, attempt, pack);
            let label = label(&report);
            turn.end(outcome, report);
            label
        }
    };
    queues.store(tx).await;
    Ok(label)
}

/// Lands the changes whole, or leaves all of them with their chat.
fn apply(tx: &mut SiteTx, request: &Request, attempt: Attempt, pack: &mut Staged) -> MergeReport {
    let (chat, job_id) = (request.source.chat(), request.source.turn());
    let report = match attempt {
        Attempt::Nothing => MergeReport::NOTHING,
        Attempt::Impossible => MergeReport::unmerged(Vec::new()),
        Attempt::Conflicted { conflicts, .. } => MergeReport::unmerged(conflicts),
        Attempt::Clean { head, paths } => {
            pack.attach(tx);
            let (commit, parent) = (head.base, tx.site.head_commit);
            (tx.site.head_commit, tx.site.head_tree) = (commit, head.tree);
            backups::record(tx, job_id);
            tx.emit(Event::ChangesMerged { chat_id: chat.map(|(_, key)| key.clone()), job_id, commit, parent, paths });
            MergeReport::merged(commit)
        }
    };
    match chat {
        Some((chat, key)) if report.state == MergeState::Unmerged => {
            chats::keep_unmerged(tx, chat, report.conflicts.clone());
            tx.emit(Event::ChangesUnmerged { chat_id: key.clone(), job_id, merge: report.clone() });
        }
        Some((chat, _)) => chats::reset_copy(tx, chat),
        None => {}
    }
    report
}

fn label(report: &MergeReport) -> &'static str {
    match report.state {
        MergeState::Merged => "merged",
        MergeState::Unmerged => "unmerged",
        MergeState::Nothing => "nothing",
    }
}
