//! Writes a claimed turn's progress to Postgres, and keeps trying while storage is away.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use plait_agent::{Ending, Journal, News, Progress, Step};
use plait_domain::{Locks, ObjectId, SitePath, StopReason};
use plait_landing::Changes;
use plait_model::Listener;
use plait_protocol::LiveEvent;
use plait_sites::{Platform, locks, packs};
use plait_turns::{Budget, Claim, Entry, Fenced, Queues, Turn, append_steps};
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
    /// The turn as it was claimed.
    pub turn: &'a Turn,
    /// The workspace's own key pays for the model.
    pub is_self_paid: bool,
    /// With the site's count of changes to them.
    pub locks: (i64, Arc<Locks>),
}

/// What the agent has been told of other chats, and what it has yet to hear.
#[derive(Default)]
pub(crate) struct Awareness {
    head: Option<ObjectId>,
    shared: HashSet<(SitePath, String)>,
    news: News,
}

#[derive(Clone, Copy)]
pub(crate) enum Write<'a> {
    Steps,
    /// The model is asked next, so messages that steer the turn can join it.
    StepsAndSteering,
    Finish {
        ending: &'a Ending,
        changes: Changes,
    },
}

impl Recorder<'_> {
    /// Returns the steering that was added. A response has been paid for by now, so it is worth waiting for storage
    /// to come back.
    pub async fn write(&mut self, progress: &mut Progress, what: Write<'_>) -> Result<Vec<Step>> {
        self.text.flush();
        let (started, mut was_refused) = (Instant::now(), false);
        let (mut pack, steering) = loop {
            match self.try_write(progress, what).await {
                Ok(written) => break written,
                Err(error) if error.is::<Fenced>() || started.elapsed() > RETRY_FOR => return Err(error),
                Err(error) => tracing::debug!("a step was not recorded; trying again: {error:#}"),
            }
            was_refused = true;
            self.announce_unsaved(true);
            sleep(RETRY_PAUSE).await;
        };
        if was_refused {
            self.announce_unsaved(false);
        }
        self.text.forget();
        self.recorded += (progress.steps.drain(..).len() + steering.len()) as i32;
        pack.settle(self.platform, &mut progress.objects).await.map(|()| steering)
    }

    fn announce_unsaved(&self, is_unsaved: bool) {
        let event = LiveEvent::ChangesUnsaved { chat_id: self.turn.chat_key.clone(), job_id: self.turn.id, is_unsaved };
        self.platform.live.publish_live(self.claim.site, &event);
    }

    async fn try_write(&mut self, progress: &Progress, what: Write<'_>) -> Result<(packs::Staged, Vec<Step>)> {
        let (Progress { objects, copy, steps }, db) = (progress, &self.platform.db);
        let files = if steps.is_empty() { Vec::new() } else { objects.changes_in(*copy)? };
        let entry = Entry { steps, copy: *copy, changes: &files };
        let mut pack = packs::stage(self.platform, self.claim.site, objects, copy.tree).await?;
        if let Write::Finish { ending, changes } = what {
            let mut tx = plait_landing::finish_turn(db, self.claim, entry, changes, ending).await?;
            pack.attach(&mut tx);
            return tx.commit().await.map(|_| (pack, Vec::new()));
        }

        let (mut tx, mut queues) = Queues::lock(db, self.claim.site).await?;
        let turn = self.claim.turn_in(&mut queues)?;
        // An earlier try was committed, though its answer never came. If it took steering, only the journal has that.
        if turn.step_count > self.recorded {
            ensure!(turn.step_count == self.recorded + steps.len() as i32, Fenced);
            self.budget.update(&tx.site, turn, steps);
            return Ok((pack, Vec::new()));
        }
        if turn.stop_requested {
            self.stop.cancel();
        }
        let cost = Step::cost_of(steps);
        let can_go_on =
            self.is_self_paid || [tx.site.balance, turn.allowance].into_iter().flatten().all(|left| left > cost);
        let steering = match what {
            Write::StepsAndSteering if can_go_on => queues.take_steering(&mut tx, self.claim.turn).await?,
            _ => Vec::new(),
        };
        let turn = self.claim.turn_in(&mut queues)?;
        append_steps(&mut tx, turn, entry)?;
        append_steps(&mut tx, turn, Entry { steps: &steering, ..entry })?;
        let turn = turn.clone();
        let shared = queues.shared_files(&turn);
        queues.store(&mut tx).await;
        pack.attach(&mut tx);
        let site = tx.commit().await?;
        self.budget.update(&site, &turn, steps);
        // The merge checks the locks again, so stale ones cost only a round.
        if site.locks_version != self.locks.0
            && let Ok(locks) = locks::of(db, &site).await
        {
            self.locks = (site.locks_version, locks);
        }

        let Awareness { head, shared: told, news } = &mut self.awareness;
        news.shared.extend(shared.into_iter().filter(|file| told.insert(file.clone())));
        // News that cannot be read now is read after the next step.
        if let Ok(landings) =
            plait_landing::landings_since(db, site.id, head.unwrap_or(copy.base), site.head_commit).await
        {
            news.landings.extend(landings);
            *head = Some(site.head_commit);
        }
        Ok((pack, steering))
    }
}

impl Journal for Recorder<'_> {
    async fn record(&mut self, progress: &mut Progress) -> Result<()> {
        self.write(progress, Write::Steps).await.map(drop)
    }

    async fn record_and_listen(&mut self, progress: &mut Progress) -> Result<Vec<Step>> {
        self.write(progress, Write::StepsAndSteering).await
    }

    async fn reason_to_stop(&self) -> Option<StopReason> {
        if self.is_self_paid { None } else { self.budget.reason_to_stop(&self.platform.live).await }
    }

    fn take_news(&mut self) -> News {
        std::mem::take(&mut self.awareness.news)
    }

    fn listener(&mut self, unrecorded: usize) -> &mut dyn Listener {
        self.text.begin_step(self.recorded + unrecorded as i32);
        &mut self.text
    }
}
