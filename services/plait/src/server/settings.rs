//! The settings of a process that runs roles.

use std::{
    net::{IpAddr, SocketAddr},
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use plait_broker::Broker;
use plait_db::Db;
use plait_live::Live;
use plait_model::{Catalogue, Sources};

use super::{api_settings::ApiSettings, site_settings::SiteSettings};

/// Ends the address of the scripted model that `plait up` runs when it is given no other.
pub const SCRIPTED_PATH: &str = "/scripted/v1";
/// Offered beside that one, so that a first run can go on to a real model by adding a key in the editor.
const OWN_KEY_MODELS: &str = include_str!("own-key-models.json");
const DEFAULT_PORT: u16 = 7700;

#[derive(Args)]
#[command(next_help_heading = "Services")]
pub struct Services {
    #[arg(long, env = "PLAIT_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: String,
    #[arg(long, env = "PLAIT_AMQP_URL", hide_env_values = true, value_name = "URL")]
    pub amqp_url: String,
    #[arg(long, env = "PLAIT_REDIS_URL", hide_env_values = true, value_name = "URL")]
    pub redis_url: String,
    /// file:///folder or s3://bucket/prefix
    #[arg(long, env = "PLAIT_BLOB_URL", hide_env_values = true, value_name = "URL")]
    pub blob_url: String,
    /// Encrypts stored secrets; the same for every role
    #[arg(long, env = "PLAIT_SECRET_KEY", hide_env_values = true, value_name = "KEY")]
    pub secret_key: Option<String>,
    /// Starts every queue's and Redis key's name, so that installations can share those servers
    #[arg(long, env = "PLAIT_NAMESPACE", default_value = "plait", value_name = "NAME")]
    pub namespace: String,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct NodeSettings {
    /// The port of the API, or else of the edge or the previews; 0 picks a free one [default: 7700]
    #[arg(long)]
    pub port: Option<u16>,
    /// The address to listen on, as IP, or as IP:PORT for the API
    #[arg(long, env = "PLAIT_LISTEN", default_value = "127.0.0.1", value_parser = address, value_name = "ADDRESS")]
    pub listen: SocketAddr,
    /// Serve /metrics and /healthz here too, for a process with no API
    #[arg(long, env = "PLAIT_METRICS_LISTEN", value_name = "IP:PORT")]
    pub metrics_listen: Option<SocketAddr>,
    /// anthropic/NAME, or openai/NAME for any Chat Completions server
    #[arg(long, env = "PLAIT_MODEL", value_name = "MODEL")]
    pub model: Option<String>,
    /// The provider's address, as its own SDK takes it
    #[arg(long, env = "PLAIT_MODEL_BASE_URL", hide_env_values = true, value_name = "URL")]
    pub model_base_url: Option<String>,
    /// A JSON file that lists models, with their prices, context sizes and fallbacks
    #[arg(long, env = "PLAIT_MODELS", value_name = "FILE")]
    pub models: Option<PathBuf>,
    /// Retry a response that sends nothing for this long
    #[arg(long, env = "PLAIT_MODEL_STALL_SECONDS", default_value = "60", value_name = "N")]
    model_stall_seconds: NonZeroU64,
    /// The longest response to ask an Anthropic model for
    #[arg(long, env = "PLAIT_MODEL_MAX_TOKENS", default_value = "32000", value_name = "N")]
    model_max_tokens: u32,
    /// Turns that one worker runs at once
    #[arg(long, env = "PLAIT_WORKER_TURNS", default_value = "256", value_name = "N")]
    pub worker_turns: NonZeroUsize,
    /// Shell commands that one worker runs at once
    #[arg(long, env = "PLAIT_WORKER_COMMANDS", default_value = "8", value_name = "N")]
    pub worker_commands: NonZeroUsize,
    #[arg(long, env = "PLAIT_DATABASE_CONNECTIONS", default_value = "16", value_name = "N")]
    pub database_connections: NonZeroUsize,
    /// Holds only what can be fetched again [default: ~/.cache/plait, or /var/cache/plait for root]
    #[arg(long, env = "PLAIT_CACHE_DIR", value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Disk for checkouts that no command is using
    #[arg(long, env = "PLAIT_CHECKOUT_CACHE_MB", default_value = "4096", value_name = "N")]
    pub checkout_cache_mb: u32,
    /// The registry for sites' packages [default: the one that this machine's npm uses]
    #[arg(long, env = "PLAIT_NPM_REGISTRY", value_name = "URL")]
    pub npm_registry: Option<String>,
    /// How long one install or resolution may take
    #[arg(long, env = "PLAIT_PACKAGE_SECONDS", default_value = "180", value_name = "N")]
    pub package_seconds: NonZeroU64,
    /// Disk for installed packages and their downloads
    #[arg(long, env = "PLAIT_PACKAGE_CACHE_MB", default_value = "8192", value_name = "N")]
    pub package_cache_mb: u32,
    #[command(flatten)]
    pub api: ApiSettings,
    #[command(flatten)]
    pub sites: SiteSettings,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let without_port = |_| text.parse::<IpAddr>().map(|ip| SocketAddr::new(ip, DEFAULT_PORT));
    text.parse().or_else(without_port).map_err(|_| "expected an IP address, with or without a port")
}

impl Services {
    /// Migrates the database. RabbitMQ and Redis may be away; they are waited for in the background.
    pub async fn connect(&self, connections: usize) -> Result<(Db, Broker, Live)> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let is_name = (1..=64).contains(&self.namespace.len()) && self.namespace.chars().all(is_plain);
        ensure!(is_name, "PLAIT_NAMESPACE should be 1 to 64 letters, digits, hyphens and underscores");
        let broker = Broker::new(&self.amqp_url, &self.namespace).context("PLAIT_AMQP_URL")?;
        let live = Live::new(&self.redis_url, &self.namespace).context("PLAIT_REDIS_URL")?;
        let db =
            Db::new(&self.database_url, connections, broker.clone(), live.clone()).context("PLAIT_DATABASE_URL")?;
        db.migrate().await.context("PLAIT_DATABASE_URL")?;
        Ok((db, broker, live))
    }
}

impl NodeSettings {
    pub fn model_name(&self) -> Option<&str> {
        self.model.as_deref().filter(|name| !name.is_empty())
    }

    pub fn catalogue(&self) -> Result<Catalogue> {
        let read = |path| std::fs::read_to_string(path).with_context(|| format!("PLAIT_MODELS: {path:?}"));
        let json = self.models.as_ref().map(read).transpose()?;
        let is_scripted = self.model_base_url.as_ref().is_some_and(|url| url.ends_with(SCRIPTED_PATH));
        let sources = Sources {
            default_model: self.model_name(),
            base_url: self.model_base_url.as_deref().filter(|url| !url.is_empty()),
            json: json.as_deref().or(is_scripted.then_some(OWN_KEY_MODELS)),
            stall_timeout: Duration::from_secs(self.model_stall_seconds.get()),
            max_output_tokens: self.model_max_tokens,
        };
        Catalogue::new(sources).context(if json.is_some() { "PLAIT_MODELS" } else { "PLAIT_MODEL" })
    }
}
