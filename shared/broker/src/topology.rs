//! The queues, as `broker-config/topology.json` describes them.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, bail};
use lapin::{
    Channel,
    options::QueueDeclareOptions,
    types::{AMQPValue, FieldTable, ShortString},
};
use plait_domain::SiteId;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Queue {
    Turns,
    Merges,
    /// Merge requests whose lock file a worker must work out.
    Locks,
    Previews,
    Publishes,
    Webhooks,
}

#[derive(Deserialize)]
pub(crate) struct Settings {
    pub shards: u32,
    pub prefetch: u16,
    arguments: Map<String, Value>,
}

static TOPOLOGY: LazyLock<HashMap<String, Settings>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../broker-config/topology.json")).expect("the topology is valid")
});

impl Queue {
    pub(crate) const ALL: [Queue; 6] =
        [Self::Turns, Self::Merges, Self::Locks, Self::Previews, Self::Publishes, Self::Webhooks];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Turns => "turns",
            Self::Merges => "merges",
            Self::Locks => "locks",
            Self::Previews => "previews",
            Self::Publishes => "publishes",
            Self::Webhooks => "webhooks",
        }
    }

    pub(crate) fn settings(self) -> &'static Settings {
        &TOPOLOGY[self.label()]
    }

    /// How many messages one consumer can hold without answering.
    pub fn prefetch(self) -> u16 {
        self.settings().prefetch
    }

    /// The low bits of an id are random.
    pub fn shard_of(self, site: SiteId) -> u32 {
        site.as_u128() as u32 % self.settings().shards
    }

    pub(crate) fn name(self, namespace: &str, shard: u32) -> ShortString {
        format!("{namespace}.{}.{shard}", self.label()).into()
    }

    pub(crate) async fn declare(self, channel: &Channel, namespace: &str) -> Result<()> {
        let mut arguments = FieldTable::default();
        for (name, value) in &self.settings().arguments {
            let value = match (value, value.as_i64()) {
                (_, Some(number)) => AMQPValue::LongLongInt(number),
                (Value::Bool(flag), _) => AMQPValue::Boolean(*flag),
                (Value::String(text), _) => AMQPValue::LongString(text.as_str().into()),
                _ => bail!("the queue argument {name} is not an integer, a boolean or text"),
            };
            arguments.insert(name.as_str().into(), value);
        }
        for shard in 0..self.settings().shards {
            let options = QueueDeclareOptions { durable: true, ..Default::default() };
            channel.queue_declare(self.name(namespace, shard), options, arguments.clone()).await?;
        }
        Ok(())
    }
}
