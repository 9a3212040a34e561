//! Tells a user's event streams, on every node, to check their access again.

use std::collections::HashMap;

use parking_lot::Mutex;
use plait_domain::UserId;
use tokio::sync::watch;

use crate::{Hub, Live};

pub(crate) const CHANNEL: &str = "access";

/// For each user with a stream on this node, the version of their access that was last read from Postgres.
#[derive(Default)]
pub(crate) struct Watchers(Mutex<HashMap<UserId, watch::Sender<Option<i64>>>>);

impl Live {
    /// Call after the commit. This waits for Redis, so that the news is ahead of any event that follows the answer.
    pub async fn announce_access_change(&self, user: UserId) {
        let mut publish = redis::pipe();
        if let Err(error) = self.server.run::<()>(publish.publish(self.server.key(CHANNEL), user.to_string())).await {
            tracing::debug!("streams will learn of a change of access from Postgres: {error:#}");
        }
    }
}

impl Watchers {
    pub fn alert(&self, user: UserId) {
        self.0.lock().get(&user).inspect(|watchers| watchers.send_modify(|_| {}));
    }
}

impl Hub {
    pub fn watch_access(&self, user: UserId) -> watch::Receiver<Option<i64>> {
        self.0.access.0.lock().entry(user).or_default().subscribe()
    }

    pub fn watched_users(&self) -> Vec<UserId> {
        let mut watchers = self.0.access.0.lock();
        watchers.retain(|_, watchers| watchers.receiver_count() > 0);
        watchers.keys().copied().collect()
    }

    /// Alerts the user's streams if `version` is news.
    pub fn note_access(&self, user: UserId, version: i64) {
        if let Some(watchers) = self.0.access.0.lock().get(&user) {
            watchers.send_if_modified(|known| known.replace(version) != Some(version));
        }
    }
}
