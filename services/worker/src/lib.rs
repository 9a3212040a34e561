//! The worker role: claims turns while it has room, and runs each with the agent.

mod holds;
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
        ended = take_turns(&worker, turns_at_once) => ended,
    }
}

async fn take_turns(worker: &Arc<Worker>, turns_at_once: usize) -> Result<()> {
    let places = Arc::new(Semaphore::new(turns_at_once));
    let mut consumer = worker.platform.broker.consumer(Queue::Turns);
    loop {
        let delivery = consumer.next().await;
        match places.clone().try_acquire_owned() {
            Ok(place) => drop(tokio::spawn(claim_and_run(worker.clone(), delivery, place))),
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
