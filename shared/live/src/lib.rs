//! What Plait keeps in Redis. All of it can be rebuilt from Postgres, or is only a shortcut to it.

mod access;
mod holds;
mod hub;
mod outbox;
mod presence;
mod signals;
mod slots;
mod text;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
pub use holds::Growth;
pub use hub::{Hub, Logged, Notice};
use parking_lot::Mutex;
use plait_domain::SiteId;
pub use presence::Seat;
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, IntoConnectionInfo, Pipeline, aio::MultiplexedConnection,
    io::tcp::TcpSettings,
};
pub use slots::{Holder, Reservation, Reserved, SiteSlots};
pub use text::TextPiece;
use tokio::sync::mpsc;

/// A reservation is made inside a site's transaction, so Redis gets little time to answer.
const PATIENCE: Duration = Duration::from_millis(500);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Live {
    server: Arc<Server>,
    outbox: mpsc::Sender<redis::Cmd>,
}

struct Server {
    client: Client,
    namespace: String,
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl Live {
    /// Connects on first use, and again after any failure.
    pub fn new(url: &str, namespace: &str) -> Result<Self> {
        let address = url.into_connection_info().context("not a redis:// or rediss:// URL")?;
        let client = Client::open(address.set_tcp_settings(TcpSettings::default().set_nodelay(true)))?;
        let server = Arc::new(Server { client, namespace: namespace.to_owned(), connection: Mutex::default() });
        Ok(Self { outbox: outbox::start(server.clone()), server })
    }

    /// Changes whenever Redis has lost its contents, by a restart or a flush.
    pub async fn incarnation(&self) -> Result<String> {
        let key = self.server.key("incarnation");
        let mut read = redis::pipe();
        read.set_nx(&key, SiteId::generate().to_string()).ignore().get(&key).cmd("INFO").arg("server");
        let (marker, info): (String, redis::InfoDict) = self.server.run(&read).await?;
        Ok(marker + &info.get::<String>("run_id").unwrap_or_default())
    }
}

impl Server {
    fn key(&self, name: impl std::fmt::Display) -> String {
        format!("{}:{name}", self.namespace)
    }

    fn site_channel(&self, site: SiteId) -> String {
        self.key(format_args!("site:{site}"))
    }

    async fn run<T: FromRedisValue>(&self, commands: &Pipeline) -> Result<T> {
        let open = self.connection.lock().clone();
        if let Some(mut connection) = open {
            match commands.query_async(&mut connection).await {
                Ok(answer) => return Ok(answer),
                Err(error) => {
                    *self.connection.lock() = None;
                    // A restart leaves a dead connection behind; only that is worth trying again at once.
                    if !error.is_connection_dropped() {
                        return Err(error).context("asking Redis");
                    }
                }
            }
        }
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(PATIENCE)).set_response_timeout(Some(PATIENCE));
        let connecting = self.client.get_multiplexed_async_connection_with_config(&config);
        let mut connection = connecting.await.context("connecting to Redis")?;
        *self.connection.lock() = Some(connection.clone());
        commands.query_async(&mut connection).await.context("asking Redis")
    }
}
