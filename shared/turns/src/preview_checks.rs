//! The end of a landed turn's wait for its preview check.

use anyhow::Result;
use plait_agent::Step;
use plait_db::{Db, SiteTx};
use plait_domain::{MergePhase, ObjectId, SiteId, TurnId, TurnState};
use plait_protocol::context::PageError;

use crate::{Entry, Landed, Queues, append_steps};

#[derive(Clone, PartialEq)]
pub struct Check {
    pub turn: TurnId,
    pub commit: ObjectId,
    pub landed: Landed,
}

impl Queues {
    pub fn preview_checks(&self) -> Vec<Check> {
        let landed =
            self.iter().filter(|turn| turn.is_checking()).filter_map(|turn| Some((turn.id, turn.landed.clone()?)));
        landed.filter_map(|(turn, landed)| Some(Check { turn, commit: landed.report.commit?, landed })).collect()
    }

    /// For a preview that has stopped: nobody waits for another to start.
    pub async fn give_up_checks(mut self, tx: &mut SiteTx) {
        tx.site.online.is_previewing = false;
        self.iter_mut().filter(|turn| turn.is_checking()).for_each(|turn| turn.end_check());
        self.store(tx).await;
    }
}

/// Ends the turn, or hands it back with the errors that it brought, each with its key.
pub async fn settle(db: &Db, site: SiteId, check: &Check, errors: Vec<(String, PageError)>) -> Result<()> {
    let (mut tx, mut queues) = Queues::lock(db, site).await?;
    let Some(turn) =
        queues.get(check.turn).filter(|turn| turn.is_checking() && turn.landed.as_ref() == Some(&check.landed))
    else {
        return Ok(());
    };
    if errors.is_empty() {
        turn.end_check();
    } else {
        let ((told, errors), copy) = (errors.into_iter().unzip(), tx.site.fresh_copy());
        append_steps(&mut tx, turn, Entry { steps: &[Step::preview_errors(errors)], copy, changes: &[] })?;
        turn.landed = Some(Landed { rounds: check.landed.rounds + 1, told, ..check.landed.clone() });
        (turn.state, turn.outcome, turn.phase, turn.merge) = (TurnState::Ready, None, Some(MergePhase::Fixing), None);
    }
    queues.store(&mut tx).await;
    tx.commit().await.map(drop)
}

pub async fn end_overdue(db: &Db) -> Result<()> {
    let sql = "SELECT site_id, id FROM turns WHERE state <> 'ended' AND merge_phase = 'checking' AND retry_at < now()";
    for row in db.query(sql, &[]).await? {
        let (mut tx, mut queues) = Queues::lock(db, row.get(0)).await?;
        queues.get(row.get(1)).filter(|turn| turn.is_checking()).into_iter().for_each(|turn| turn.end_check());
        queues.store(&mut tx).await;
        tx.commit().await?;
    }
    Ok(())
}
