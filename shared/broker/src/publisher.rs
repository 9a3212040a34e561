//! The task that owns the publishing connection.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, stream::FuturesUnordered};
use lapin::{
    BasicProperties, Channel, Confirmation, PublisherConfirm,
    options::{BasicPublishOptions, ConfirmSelectOptions},
    types::{AMQPValue, FieldTable},
};
use plait_telemetry::{metrics, spans};
use tokio::{
    sync::{mpsc, watch},
    time::{interval, sleep, timeout},
};
use tracing::Instrument;

use crate::{Address, PATIENCE, Queue, RECONNECT_PAUSE, Work};

const BUFFERED_MESSAGES: usize = 10_000;
const UNCONFIRMED_MESSAGES: usize = 1_000;
const PERSISTENT: u8 = 2;

#[derive(Clone)]
pub(crate) struct Publisher {
    outbox: mpsc::Sender<Work>,
    channel: watch::Receiver<Option<Channel>>,
}

impl Publisher {
    pub fn start(address: Arc<Address>) -> Self {
        let (outbox, mut inbox) = mpsc::channel(BUFFERED_MESSAGES);
        let (current, channel) = watch::channel(None);
        tokio::spawn(async move {
            let mut reported = false;
            while let Err(error) = publish_until_broken(&address, &mut inbox, &current).await {
                if current.send_replace(None).is_some() || !reported {
                    tracing::warn!("cannot publish to RabbitMQ; reconnecting: {error:#}");
                }
                reported = true;
                sleep(RECONNECT_PAUSE).await;
            }
        });
        Self { outbox, channel }
    }

    pub fn send(&self, work: Work) {
        if self.outbox.try_send(work).is_err() {
            tracing::debug!("the publishing buffer is full");
        }
    }

    pub fn channel(&self) -> Option<Channel> {
        self.channel.borrow().clone()
    }
}

async fn publish_until_broken(
    address: &Address,
    inbox: &mut mpsc::Receiver<Work>,
    current: &watch::Sender<Option<Channel>>,
) -> Result<()> {
    let (_connection, channel) = timeout(3 * PATIENCE, address.connect(&Queue::ALL)).await??;
    timeout(PATIENCE, channel.confirm_select(ConfirmSelectOptions::default())).await??;
    current.send_replace(Some(channel.clone()));
    let mut unconfirmed = FuturesUnordered::new();
    let mut health_check = interval(RECONNECT_PAUSE);
    loop {
        tokio::select! {
            work = inbox.recv(), if unconfirmed.len() < UNCONFIRMED_MESSAGES => {
                let Some(work) = work else { return Ok(()) };
                let span = spans::send(work.queue.label(), work.trace_parent.as_deref());
                let sending = timeout(PATIENCE, publish(&channel, address, work));
                let confirm = sending.instrument(span.clone()).await??;
                unconfirmed.push(timeout(PATIENCE, confirm).instrument(span));
            }
            Some(confirmation) = unconfirmed.next() => {
                // A returned message is confirmed too; it means that its queue is gone.
                let confirmation = confirmation.context("no confirmation came")??;
                ensure!(matches!(confirmation, Confirmation::Ack(None)), "a message was refused");
            }
            _ = health_check.tick() => ensure!(channel.status().connected(), "the channel closed"),
        }
    }
}

async fn publish(channel: &Channel, address: &Address, work: Work) -> lapin::Result<PublisherConfirm> {
    let mut properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
    if let Some(parent) = spans::trace_parent() {
        let mut headers = FieldTable::default();
        headers.insert("traceparent".into(), AMQPValue::LongString(parent.into()));
        properties = properties.with_headers(headers);
    }
    metrics::message_sent(work.queue.label());
    let queue = work.queue.name(&address.namespace, work.queue.shard_of(work.site));
    let options = BasicPublishOptions { mandatory: true, ..Default::default() };
    channel.basic_publish("".into(), queue, options, work.site.to_string().as_bytes(), properties).await
}
