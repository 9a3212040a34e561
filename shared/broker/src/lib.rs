//! Hands out work through RabbitMQ. Postgres holds the work itself, so a lost message only delays it.

mod consumer;
mod publisher;
mod topology;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow};
pub use consumer::{Consumer, Delivery};
use lapin::{Channel, Connection, ConnectionProperties, options::QueueDeclareOptions, types::FieldTable, uri::AMQPUri};
use plait_domain::SiteId;
use publisher::Publisher;
use tokio::time::timeout;
pub use topology::Queue;

/// How long the broker may take to answer; under a memory or disk alarm it never does.
const PATIENCE: Duration = Duration::from_secs(10);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);
const HEARTBEAT_SECONDS: u16 = 5;

/// Says that a site has work of one kind waiting in Postgres.
#[derive(Clone, Debug)]
pub struct Work {
    pub queue: Queue,
    pub site: SiteId,
    pub trace_parent: Option<String>,
}

#[derive(Clone)]
pub struct Broker {
    address: Arc<Address>,
    publisher: Publisher,
}

struct Address {
    uri: AMQPUri,
    namespace: String,
}

impl Broker {
    /// Connects in the background, and again whenever the connection is lost.
    pub fn new(url: &str, namespace: &str) -> Result<Self> {
        let mut uri: AMQPUri = url.parse().map_err(|_| anyhow!("not an amqp:// or amqps:// URL"))?;
        uri.query.heartbeat.get_or_insert(HEARTBEAT_SECONDS);
        let address = Arc::new(Address { uri, namespace: namespace.to_owned() });
        Ok(Self { publisher: Publisher::start(address.clone()), address })
    }

    /// Never waits. A message that cannot be sent is dropped, and the sweep sends it again.
    pub fn send(&self, work: Work) {
        self.publisher.send(work);
    }

    pub fn is_connected(&self) -> bool {
        self.publisher.channel().is_some()
    }

    /// Whether the shard that serves `site` holds messages that no consumer has taken.
    pub async fn has_backlog(&self, queue: Queue, site: SiteId) -> Result<bool> {
        let channel = self.publisher.channel().context("RabbitMQ is not connected")?;
        let name = queue.name(&self.address.namespace, queue.shard_of(site));
        let options = QueueDeclareOptions { passive: true, ..Default::default() };
        let state = timeout(PATIENCE, channel.queue_declare(name, options, FieldTable::default())).await??;
        Ok(state.message_count() > 0)
    }

    /// For work that a sweep found waiting. With no consumer that has room, more messages would only pile up.
    pub async fn resend(&self, queue: Queue, sites: Vec<SiteId>) -> Result<()> {
        if let Some(site) = sites.first()
            && !self.has_backlog(queue, *site).await?
        {
            sites.into_iter().for_each(|site| self.send(Work { queue, site, trace_parent: None }));
        }
        Ok(())
    }

    /// A consumer of every shard of `queue`, on a connection that a blocked publisher cannot stall.
    pub fn consumer(&self, queue: Queue) -> Consumer {
        Consumer::new(self.address.clone(), queue)
    }
}

impl Address {
    /// Connects and declares `queues`, which a wiped broker has lost.
    async fn connect(&self, queues: &[Queue]) -> Result<(Connection, Channel)> {
        let connection = Connection::connect_uri(self.uri.clone(), ConnectionProperties::default()).await?;
        let channel = connection.create_channel().await?;
        for queue in queues {
            queue.declare(&channel, &self.namespace).await?;
        }
        Ok((connection, channel))
    }
}
