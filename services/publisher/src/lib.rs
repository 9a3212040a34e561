//! The publisher role: builds releases, and delivers webhooks.

mod building;
mod deliveries;
mod log;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use plait_broker::Queue;
use plait_egress::Egress;
use plait_sites::Platform;
use plait_workshop::Workshop;

pub struct Settings {
    pub builds_at_once: usize,
    pub build_time: Duration,
    /// Holds releases while they are packed.
    pub scratch: PathBuf,
}

struct Publisher {
    platform: Platform,
    workshop: Arc<Workshop>,
    settings: Settings,
}

/// Runs until it is dropped. Its builds and deliveries then go on elsewhere once their leases expire.
pub async fn run(platform: Platform, workshop: Arc<Workshop>, egress: Egress, settings: Settings) -> Result<()> {
    let (at_once, consumer) = (settings.builds_at_once, platform.broker.consumer(Queue::Publishes));
    let publisher = Arc::new(Publisher { platform: platform.clone(), workshop, settings });
    let sweeping = async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if platform.broker.is_connected() {
                plait_db::report(plait_publishing::resend_waiting(&platform).await);
            }
        }
    };
    tokio::select! {
        () = sweeping => Ok(()),
        () = deliveries::run(&platform, egress) => Ok(()),
        ended = consumer.handle_each(at_once, |message| building::claim_and_build(publisher.clone(), message)) => ended,
    }
}
