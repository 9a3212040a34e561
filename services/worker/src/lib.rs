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
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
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
    tokio::select! {
        () = worker.holds.keep_renewing(&own_connection) => Ok(()),
        () = worker.platform.live.follow_stops(|turn| worker.holds.stop(turn)) => Ok(()),
        ended = consume(&worker, Queue::Turns, turns_at_once, claim_and_run) => ended,
        ended = consume(&worker, Queue::Locks, RELOCKS_AT_ONCE, relock) => ended,
    }
}

async fn consume<F>(
    worker: &Arc<Worker>,
    queue: Queue,
    at_once: usize,
    handle: fn(Arc<Worker>, Delivery, OwnedSemaphorePermit) -> F,
) -> Result<()>
where
    F: Future<Output = ()> + Send + 'static,
{
    let places = Arc::new(Semaphore::new(at_once));
    let mut consumer = worker.platform.broker.consumer(queue);
    loop {
        let delivery = consumer.next().await;
        match places.clone().try_acquire_owned() {
            Ok(place) => drop(tokio::spawn(handle(worker.clone(), delivery, place))),
            Err(_) => {
                // The message goes back, for a worker that has room.
                consumer.pause().await;
                drop(places.acquire().await?);
            }
        }
    }
}

async fn claim_and_run(worker: Arc<Worker>, delivery: Delivery, _place: OwnedSemaphorePermit) {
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

async fn relock(worker: Arc<Worker>, delivery: Delivery, _place: OwnedSemaphorePermit) {
    // If this worker dies, the request's lease runs out and the sweep sends another message.
    delivery.ack().await;
    let packages = worker.agent.workshop.as_ref().map(|workshop| &workshop.packages);
    let relocking = plait_landing::relock_next(&worker.platform, packages, delivery.site);
    if let Err(error) = relocking.instrument(delivery.span).await {
        tracing::warn!("cannot make a lock file for site {}: {error:#}", delivery.site);
    }
}
