//! The worker role: claims turns while it has room, and runs each with the agent.

mod holds;
mod host;
mod live_text;
mod recorder;
mod turn;

use std::sync::Arc;

use anyhow::Result;
use plait_agent::Agent;
use plait_broker::{Delivery, Queue};
use plait_sites::Platform;
use tracing::Instrument;

use crate::holds::Holds;

/// Several times what one site can ask for, so that a site whose packages hang holds up no other.
const RELOCKS_AT_ONCE: usize = 24;

struct Worker {
    platform: Platform,
    agent: Agent,
    holds: Holds,
}

/// Runs until it is dropped. Turns that it then holds go on elsewhere once their leases expire.
pub async fn run(platform: Platform, agent: Agent, turns_at_once: usize) -> Result<()> {
    let own_connection = platform.db.with_own_connection()?;
    let worker = Arc::new(Worker { platform, agent, holds: Holds::default() });
    let consumer = |queue| worker.platform.broker.consumer(queue);
    tokio::select! {
        () = worker.holds.keep_renewing(&own_connection) => Ok(()),
        () = worker.platform.live.follow_stops(|turn| worker.holds.stop(turn)) => Ok(()),
        ended = consumer(Queue::Turns).handle_each(turns_at_once, |message| claim_and_run(worker.clone(), message)) => ended,
        ended = consumer(Queue::Locks).handle_each(RELOCKS_AT_ONCE, |message| relock(worker.clone(), message)) => ended,
    }
}

async fn claim_and_run(worker: Arc<Worker>, delivery: Delivery) {
    let claimed = plait_turns::claim_next(&worker.platform.db).instrument(delivery.span.clone()).await;
    // After a failed claim the sweep sends another message, which is gentler than an instant redelivery.
    let acknowledging = async move { delivery.ack().await };
    let running = async {
        match claimed {
            Ok(Some(claimed)) => turn::hold_and_run(&worker, claimed).await,
            Ok(None) => {}
            Err(error) => tracing::warn!("cannot claim a turn: {error:#}"),
        }
    };
    tokio::join!(running, acknowledging);
}

async fn relock(worker: Arc<Worker>, delivery: Delivery) {
    // If this worker dies, the request's lease runs out and the sweep sends another message.
    delivery.ack().await;
    let packages = worker.agent.workshop.confined.as_ref().map(|confined| &confined.packages);
    let relocking = plait_landing::relock_next(&worker.platform, packages, delivery.site);
    if let Err(error) = relocking.instrument(delivery.span).await {
        tracing::warn!("cannot make a lock file for site {}: {error:#}", delivery.site);
    }
}
