//! What the agent needs from the worker that runs it.

use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use plait_domain::{Credits, Locks, SiteCopy, StopReason};
use plait_model::Listener;
use plait_protocol::tasks::Task;
use plait_repo::Draft;

use crate::{News, Step};

/// The work since the journal was last written.
pub struct Progress {
    pub objects: Draft,
    pub copy: SiteCopy,
    pub steps: Vec<Step>,
}

pub trait Journal: Send {
    /// Makes `progress` durable, and empties its steps.
    fn record(&mut self, progress: &mut Progress) -> impl Future<Output = Result<()>> + Send;

    /// Records, and adds the messages that people have sent to steer this turn. Returns those.
    fn record_and_listen(&mut self, progress: &mut Progress) -> impl Future<Output = Result<Vec<Step>>> + Send;

    /// Why the turn cannot pay for another response, as of the last record.
    fn reason_to_stop(&self) -> impl Future<Output = Option<StopReason>> + Send;

    /// What the last record found out about other chats.
    fn take_news(&mut self) -> News;

    /// Hears the response that will follow `unrecorded` steps.
    fn listener(&mut self, unrecorded: usize) -> &mut dyn Listener;
}

/// What tools need from outside the copy. A [`plait_protocol::Refusal`] is passed on to the model.
pub trait Host: Send {
    /// As of the last record.
    fn locks(&self) -> Arc<Locks>;

    /// The chat's latest attachment of that name.
    fn attachment(&self, name: &str) -> impl Future<Output = Result<Bytes>> + Send;

    /// All that was kept of a call's output.
    fn long_output(&self, call_id: &str) -> impl Future<Output = Result<String>> + Send;

    /// Returns the fact's number.
    fn remember(&self, fact: &str, replaces: Option<i64>) -> impl Future<Output = Result<i64>> + Send;

    fn start_task(&self, title: &str, text: &str) -> impl Future<Output = Result<Task>> + Send;

    /// Sets `cost` aside, unless the credits are not there or are other chats'.
    fn set_aside(&self, cost: Credits) -> impl Future<Output = Result<()>> + Send;
}
