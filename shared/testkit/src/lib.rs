//! Drives real Plait processes on real servers. Only the model is scripted.

// A broken expectation here is a failed test.
#![allow(clippy::unwrap_used)]

mod audit;
mod browser;
mod cluster;
mod cutter;
mod model;
mod process;
mod servers;
mod site;
mod team;
mod visitor;

use std::time::{Duration, Instant};

pub use browser::{Browser, Stream, http};
pub use cluster::{Cluster, Setup};
pub use cutter::Cutter;
pub use model::{Model, Script};
pub use plait_client::Received;
pub use process::Process;
pub use servers::{OwnServers, open_folder};
pub use site::{Prepared, Site};
pub use team::{Call, PASSWORD, Person, Team};
pub use visitor::Visitor;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `probe` gives a value.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

pub async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, async || holds().then_some(())).await;
}

pub async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// The code with which a call was refused.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: anyhow::Result<T>) -> String {
    result.unwrap_err().downcast::<plait_client::Refused>().unwrap().0.code
}
