//! Starts a set of roles in this process.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use futures_util::FutureExt;
use plait_accounts::Vault;
use plait_agent::{Agent, Workshop};
use plait_model::Connections;
use plait_packages::Packages;
use plait_repo::{Blobs, ObjectCache};
use plait_sandbox::{Limits, Sandbox};
use plait_sites::Platform;
use tokio::{net::TcpListener, task::JoinSet};

use super::{
    cache_folder::CacheFolder,
    settings::{NodeSettings, Services},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Role {
    Api,
    Worker,
    Merger,
}

/// Dropping it stops the roles.
pub struct Node {
    pub platform: Platform,
    pub url: Option<String>,
    roles: JoinSet<Result<()>>,
    _cache: CacheFolder,
}

impl Node {
    /// The API runs if there is a `listener`.
    pub async fn start(
        wanted: &[Role],
        listener: Option<TcpListener>,
        services: &Services,
        settings: &NodeSettings,
    ) -> Result<Self> {
        let cache = CacheFolder::create(settings.cache_dir.as_deref())?;
        let blobs = Blobs::open(&services.blob_url).context("PLAIT_BLOB_URL")?;
        let (db, broker, live) = services.connect(settings.database_connections.get()).await?;
        let vault =
            services.secret_key.as_deref().map(Vault::new).transpose().context("PLAIT_SECRET_KEY")?.unwrap_or_default();
        let (catalogue, objects) =
            (Arc::new(settings.catalogue()?), ObjectCache::new(blobs, cache.path.join("objects")));
        let platform = Platform { db, broker, live, cache: objects, catalogue: catalogue.clone(), vault };

        let mut roles = JoinSet::new();
        if wanted.contains(&Role::Worker) {
            catalogue.check_keys()?;
            let agent =
                Agent { connections: Connections::new()?, catalogue, workshop: workshop(&cache, settings).await };
            roles.spawn(plait_worker::run(platform.clone(), agent, settings.worker_turns.get()));
        }
        if wanted.contains(&Role::Merger) {
            roles.spawn(plait_merger::run(platform.clone()).map(Ok));
        }
        if wanted.iter().any(|role| *role != Role::Api) {
            roles.spawn(plait_landing::sweep::run(platform.clone()).map(Ok));
        }
        if let Some(address) = settings.metrics_listen {
            roles.spawn(plait_api::serve_metrics(TcpListener::bind(address).await.context("PLAIT_METRICS_LISTEN")?));
        }
        let mut url = None;
        if let Some(listener) = listener {
            let mut address = listener.local_addr()?;
            if address.ip().is_unspecified() {
                address.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            let settings = settings.api.resolve(format!("http://{address}"))?;
            if settings.is_url_public {
                println!("The API is listening on {address}");
            }
            url = Some(settings.url.clone());
            roles.spawn(plait_api::run(platform.clone(), settings, plait_editor::routes(), listener));
        }
        Ok(Self { platform, url, roles, _cache: cache })
    }

    /// No role ends by itself, so one that does takes the process with it, for its supervisor to restart.
    pub async fn until_failure(&mut self) -> Result<()> {
        self.roles.join_next().await.context("no role is running")???;
        bail!("a role stopped")
    }
}

async fn workshop(cache: &CacheFolder, settings: &NodeSettings) -> Option<Arc<Workshop>> {
    let for_packages = plait_packages::Settings {
        registry: settings.npm_registry.clone().filter(|url| !url.is_empty()),
        time_limit: Duration::from_secs(settings.package_seconds.get()),
        cache_bytes: u64::from(settings.package_cache_mb) << 20,
    };
    let settings = plait_sandbox::Settings {
        cache_bytes: u64::from(settings.checkout_cache_mb) << 20,
        commands_at_once: settings.worker_commands.get(),
        limits: Limits::default(),
    };
    let started = Sandbox::start(&cache.path.join("checkouts"), settings).await;
    let warn =
        |error: &anyhow::Error| tracing::warn!("the sandbox does not work, so agents cannot run commands: {error:#}");
    let sandbox = Arc::new(started.inspect_err(warn).ok()?);
    Some(Arc::new(Workshop {
        packages: Packages::new(sandbox.clone(), cache.path.join("packages"), for_packages),
        sandbox,
    }))
}
