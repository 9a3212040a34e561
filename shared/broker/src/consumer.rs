//! Receives a queue's messages across lost connections.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::{
    FutureExt, StreamExt,
    stream::{self, BoxStream, SelectAll},
};
use lapin::{
    Acker, Channel, Connection,
    options::{BasicAckOptions, BasicConsumeOptions, BasicQosOptions},
    types::FieldTable,
};
use plait_domain::SiteId;
use plait_telemetry::{metrics, spans};
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};
use tracing::Span;

use crate::{Address, PATIENCE, Queue, RECONNECT_PAUSE};

/// Yields `None` when its shard's consumer ends, as it does when the queue is deleted.
type Shard = BoxStream<'static, Option<lapin::Result<lapin::message::Delivery>>>;

pub struct Consumer {
    address: Arc<Address>,
    queue: Queue,
    connection: Option<Connection>,
    listening: Option<(Channel, SelectAll<Shard>)>,
}

pub struct Delivery {
    pub site: SiteId,
    pub span: Span,
    acker: Acker,
}

impl Consumer {
    pub(crate) fn new(address: Arc<Address>, queue: Queue) -> Self {
        Self { address, queue, connection: None, listening: None }
    }

    /// Waits for a message, however long the broker is away.
    pub async fn next(&mut self) -> Delivery {
        let mut reported = false;
        loop {
            match self.receive().await {
                Ok(delivery) => return delivery,
                Err(error) => {
                    if self.listening.is_some() || !reported {
                        tracing::warn!("cannot consume {}; reconnecting: {error:#}", self.queue.label());
                    }
                    reported = true;
                    (self.listening, self.connection) = (None, None);
                    sleep(RECONNECT_PAUSE).await;
                }
            }
        }
    }

    /// Spawns `handle` for each message, while fewer than `at_once` are running.
    pub async fn handle_each<F>(mut self, at_once: usize, handle: impl Fn(Delivery) -> F) -> Result<()>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let places = Arc::new(Semaphore::new(at_once));
        loop {
            let delivery = self.next().await;
            match places.clone().try_acquire_owned() {
                Ok(place) => drop(tokio::spawn(handle(delivery).map(|()| drop(place)))),
                Err(_) => {
                    // The message goes back, for a node that has room.
                    self.pause().await;
                    drop(places.acquire().await?);
                }
            }
        }
    }

    /// Gives unacknowledged messages back to other consumers, and takes none until `next` is called.
    async fn pause(&mut self) {
        if let Some((channel, _)) = &self.listening
            && !matches!(timeout(PATIENCE, channel.close(200, "paused".into())).await, Ok(Ok(())))
        {
            self.connection = None;
        }
        self.listening = None;
    }

    async fn receive(&mut self) -> Result<Delivery> {
        let (_, shards) = match self.listening {
            Some(ref mut listening) => listening,
            None => {
                let listening = timeout(3 * PATIENCE, self.listen()).await??;
                self.listening.insert(listening)
            }
        };
        let message = shards.next().await.flatten().context("the broker ended the consumer")??;
        let headers = message.properties.headers().as_ref();
        let parent = headers.and_then(|headers| headers.inner().get("traceparent")?.as_long_string());
        metrics::message_consumed(self.queue.label());
        Ok(Delivery {
            site: String::from_utf8_lossy(&message.data).into_owned().into(),
            span: spans::process(self.queue.label(), parent.map(ToString::to_string).as_deref()),
            acker: message.acker,
        })
    }

    async fn listen(&mut self) -> Result<(Channel, SelectAll<Shard>)> {
        let channel = match &self.connection {
            Some(connection) => connection.create_channel().await?,
            None => {
                let (connection, channel) = self.address.connect(&[self.queue]).await?;
                self.connection = Some(connection);
                channel
            }
        };
        let settings = self.queue.settings();
        channel.basic_qos(settings.prefetch, BasicQosOptions::default()).await?;
        let mut shards = SelectAll::new();
        for shard in 0..settings.shards {
            let name = self.queue.name(&self.address.namespace, shard);
            let options = BasicConsumeOptions::default();
            let messages = channel.basic_consume(name, "".into(), options, FieldTable::default()).await?;
            shards.push(messages.map(Some).chain(stream::iter([None])).boxed());
        }
        Ok((channel, shards))
    }
}

impl Delivery {
    /// A failed acknowledgement means a repeated delivery, which every consumer tolerates.
    pub async fn ack(&self) {
        let _ = timeout(PATIENCE, self.acker.ack(BasicAckOptions::default())).await;
    }
}
