//! Plait's side, through its HTTP API.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use plait_domain::{ChatKey, JobStatus, MergeState};
use plait_protocol::{
    Event,
    chats::{ClearSiteChat, ListChats},
    jobs::GetJob,
};
use plait_testkit::{Received, Site, Team};

use super::{
    CHATS,
    work::{MARK, Messages, Model},
};
use crate::sample_site::SampleSite;

/// A chat's history goes to the model whole, so it is cleared now and then, inside the timing.
const TURNS_PER_HISTORY: usize = 10;
const IDLE_TURNS: usize = 300;

pub struct Plait {
    site: Site,
    chats: [ChatKey; CHATS],
    messages: Messages,
}

impl Plait {
    pub async fn create(team: &Team<'_>, sample: &SampleSite) -> Self {
        let site = sample.create_for(team).await;
        Self { chats: site.titled_chats().await, site, messages: Messages::new(sample) }
    }

    pub async fn run(&self, turns: usize) -> Result<()> {
        let chat = async |chat| {
            for turn in 0..turns {
                self.turn(chat).await?;
                self.clear_after(turn, chat).await?;
            }
            anyhow::Ok(())
        };
        try_join_all((0..CHATS).map(chat)).await.map(drop)
    }

    /// Milliseconds from each send to its first model request, and to its end.
    pub async fn one_at_a_time(&self, model: &Model) -> Result<[Vec<f64>; 2]> {
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for turn in 0..IDLE_TURNS {
            tokio::time::sleep(Duration::from_millis(5)).await;
            let sent = Instant::now();
            self.turn(0).await?;
            ends.push(sent.elapsed().as_secs_f64() * 1000.0);
            starts.push((*model.last_start.lock() - sent).as_secs_f64() * 1000.0);
            self.clear_after(turn, 0).await?;
        }
        Ok([starts, ends])
    }

    /// Checks that every edit landed. Returns the share of recent turns during which the head had moved.
    pub async fn check(&self) -> Result<f64> {
        let files = self.site.exported().await;
        self.messages
            .check(files.values().map(|content| String::from_utf8_lossy(content).matches(MARK).count()).sum())?;

        let last = self.site.client.call(ListChats { site_id: self.site.id }).await?.last_event_id;
        let mut events = self.site.client.events(self.site.id, 0).await?;
        let (mut started_after, mut landings, mut judged, mut moved) = (std::collections::HashMap::new(), 0, 0, 0);
        loop {
            let Received::Durable(id, event) = events.next().await? else { continue };
            match event {
                Event::TurnUpdated(job) if job.status == JobStatus::Running => {
                    started_after.insert(job.job_id, landings);
                }
                Event::ChangesMerged { job_id: Some(job), .. } => {
                    if let Some(then) = started_after.remove(&job) {
                        (judged, moved) = (judged + 1, moved + u32::from(then < landings));
                    }
                    landings += 1;
                }
                _ if id == last => return Ok(f64::from(moved) / f64::from(judged)),
                _ => {}
            }
        }
    }

    async fn turn(&self, chat: usize) -> Result<()> {
        let (client, site_id) = (&self.site.client, self.site.id);
        let job_id = client.call(self.site.message(&self.chats[chat], &self.messages.next(chat))).await?.job_id;
        let job = client.call(GetJob { site_id, job_id, chat_id: None, wait_seconds: Some(60) }).await?;
        ensure!(
            job.merge.as_ref().is_some_and(|merge| merge.state == MergeState::Merged),
            "a turn did not land: {job:?}"
        );
        Ok(())
    }

    async fn clear_after(&self, turn: usize, chat: usize) -> Result<()> {
        if (turn + 1).is_multiple_of(TURNS_PER_HISTORY) {
            self.site.client.call(ClearSiteChat { site_id: self.site.id, chat_id: self.chats[chat].clone() }).await?;
        }
        Ok(())
    }
}
