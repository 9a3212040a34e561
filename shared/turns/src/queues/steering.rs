//! A message that steers waits like any other until the running turn takes it, so none is lost if that turn ends first.

use anyhow::Result;
use plait_agent::Step;
use plait_db::SiteTx;
use plait_domain::{ChatId, MergeReport, Mode, Outcome, TurnId};

use super::Queues;

impl Queues {
    /// The turn that a message in `mode` could steer. One in Plan mode must never join a turn that changes files.
    pub(crate) fn steerable(&self, chat: ChatId, mode: Mode) -> Option<TurnId> {
        self.holders().find(|turn| turn.chat == chat && turn.mode == mode && !turn.was_cut_short()).map(|turn| turn.id)
    }

    /// Ends the messages that wait to steer `running`, and returns them as its steps.
    pub async fn take_steering(&mut self, tx: &mut SiteTx, running: TurnId) -> Result<Vec<Step>> {
        let steering = self.waiting().filter(|turn| turn.follows == Some(running) && !turn.wait.is_paused);
        let ids: Vec<TurnId> = steering.map(|turn| turn.id).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        for turn in self.iter_mut() {
            if ids.contains(&turn.id) {
                turn.end(Outcome::Finished, MergeReport::NOTHING);
                turn.was_delivered = true;
            } else if turn.wait.after.is_some_and(|earlier| ids.contains(&earlier)) {
                turn.wait.after = Some(running);
            }
        }
        let rows = tx.query("SELECT id, text FROM turns WHERE id = ANY($1) ORDER BY position", &[&ids]).await?;
        Ok(rows.iter().map(|row| Step::Steering { job: row.get(0), text: row.get(1) }).collect())
    }
}
