//! Writes a claimed turn's progress to Postgres, and keeps trying while storage is away.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use anyhow::Result;
use plait_agent::{Ending, Journal, News, Progress};
use plait_domain::{ObjectId, SitePath, StopReason};
use plait_model::Listener;
use plait_sites::{Platform, packs};
use plait_turns::{Budget, Claim, Entry, Fenced, Queues, append_steps};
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
    pub awareness: Awareness,
    pub budget: Budget,
}

/// What the agent has been told of other chats, and what it has yet to hear.
#[derive(Default)]
pub(crate) struct Awareness {
    head: Option<ObjectId>,
    shared: HashSet<(SitePath, String)>,
    news: News,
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

    async fn try_write(&mut self, progress: &Progress, finish: Option<Finish<'_>>) -> Result<packs::Staged> {
        let (Progress { objects, copy, steps }, db) = (progress, &self.platform.db);
        let changes = if steps.is_empty() { Vec::new() } else { objects.changes_in(*copy)? };
        let entry = Entry { steps, copy: *copy, changes: &changes };
        let mut pack = packs::stage(self.platform, self.claim.site, objects, copy.tree).await?;
        if let Some(Finish { ending, has_changes }) = finish {
            let mut tx = plait_landing::finish_turn(db, self.claim, entry, has_changes, ending).await?;
            pack.attach(&mut tx);
            return tx.commit().await.map(|_| pack);
        }

        let (mut tx, mut queues) = Queues::lock(db, self.claim.site).await?;
        let turn = self.claim.turn_in(&mut queues)?;
        // An earlier try was committed, though its answer never came.
        if turn.step_count > self.recorded {
            self.budget.update(&tx.site, turn);
            return Ok(pack);
        }
        if turn.stop_requested {
            self.stop.cancel();
        }
        append_steps(&mut tx, turn, entry)?;
        let turn = turn.clone();
        let shared = queues.shared_files(&turn);
        queues.store(&mut tx).await;
        pack.attach(&mut tx);
        let site = tx.commit().await?;
        self.budget.update(&site, &turn);

        let Awareness { head, shared: told, news } = &mut self.awareness;
        news.shared.extend(shared.into_iter().filter(|file| told.insert(file.clone())));
        // News that cannot be read now is read after the next step.
        if let Ok(landings) =
            plait_landing::landings_since(db, site.id, head.unwrap_or(copy.base), site.head_commit).await
        {
            news.landings.extend(landings);
            *head = Some(site.head_commit);
        }
        Ok(pack)
    }
}

impl Journal for Recorder<'_> {
    async fn record(&mut self, progress: &mut Progress) -> Result<()> {
        self.write(progress, None).await
    }

    async fn reason_to_stop(&self) -> Option<StopReason> {
        self.budget.reason_to_stop(&self.platform.live).await
    }

    fn take_news(&mut self) -> News {
        std::mem::take(&mut self.awareness.news)
    }

    fn listener(&mut self, unrecorded: usize) -> &mut dyn Listener {
        self.text.begin_step(self.recorded + unrecorded as i32);
        &mut self.text
    }
}
