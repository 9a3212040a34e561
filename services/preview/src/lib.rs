//! The preview role: runs the dev servers of the sites that it has claimed, for the edges to reach.

mod checks;
mod guests;
mod hosting;
mod screenshots;

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use plait_broker::Queue;
use plait_live::Hub;
use plait_sites::Platform;
use plait_workshop::Workshop;
use tokio::net::TcpListener;

use crate::guests::Reception;

pub struct Settings {
    /// Where the edges reach this node's listener.
    pub address: String,
    pub previews_at_once: usize,
    pub idle_time: Duration,
    /// A dev server that answers nothing for this long is started again.
    pub hang_time: Duration,
    pub takes_screenshots: bool,
}

struct Node {
    platform: Platform,
    hub: Hub,
    workshop: Arc<Workshop>,
    settings: Settings,
    /// By the secret of each one's claim.
    hosted: Mutex<HashMap<String, Arc<Reception>>>,
}

/// Runs until it is dropped. Its previews then move once their leases expire.
pub async fn run(platform: Platform, workshop: Arc<Workshop>, settings: Settings, listener: TcpListener) -> Result<()> {
    let (hub, consumer) = (platform.live.start_hub(), platform.broker.consumer(Queue::Previews));
    let node = Arc::new(Node { platform, hub, workshop, settings, hosted: Mutex::default() });
    let answering = node.clone();
    tokio::select! {
        () = plait_serving::serve(listener, move |request| guests::answer(answering.clone(), request)) => Ok(()),
        () = plait_sites::announce_last_events(node.platform.db.clone(), node.hub.clone()) => Ok(()),
        () = screenshots::keep_current(&node), if node.settings.takes_screenshots && node.workshop.has_browser() => Ok(()),
        ended = consumer.handle_each(node.settings.previews_at_once, |message| hosting::claim_and_host(node.clone(), message)) => ended,
    }
}
