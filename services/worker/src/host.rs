//! Gives a turn's tools what they need from outside its copy.

use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use plait_agent::Host;
use plait_domain::{Credits, Locks};
use plait_protocol::tasks::Task;
use plait_turns::{attachments, facts, tasks};

use crate::recorder::Recorder;

impl Host for Recorder<'_> {
    fn locks(&self) -> Arc<Locks> {
        self.locks.1.clone()
    }

    async fn attachment(&self, name: &str) -> Result<Bytes> {
        attachments::named(self.platform, self.claim.site, self.turn.chat, name).await
    }

    async fn long_output(&self, call_id: &str) -> Result<String> {
        plait_turns::long_output(&self.platform.db, self.turn.chat, call_id).await
    }

    async fn remember(&self, fact: &str, replaces: Option<i64>) -> Result<i64> {
        facts::remember(&self.platform.db, self.claim, fact, replaces).await
    }

    async fn start_task(&self, title: &str, text: &str) -> Result<Task> {
        tasks::propose_task(self.platform, self.claim, self.turn, title, text).await
    }

    async fn set_aside(&self, cost: Credits) -> Result<()> {
        self.budget.set_aside(&self.platform.live, cost).await
    }
}
