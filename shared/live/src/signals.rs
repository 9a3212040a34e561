//! Shortcuts to workers, edges and sweeps. A lease renewal or a timer would tell them the same a little later.

use futures_util::StreamExt;
use plait_domain::{SiteId, TurnId};
use redis::Cmd;
use tokio::time::{sleep, timeout};

use crate::{Live, PATIENCE, RECONNECT_PAUSE};

/// The scripts publish a site here when credits that it waits for may have been freed.
pub(crate) const WAKES: &str = "wakes";
const STOPS: &str = "stops";
const ROUTES: &str = "routes";

impl Live {
    pub fn announce_stop(&self, turn: TurnId) {
        self.post(Cmd::publish(self.server.key(STOPS), turn.to_string()));
    }

    /// Never returns.
    pub async fn follow_stops(&self, on_stop: impl Fn(TurnId)) {
        self.follow(STOPS, |turn| on_stop(turn.into())).await;
    }

    /// Never returns.
    pub async fn follow_wakes(&self, on_wake: impl Fn(SiteId)) {
        self.follow(WAKES, |site| on_wake(site.into())).await;
    }

    /// Tells the edges that what they know of a site is out of date. It waits for Redis, so that the news is ahead of
    /// the caller's next request.
    pub async fn announce_route(&self, site: SiteId) {
        let _ = self.server.run::<()>(redis::pipe().publish(self.server.key(ROUTES), site.to_string())).await;
    }

    /// The same, ahead of the events of a transaction.
    pub fn post_route(&self, site: SiteId) {
        self.post(Cmd::publish(self.server.key(ROUTES), site.to_string()));
    }

    /// Never returns.
    pub async fn follow_routes(&self, on_change: impl Fn(SiteId)) {
        self.follow(ROUTES, |site| on_change(site.into())).await;
    }

    async fn follow(&self, channel: &str, on_message: impl Fn(String)) {
        loop {
            let subscribing = async {
                let mut subscription = self.server.client.get_async_pubsub().await?;
                subscription.subscribe(self.server.key(channel)).await.map(|()| subscription)
            };
            if let Ok(Ok(mut subscription)) = timeout(PATIENCE, subscribing).await {
                let mut messages = subscription.on_message();
                while let Some(message) = messages.next().await {
                    on_message(message.get_payload().unwrap_or_default());
                }
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }
}
