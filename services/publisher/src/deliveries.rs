//! Gives each webhook that has something due a task of its own, so that a slow endpoint delays no other.

use std::{collections::HashMap, time::Duration};

use plait_broker::Queue;
use plait_db::report;
use plait_egress::Egress;
use plait_sites::Platform;
use tokio::{
    sync::Notify,
    task::JoinSet,
    time::{interval, sleep},
};

/// For retries, and for messages that were lost.
const PERIOD: Duration = Duration::from_secs(1);
const TIDYING_PERIOD: Duration = Duration::from_secs(60);
const ENDPOINTS_AT_ONCE: usize = 1000;

/// Never returns.
pub(crate) async fn run(platform: &Platform, egress: Egress) {
    let woken = Notify::new();
    let listening = async {
        let mut consumer = platform.broker.consumer(Queue::Webhooks);
        loop {
            let message = consumer.next().await;
            woken.notify_one();
            message.ack().await;
        }
    };
    let tidying = async {
        loop {
            sleep(TIDYING_PERIOD).await;
            report(plait_webhooks::forget_old(&platform.db).await);
        }
    };
    let dispatching = async {
        let (mut tasks, mut busy, mut timer) = (JoinSet::new(), HashMap::new(), interval(PERIOD));
        loop {
            tokio::select! {
                () = woken.notified() => {}
                _ = timer.tick() => {}
                Some(ended) = tasks.join_next_with_id() => {
                    let task = ended.map_or_else(|panic| panic.id(), |(task, ())| task);
                    busy.retain(|_, its_task| *its_task != task);
                }
            }
            for webhook in report(plait_webhooks::endpoints_with_work(&platform.db).await).unwrap_or_default() {
                if busy.len() < ENDPOINTS_AT_ONCE && !busy.contains_key(&webhook) {
                    let (platform, egress) = (platform.clone(), egress.clone());
                    let delivering = async move {
                        if report(plait_webhooks::deliver_due(&platform, &egress, webhook).await).is_none() {
                            sleep(PERIOD).await;
                        }
                    };
                    busy.insert(webhook, tasks.spawn(delivering).id());
                }
            }
        }
    };
    tokio::join!(listening, tidying, dispatching);
}
