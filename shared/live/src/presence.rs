//! Who has which chat open. Each node keeps its own list for a site in Redis, and that list expires with the node.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    mem,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use parking_lot::Mutex;
use plait_domain::SiteId;
use plait_protocol::{
    LiveEvent,
    chats::{PresenceList, Present},
};
use redis::Pipeline;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout_at},
};

use crate::{Hub, Live, Server};

const LIFE_SECONDS: u64 = 8;
const RENEWAL_PERIOD: Duration = Duration::from_secs(2);
/// A crowd that arrives at once is announced once.
const BATCH_PERIOD: Duration = Duration::from_millis(100);
const SITES_PER_BATCH: usize = 200;

#[derive(Default)]
pub(crate) struct Presence {
    rooms: Mutex<HashMap<SiteId, Room>>,
    changed: Mutex<HashSet<SiteId>>,
    has_changes: Notify,
}

struct Room {
    /// With the number of streams that each has on this node.
    here: BTreeMap<Present, usize>,
    /// The JSON of the live event that lists everyone, on any node.
    everyone: watch::Sender<Arc<str>>,
}

/// One stream's place on a site. Its owner is present until it is dropped.
pub struct Seat {
    hub: Hub,
    site: SiteId,
    who: Option<Present>,
    everyone: watch::Receiver<Arc<str>>,
}

impl Hub {
    /// With nobody named, the stream only watches.
    pub fn take_seat(&self, site: SiteId, who: Option<Present>) -> Seat {
        let mut rooms = self.0.presence.rooms.lock();
        let empty = || Room { here: BTreeMap::new(), everyone: watch::Sender::new(event(Vec::new())) };
        let room = rooms.entry(site).or_insert_with(empty);
        let mut everyone = room.everyone.subscribe();
        if *everyone.borrow() != event(Vec::new()) {
            everyone.mark_changed();
        }
        drop(rooms);
        self.0.presence.touch(site);
        let mut seat = Seat { hub: self.clone(), site, who: None, everyone };
        seat.set_owner(who);
        seat
    }
}

impl Seat {
    pub fn set_owner(&mut self, who: Option<Present>) {
        let presence = &self.hub.0.presence;
        if let Some(room) = presence.rooms.lock().get_mut(&self.site).filter(|_| who != self.who) {
            if let Some(left) = mem::replace(&mut self.who, who.clone()) {
                room.here.entry(left).and_modify(|streams| *streams -= 1);
                room.here.retain(|_, streams| *streams > 0);
            }
            who.into_iter().for_each(|came| *room.here.entry(came).or_default() += 1);
            presence.touch(self.site);
        }
    }

    /// The JSON of the next `presence.updated`. Loses nothing when cancelled.
    pub async fn next(&mut self) -> Arc<str> {
        // A room lasts as long as any of its seats.
        let _ = self.everyone.changed().await;
        self.everyone.borrow_and_update().clone()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.set_owner(None);
    }
}

impl Presence {
    pub fn touch(&self, site: SiteId) {
        self.changed.lock().insert(site);
        self.has_changes.notify_one();
    }

    /// Never returns. Renewing every room also finds the nodes that died, and refills a Redis that was wiped.
    pub async fn keep_current(&self, server: &Server) {
        let (node, mut renewal) = (SiteId::generate().to_string(), Instant::now());
        loop {
            let _ = timeout_at(renewal, self.has_changes.notified()).await;
            let mut sites = mem::take(&mut *self.changed.lock());
            if renewal <= Instant::now() {
                renewal = Instant::now() + RENEWAL_PERIOD;
                sites.extend(self.rooms.lock().keys());
            }
            for sites in Vec::from_iter(sites).chunks(SITES_PER_BATCH) {
                if let Err(error) = self.exchange(server, &node, sites).await {
                    tracing::debug!("presence is waiting for Redis: {error:#}");
                    break;
                }
            }
            sleep(BATCH_PERIOD).await;
        }
    }

    async fn exchange(&self, server: &Server, node: &str, sites: &[SiteId]) -> Result<()> {
        let mut exchange = redis::pipe();
        for site in sites {
            let mut rooms = self.rooms.lock();
            let here: Vec<_> = rooms.get(site).iter().flat_map(|room| room.here.keys()).collect();
            let list = if here.is_empty() { String::new() } else { serde_json::to_string(&here)? };
            if rooms.get(site).is_some_and(|room| room.here.is_empty() && room.everyone.receiver_count() == 0) {
                rooms.remove(site);
            }
            add_exchange(&mut exchange, server, *site, node, &list);
        }
        for (site, lists) in sites.iter().zip(server.run::<Vec<Vec<String>>>(&exchange).await?) {
            let now = event(joined(&lists)?);
            if let Some(room) = self.rooms.lock().get(site) {
                room.everyone.send_if_modified(|before| mem::replace(before, now.clone()) != now);
            }
        }
        Ok(())
    }
}

impl Live {
    pub async fn present(&self, site: SiteId) -> Result<Vec<Present>> {
        let mut read = redis::pipe();
        add_exchange(&mut read, &self.server, site, "", "");
        let (lists,): (Vec<String>,) = self.server.run(&read).await?;
        joined(&lists)
    }
}

fn add_exchange(to: &mut Pipeline, server: &Server, site: SiteId, node: &str, list: &str) {
    to.cmd("EVAL").arg(include_str!("presence.lua")).arg(1).arg(server.key(format_args!("presence:{site}")));
    to.arg(node).arg(list).arg(LIFE_SECONDS).arg(server.site_channel(site));
}

fn joined(lists: &[String]) -> Result<Vec<Present>> {
    let mut everyone = BTreeSet::new();
    for list in lists {
        everyone.extend(serde_json::from_str::<Vec<Present>>(list)?);
    }
    Ok(everyone.into_iter().collect())
}

fn event(present: Vec<Present>) -> Arc<str> {
    serde_json::to_string(&LiveEvent::PresenceUpdated(PresenceList { present })).expect("an event serialises").into()
}
