//! Fans a site's news out to this node's readers over one subscription connection.

use std::{collections::HashMap, fmt::Write, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use futures_util::StreamExt;
use parking_lot::Mutex;
use plait_domain::SiteId;
use plait_protocol::LiveEvent;
use redis::{Cmd, Msg, aio::PubSubSink};
use tokio::{
    sync::broadcast,
    time::{sleep, timeout},
};

use crate::{Live, PATIENCE, RECONNECT_PAUSE, Server, TextPiece, access, presence::Presence};

/// A reader that falls further behind than this reads Postgres.
const BUFFERED_NOTICES: usize = 128;
const UPKEEP_PERIOD: Duration = Duration::from_secs(5);

/// A durable event, as the JSON that was stored.
#[derive(Clone, Debug)]
pub struct Logged {
    pub number: i64,
    pub json: Arc<str>,
}

#[derive(Clone, Debug)]
pub enum Notice {
    /// The events of one transaction.
    Events(Arc<[Logged]>),
    Text(Arc<TextPiece>),
    /// The JSON of a live event other than text.
    Live(Arc<str>),
    /// The site's log reaches this number, whatever Redis has delivered.
    LastEvent(i64),
}

#[derive(Clone)]
pub struct Hub(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub access: access::Watchers,
    pub presence: Presence,
    server: Arc<Server>,
    readers: Mutex<HashMap<SiteId, broadcast::Sender<Notice>>>,
    /// Held while a site joins or leaves `readers`, so that Redis sees the same order.
    subscriptions: tokio::sync::Mutex<Option<PubSubSink>>,
}

impl Live {
    /// Call after the commit that logged `events`.
    pub fn publish_events(&self, site: SiteId, first_number: i64, events: &[String]) {
        let mut message = first_number.to_string();
        for json in events {
            let _ = write!(message, "\n{json}");
        }
        self.post(Cmd::publish(self.server.site_channel(site), message));
    }

    pub fn publish_live(&self, site: SiteId, event: &LiveEvent) {
        let json = serde_json::to_string(event).expect("an event serialises");
        self.post(Cmd::publish(self.server.site_channel(site), format!("!{json}")));
    }

    pub fn start_hub(&self) -> Hub {
        let shared = Shared {
            access: Default::default(),
            presence: Presence::default(),
            server: self.server.clone(),
            readers: Mutex::default(),
            subscriptions: None.into(),
        };
        let hub = Hub(Arc::new(shared));
        let (listener, host) = (hub.clone(), hub.clone());
        tokio::spawn(async move { host.0.presence.keep_current(&host.0.server).await });
        tokio::spawn(async move {
            loop {
                if let Err(error) = listener.listen().await {
                    tracing::debug!("no live updates from Redis: {error:#}");
                }
                *listener.0.subscriptions.lock().await = None;
                sleep(RECONNECT_PAUSE).await;
            }
        });
        hub
    }
}

impl Hub {
    /// Receives what is published from now on. While Redis is away, only [`Hub::announce`] arrives.
    pub async fn watch(&self, site: SiteId) -> broadcast::Receiver<Notice> {
        if let Some(sender) = self.0.readers.lock().get(&site) {
            return sender.subscribe();
        }
        let mut subscriptions = self.0.subscriptions.lock().await;
        if let Some(sink) = &mut *subscriptions
            && !matches!(timeout(PATIENCE, sink.subscribe(self.0.server.site_channel(site))).await, Ok(Ok(())))
        {
            *subscriptions = None;
        }
        self.0.readers.lock().entry(site).or_insert_with(|| broadcast::Sender::new(BUFFERED_NOTICES)).subscribe()
    }

    pub fn watched_sites(&self) -> Vec<SiteId> {
        let readers = self.0.readers.lock();
        readers.iter().filter(|(_, sender)| sender.receiver_count() > 0).map(|(site, _)| *site).collect()
    }

    /// Tells this node's readers of `site`.
    pub fn announce(&self, site: SiteId, notice: Notice) {
        if let Some(sender) = self.0.readers.lock().get(&site) {
            let _ = sender.send(notice);
        }
    }

    async fn listen(&self) -> Result<()> {
        let (mut sink, mut messages) = timeout(PATIENCE, self.0.server.client.get_async_pubsub()).await??.split();
        {
            let mut subscriptions = self.0.subscriptions.lock().await;
            let mut channels = vec![self.0.server.key(access::CHANNEL)];
            channels.extend(self.0.readers.lock().keys().map(|site| self.0.server.site_channel(*site)));
            timeout(UPKEEP_PERIOD, sink.subscribe(channels)).await??;
            *subscriptions = Some(sink);
        }
        let relay = async {
            while let Some(message) = messages.next().await {
                self.relay(&message);
            }
        };
        tokio::select! {
            () = relay => Ok(()),
            broken = self.keep_up() => broken,
        }
    }

    fn relay(&self, message: &Msg) {
        let subject = message.get_channel_name().rsplit(':').next().unwrap_or_default();
        match (subject, str::from_utf8(message.get_payload_bytes()).unwrap_or_default()) {
            (access::CHANNEL, user) => self.0.access.alert(user.to_owned().into()),
            (site, "~") => self.0.presence.touch(site.to_owned().into()),
            (site, payload) => {
                decode(payload).into_iter().for_each(|notice| self.announce(site.to_owned().into(), notice))
            }
        }
    }

    /// Leaves channels that nobody reads, and notices a connection that died silently.
    async fn keep_up(&self) -> Result<()> {
        loop {
            sleep(UPKEEP_PERIOD).await;
            let mut subscriptions = self.0.subscriptions.lock().await;
            let sink = subscriptions.as_mut().context("a subscription failed")?;
            let unread: Vec<_> = (self.0.readers.lock().extract_if(|_, sender| sender.receiver_count() == 0))
                .map(|(site, _)| self.0.server.site_channel(site))
                .collect();
            match unread.is_empty() {
                true => timeout(PATIENCE, sink.ping::<()>()).await??,
                false => timeout(PATIENCE, sink.unsubscribe(unread)).await??,
            }
        }
    }
}

fn decode(payload: &str) -> Option<Notice> {
    if let Some(json) = payload.strip_prefix('!') {
        return Some(Notice::Live(json.into()));
    }
    if payload.starts_with('{') {
        return Some(Notice::Text(Arc::new(serde_json::from_str(payload).ok()?)));
    }
    let mut lines = payload.split('\n');
    let first: i64 = lines.next()?.parse().ok()?;
    let events = (first..).zip(lines).map(|(number, json)| Logged { number, json: json.into() });
    Some(Notice::Events(events.collect()))
}
