//! A turn's steps: written by the claim's holder, and read by whichever worker goes on.

use anyhow::Result;
use plait_agent::{Exchange, Step};
use plait_credits::ledger::{self, Spending};
use plait_db::{Db, Json, SiteTx, params};
use plait_domain::{ChatId, Credits, FileChange, MergePhase, MergeReport, SiteCopy};
use plait_protocol::Event;

use crate::{Claim, Queues, Turn, lost_versions};

/// The claim has passed to another worker, or the turn has moved on; nothing was written.
#[derive(Debug, thiserror::Error)]
#[error("the turn is no longer this worker's")]
pub struct Fenced;

/// Every turn of the chat that has started, oldest first, so the running one is last.
pub async fn history(db: &Db, chat: ChatId) -> Result<Vec<Exchange>> {
    let sql = "SELECT CASE WHEN coalesce(s.number, 0) = 0 THEN t.text END, s.body, t.id
               FROM turns t LEFT JOIN steps s ON s.turn_id = t.id
               WHERE t.chat_id = $1 AND t.epoch > 0 AND t.text IS NOT NULL
               ORDER BY t.position, s.number";
    let mut exchanges: Vec<Exchange> = Vec::new();
    for row in db.query(sql, &[&chat]).await? {
        exchanges.extend(row.get::<_, Option<String>>(0).map(|text| Exchange {
            id: row.get(2),
            text,
            steps: Vec::new(),
        }));
        if let (Some(exchange), Some(Json(step))) = (exchanges.last_mut(), row.try_get(1)?) {
            exchange.steps.push(step);
        }
    }
    Ok(exchanges)
}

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
    let told = matches!(steps[0], Step::Briefing(_)).then_some(copy.base);
    let cost: Credits = steps.iter().map(|step| step.usage().credits).sum();
    tx.write(
        "WITH journalled AS (
             INSERT INTO steps (turn_id, number, body)
             SELECT $1, $2::integer + place - 1, body::json FROM unnest($3::text[]) WITH ORDINALITY AS s (body, place)
         )
         UPDATE chats SET copy_base = $5, copy_tree = $6, changes = $8, unmerged = NULL,
             told_commit = coalesce($7, told_commit), spent = spent + $9
         WHERE id = $4",
        params![turn.id, turn.step_count, bodies, turn.chat, copy.base, copy.tree, told, Json(changes.to_vec()), cost],
    );
    for step in steps {
        let blocks = step.blocks();
        if !blocks.is_empty() {
            tx.emit(Event::TurnStep { chat_id: turn.chat_key.clone(), job_id: turn.id, step: turn.step_count, blocks });
        }
        if let Step::Conflicts { conflicts, defects, lost, .. } = step {
            lost_versions::keep(tx, turn, lost);
            turn.phase = Some(if conflicts.is_empty() { MergePhase::Fixing } else { MergePhase::Resolving });
            turn.dropped_work = conflicts.iter().any(|conflict| conflict.drops_work());
            turn.merge = Some(MergeReport::unmerged(conflicts.clone(), defects.clone()).after(turn.merge.as_ref()));
        }
        if let Step::Response(response) = step {
            // The ledger is for good, so it takes no excerpt of a message that may yet be cleared.
            let chat_title = turn.chat_title.as_deref().filter(|_| !turn.needs_title);
            let (model, usage) = (&response.model, response.usage);
            ledger::charge_response(
                tx,
                Spending { member: turn.member, chat: turn.chat, chat_title, turn: turn.id, model, usage },
            );
        }
        turn.usage += step.usage();
        turn.step_count += 1;
    }
    (turn.copy, turn.changes, turn.lost_claims) = (Some(copy), changes.to_vec(), 0);
    turn.allowance = turn.allowance.map(|left| left - cost);
    Ok(())
}
