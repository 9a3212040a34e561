//! Tells workers at once that a turn was stopped. Their next lease renewal would tell them too.

use futures_util::StreamExt;
use plait_domain::TurnId;
use redis::Cmd;
use tokio::time::{sleep, timeout};

use crate::{Live, PATIENCE, RECONNECT_PAUSE};

impl Live {
    pub fn announce_stop(&self, turn: TurnId) {
        self.post(Cmd::publish(self.server.key("stops"), turn.to_string()));
    }

    /// Calls `on_stop` for each announcement; never returns.
    pub async fn follow_stops(&self, on_stop: impl Fn(TurnId)) {
        loop {
            let subscribing = async {
                let mut subscription = self.server.client.get_async_pubsub().await?;
                subscription.subscribe(self.server.key("stops")).await.map(|()| subscription)
            };
            if let Ok(Ok(mut subscription)) = timeout(PATIENCE, subscribing).await {
                let mut announcements = subscription.on_message();
                while let Some(announcement) = announcements.next().await {
                    on_stop(announcement.get_payload::<String>().unwrap_or_default().into());
                }
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }
}
