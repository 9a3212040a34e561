//! A turn's steps: written by the claim's holder, and read by whichever worker goes on.

use anyhow::Result;
use plait_agent::{Step, recall::Recollection};
use plait_credits::ledger::{self, Spending};
use plait_db::{Db, Json, SiteTx, params};
use plait_domain::{ChatId, FileChange, MergePhase, MergeReport, SiteCopy, text};
use plait_protocol::{Event, Refusal, publishing::ChatPublish};

use crate::{Claim, Queues, Turn, lost_versions};

/// The claim has passed to another worker, or the turn has moved on; nothing was written.
#[derive(Debug, thiserror::Error)]
#[error("the turn is no longer this worker's")]
pub struct Fenced;

impl Claim {
    /// This claim's turn among `queues`.
    pub fn turn_in<'a>(&self, queues: &'a mut Queues) -> Result<&'a mut Turn, Fenced> {
        queues.get(self.turn).filter(|turn| self.holds(turn)).ok_or(Fenced)
    }
}

/// Steps, and the copy as they left it.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub steps: &'a [Step],
    pub copy: SiteCopy,
    pub changes: &'a [FileChange],
}

/// Charges for the responses among the steps. The caller stores `turn`, which takes their usage.
pub fn append_steps(tx: &mut SiteTx, turn: &mut Turn, Entry { steps, copy, changes }: Entry) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    let bodies = steps.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    // Only a turn that has been briefed takes up the chat's unmerged changes; a compaction has not.
    let told = matches!(steps[0], Step::Briefing { .. }).then_some(copy.base);
    let cost = Step::cost_of(steps);
    // What a task spends also counts for the chat that started it.
    let (site, parent) = (tx.site.id, turn.parent.clone());
    tx.write(
        "WITH journalled AS (
             INSERT INTO steps (turn_id, number, body)
             SELECT $1, $2::integer + place - 1, body::json FROM unnest($3::text[]) WITH ORDINALITY AS s (body, place)
         ), parent AS (
             UPDATE chats SET spent = spent + $9 WHERE site_id = $10 AND key = $11
         )
         UPDATE chats SET copy_base = $5, copy_tree = $6, changes = $8, told_commit = coalesce($7, told_commit),
             unmerged = CASE WHEN $7::bytea IS NULL THEN unmerged END, spent = spent + $9
         WHERE id = $4",
        params![
            turn.id,
            turn.step_count,
            bodies,
            turn.chat,
            copy.base,
            copy.tree,
            told,
            Json(changes.to_vec()),
            cost,
            site,
            parent
        ],
    );
    for step in steps {
        let blocks = step.blocks();
        if !blocks.is_empty() {
            tx.emit(Event::TurnStep { chat_id: turn.chat_key.clone(), job_id: turn.id, step: turn.step_count, blocks });
        }
        if let Step::Conflicts { conflicts, defects, lost, .. } = step {
            lost_versions::keep(tx, turn, lost);
            turn.phase = Some(if conflicts.is_empty() { MergePhase::Fixing } else { MergePhase::Resolving });
            turn.dropped_work = conflicts.iter().any(|conflict| conflict.drops_work())
                || defects.iter().any(|defect| defect.is_from_merge());
            turn.merge = Some(MergeReport::unmerged(conflicts.clone(), defects.clone()).after(turn.merge.as_ref()));
        }
        for (kind, model, usage) in step.charges() {
            // The ledger is for good, so it takes no excerpt of a message that may yet be cleared.
            let chat_title = turn.chat_title.as_deref().filter(|_| !turn.needs_title);
            ledger::charge(
                tx,
                kind,
                Spending { member: turn.member, chat: turn.chat, chat_title, turn: turn.id, model, usage },
            );
            turn.usage += usage;
        }
        if let Step::Summary { replaced, .. } = step {
            start_history_anew(tx, turn, replaced);
        }
        for outcome in step.outcomes() {
            if let Some(output) = &outcome.whole_output {
                let sql = "INSERT INTO long_outputs VALUES ($1, $2, $3) ON CONFLICT (chat_id, call_id) DO UPDATE SET output = $3";
                tx.write(sql, params![turn.chat, output_key(&outcome.result.call_id), output.clone().into_bytes()]);
            }
        }
        if step.asks_to_publish() {
            turn.publish = Some(ChatPublish::Waiting);
        }
        turn.has_question |= step.question().is_some();
        turn.step_count += 1;
    }
    (turn.copy, turn.changes, turn.lost_claims) = (Some(copy), changes.to_vec(), 0);
    turn.allowance = turn.allowance.map(|left| left - cost);
    Ok(())
}

fn start_history_anew(tx: &mut SiteTx, turn: &Turn, replaced: &[Recollection]) {
    let entries = replaced.iter().flat_map(|message| message.words().into_iter().map(|word| (word, message.position)));
    let (words, positions): (Vec<_>, Vec<_>) = entries.unzip();
    tx.write(
        "WITH indexed AS (INSERT INTO recall_words SELECT $2, * FROM unnest($3::text[], $4::bigint[]) ON CONFLICT DO NOTHING)
         UPDATE turns SET has_summary = true WHERE id = $1",
        params![turn.id, turn.chat, words, positions],
    );
}

pub async fn long_output(db: &Db, chat: ChatId, call_id: &str) -> Result<String> {
    let sql = "SELECT output FROM long_outputs WHERE chat_id = $1 AND call_id = $2";
    let row = db.query_opt(sql, &[&chat, &output_key(call_id)]).await?.ok_or(Refusal::NotFound("output"))?;
    Ok(String::from_utf8(row.get(0))?)
}

/// A provider's id can be anything, and an index takes neither NUL nor great length.
fn output_key(call_id: &str) -> String {
    text::head(call_id, 200).replace('\0', "")
}
