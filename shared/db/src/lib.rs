//! Postgres: the pool, migrations, and the transaction in which a site changes.

mod online;
mod site;
mod transaction;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use deadpool_postgres::{Hook, HookError, Manager, Pool, PoolError, Runtime};
pub use online::Online;
use plait_broker::Broker;
use plait_live::Live;
use rustls_platform_verifier::ConfigVerifierExt;
pub use site::{PackList, Site, SiteTx};
pub use tokio_postgres::{
    Row,
    types::{Json, ToSql},
};
use tokio_postgres_rustls::MakeRustlsConnect;
pub use transaction::Tx;

mod embedded {
    refinery::embed_migrations!("../../migrations");
}

pub type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

pub type Query<'a> = (&'static str, Params<'a>);

/// Owned parameters for [`Tx::write`].
#[macro_export]
macro_rules! params {
    ($($value:expr),* $(,)?) => {
        vec![$(Box::new($value) as Box<dyn $crate::ToSql + Send + Sync>),*]
    };
}

/// A frozen process must not keep a lock. Every query has an index to use, and the queue tables are
/// nearly empty whenever they are analysed, so plans are made once and never scan a table.
const SESSION_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '4s';
    SET statement_timeout = '30s';
    SET default_transaction_isolation = 'read committed';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET jit = off";
const MIGRATION_LOCK: i64 = 0x70_6c_61_69_74;
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Db {
    pool: Pool,
    config: Arc<tokio_postgres::Config>,
    broker: Broker,
    live: Live,
}

impl Db {
    /// `broker` and `live` are told of each site's changes after they commit.
    pub fn new(url: &str, connections: usize, broker: Broker, live: Live) -> Result<Self> {
        let mut config: tokio_postgres::Config = url.parse().context("not a postgres:// URL")?;
        config.keepalives_idle(PATIENCE).keepalives_interval(PATIENCE).tcp_user_timeout(3 * PATIENCE);
        Ok(Self { pool: pool(&config, connections)?, config: config.into(), broker, live })
    }

    /// The same database through one connection that no other work can hold up.
    pub fn with_own_connection(&self) -> Result<Self> {
        Ok(Self { pool: pool(&self.config, 1)?, ..self.clone() })
    }

    /// Brings the schema up to date. Any number of processes may do so at once.
    pub async fn migrate(&self) -> Result<()> {
        let pooled = self.pool.get().await.context("connecting to Postgres")?;
        // Closing the connection is what releases the lock.
        let mut client = deadpool_postgres::Object::take(pooled);
        client.batch_execute(&format!("RESET ALL; SELECT pg_advisory_lock({MIGRATION_LOCK})")).await?;
        let mut migrations = embedded::migrations::runner();
        migrations.set_migration_table_name("migrations").run_async(&mut *client).await.context("migrating")?;
        Ok(())
    }

    pub async fn query(&self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        let client = self.pool.get().await?;
        Ok(client.query(&client.prepare_cached(sql).await?, params).await?)
    }

    pub async fn query_opt(&self, sql: &'static str, params: Params<'_>) -> Result<Option<Row>> {
        Ok(self.query(sql, params).await?.pop())
    }

    pub fn live(&self) -> &Live {
        &self.live
    }

    pub async fn begin(&self) -> Result<Tx> {
        Ok(Tx::new(self.pool.get().await?))
    }
}

fn pool(config: &tokio_postgres::Config, connections: usize) -> Result<Pool> {
    let tls = MakeRustlsConnect::new(rustls::ClientConfig::with_platform_verifier()?);
    let configure = Hook::async_fn(|client, _| {
        Box::pin(async { client.batch_execute(SESSION_SETTINGS).await.map_err(HookError::Backend) })
    });
    Ok(Pool::builder(Manager::new(config.clone(), tls))
        .max_size(connections)
        .queue_mode(deadpool_postgres::QueueMode::Lifo)
        .runtime(Runtime::Tokio1)
        .create_timeout(Some(PATIENCE))
        .wait_timeout(Some(6 * PATIENCE))
        .post_create(configure)
        .build()?)
}

pub fn is_unique_violation(error: &anyhow::Error) -> bool {
    error.downcast_ref().and_then(tokio_postgres::Error::code)
        == Some(&tokio_postgres::error::SqlState::UNIQUE_VIOLATION)
}

/// Whether `error` means that Postgres is away or overloaded, rather than that a statement was wrong.
pub fn is_outage(error: &anyhow::Error) -> bool {
    // Connection failures, lack of resources, shutdowns and time-outs.
    const CLASSES: [&str; 4] = ["08", "53", "57", "25P03"];
    error.chain().any(|cause| {
        let Some(error) = cause.downcast_ref::<tokio_postgres::Error>() else {
            return cause.is::<PoolError>();
        };
        match error.code() {
            Some(state) => CLASSES.iter().any(|class| state.code().starts_with(class)),
            None => error.is_closed() || std::error::Error::source(error).is_some_and(|e| e.is::<std::io::Error>()),
        }
    })
}

/// For timers. An outage would otherwise be logged by every one of them, every second.
pub fn report<T>(result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| match is_outage(error) {
            true => tracing::debug!("a timer is waiting for Postgres: {error:#}"),
            false => tracing::warn!("a timer failed, and will run again: {error:#}"),
        })
        .ok()
}
