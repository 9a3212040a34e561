//! Follows a site's event stream across dropped connections.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::{StreamExt, stream::BoxStream};
use plait_domain::SiteId;
use plait_protocol::{Event, LiveEvent};
use reqwest::Method;
use sse_stream::{Sse, SseByteStream};
use tokio::time::sleep;

use crate::{Client, Refused};

const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
const RECONNECT_FOR: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "one is alive at a time")]
pub enum Received {
    Durable(i64, Event),
    Live(LiveEvent),
}

pub struct Events {
    client: Client,
    site: SiteId,
    cursor: i64,
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
}

impl Client {
    /// Events after `cursor`; zero replays all that are kept.
    pub async fn events(&self, site: SiteId, cursor: i64) -> Result<Events> {
        let request = self.request(Method::GET, &format!("sites/{site}/events")).header("last-event-id", cursor);
        let stream = SseByteStream::new(self.send(request).await?.bytes_stream()).boxed();
        Ok(Events { client: self.clone(), site, cursor, stream })
    }
}

impl Events {
    /// Skips kinds of event that this version does not know. Loses nothing when cancelled.
    pub async fn next(&mut self) -> Result<Received> {
        loop {
            let Some(Ok(Sse { id, data, .. })) = self.stream.next().await else {
                self.reconnect().await?;
                continue;
            };
            let data = data.unwrap_or_default();
            if let Some(id) = id {
                self.cursor = id.parse().context("an event's id is not a number")?;
                if let Ok(event) = serde_json::from_str(&data) {
                    return Ok(Received::Durable(self.cursor, event));
                }
            } else if let Ok(event) = serde_json::from_str(&data) {
                if let LiveEvent::StreamReset { last_event_id } = event {
                    self.cursor = last_event_id;
                }
                return Ok(Received::Live(event));
            }
        }
    }

    async fn reconnect(&mut self) -> Result<()> {
        let started = Instant::now();
        loop {
            sleep(RECONNECT_PAUSE).await;
            match self.client.events(self.site, self.cursor).await {
                Ok(events) => break *self = events,
                Err(error) if error.downcast_ref().is_some_and(|Refused(problem)| problem.status < 500) => {
                    return Err(error);
                }
                Err(error) if started.elapsed() > RECONNECT_FOR => return Err(error),
                Err(_) => {}
            }
        }
        Ok(())
    }
}
