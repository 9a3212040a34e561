//! The merger role: one ordered lane for each site, so that a slow merge holds up no other site.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem,
    sync::Arc,
};

use parking_lot::Mutex;
use plait_broker::{Delivery, Queue};
use plait_domain::SiteId;
use plait_sites::Platform;
use tokio::sync::mpsc;
use tracing::Instrument;

/// A site that does not fit is offered again at its next landing.
const WAITING_COMPACTIONS: usize = 64;

struct Merger {
    platform: Platform,
    /// For each running lane, the messages that have come since its last pass began.
    lanes: Mutex<HashMap<SiteId, Vec<Delivery>>>,
    compactions: mpsc::Sender<SiteId>,
}

/// Runs until it is dropped.
pub async fn run(platform: Platform) {
    let (compactions, mut due) = mpsc::channel(WAITING_COMPACTIONS);
    let merger = Arc::new(Merger { platform, lanes: Mutex::default(), compactions });
    let compacting = async {
        while let Some(site) = due.recv().await {
            if let Err(error) = plait_landing::compact(&merger.platform, site).await {
                tracing::warn!("cannot compact site {site}: {error:#}");
            }
        }
    };
    let consuming = async {
        let mut consumer = merger.platform.broker.consumer(Queue::Merges);
        loop {
            let delivery = consumer.next().await;
            match merger.lanes.lock().entry(delivery.site) {
                Entry::Occupied(mut lane) => lane.get_mut().push(delivery),
                Entry::Vacant(lane) => {
                    lane.insert(Vec::new());
                    tokio::spawn(run_lane(merger.clone(), delivery));
                }
            }
        }
    };
    tokio::join!(compacting, consuming);
}

async fn run_lane(merger: Arc<Merger>, first: Delivery) {
    let site = first.site;
    let mut deliveries = vec![first];
    while !deliveries.is_empty() {
        // On a task of its own, so that a panic cannot leave the lane marked as running.
        let platform = merger.platform.clone();
        let pass = async move { plait_landing::run_lane(&platform, site).await };
        match tokio::spawn(pass.instrument(deliveries[0].span.clone())).await.unwrap_or_else(|panic| Err(panic.into()))
        {
            Ok(true) => drop(merger.compactions.try_send(site)),
            Ok(false) => {}
            Err(error) => tracing::warn!("a merge on site {site} failed, and will be tried again: {error:#}"),
        }
        // Acknowledged last, so that a killed merger's messages reach the standby at once.
        for delivery in &deliveries {
            delivery.ack().await;
        }
        let mut lanes = merger.lanes.lock();
        deliveries = lanes.get_mut(&site).map(mem::take).unwrap_or_default();
        if deliveries.is_empty() {
            lanes.remove(&site);
        }
    }
}
