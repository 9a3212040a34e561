//! Writes a claimed turn's progress to Postgres, and keeps trying while storage is away.

use std::time::{Duration, Instant};

use anyhow::Result;
use plait_agent::{Ending, Journal, Progress};
use plait_model::Listener;
use plait_sites::{Platform, packs};
use plait_turns::{Claim, Fenced, append_steps};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::live_text::LiveText;

const RETRY_PAUSE: Duration = Duration::from_millis(250);
const RETRY_FOR: Duration = Duration::from_secs(30);

pub(crate) struct Recorder<'a> {
    pub platform: &'a Platform,
    pub claim: Claim,
    /// How many steps the journal holds.
    pub recorded: i32,
    pub text: LiveText,
    pub stop: CancellationToken,
}

#[derive(Clone, Copy)]
pub(crate) struct Finish<'a> {
    pub ending: &'a Ending,
    pub has_changes: bool,
}

impl Recorder<'_> {
    /// A response has been paid for by now, so it is worth waiting for storage to come back.
    pub async fn write(&mut self, progress: &mut Progress, finish: Option<Finish<'_>>) -> Result<()> {
        self.text.flush();
        let started = Instant::now();
        let mut pack = loop {
            match self.try_write(progress, finish).await {
                Ok(pack) => break pack,
                Err(error) if error.is::<Fenced>() || started.elapsed() > RETRY_FOR => return Err(error),
                Err(error) => tracing::debug!("a step was not recorded; trying again: {error:#}"),
            }
            sleep(RETRY_PAUSE).await;
        };
        self.text.forget();
        self.recorded += progress.steps.drain(..).len() as i32;
        pack.settle(self.platform, &mut progress.objects).await
    }

    async fn try_write(&self, progress: &Progress, finish: Option<Finish<'_>>) -> Result<packs::Staged> {
        let Progress { objects, copy, steps } = progress;
        let mut pack = packs::stage(self.platform, self.claim.site, objects, copy.tree).await?;
        let db = &self.platform.db;
        let mut tx = match finish {
            Some(Finish { ending, has_changes }) => {
                plait_landing::finish_turn(db, self.claim, steps, *copy, has_changes, ending).await?
            }
            None => {
                let (mut tx, mut turn) = self.claim.lock(db).await?;
                // An earlier try was committed, though its answer never came.
                if turn.step_count > self.recorded {
                    return Ok(pack);
                }
                if turn.stop_requested {
                    self.stop.cancel();
                }
                append_steps(&mut tx, &mut turn, steps, *copy)?;
                turn.store(&mut tx);
                tx
            }
        };
        pack.attach(&mut tx);
        tx.commit().await?;
        Ok(pack)
    }
}

impl Journal for Recorder<'_> {
    async fn record(&mut self, progress: &mut Progress) -> Result<()> {
        self.write(progress, None).await
    }

    fn listener(&mut self, unrecorded: usize) -> &mut dyn Listener {
        self.text.begin_step(self.recorded + unrecorded as i32);
        &mut self.text
    }
}
