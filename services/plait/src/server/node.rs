//! Starts a set of roles in this process.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use futures_util::FutureExt;
use plait_accounts::Vault;
use plait_agent::Agent;
use plait_domain::Addresses;
use plait_model::Connections;
use plait_packages::Packages;
use plait_repo::{Blobs, ObjectCache};
use plait_sandbox::{Limits, Sandbox};
use plait_sites::Platform;
use plait_workshop::{Confined, Workshop};
use tokio::{net::TcpListener, task::JoinSet};

use super::{
    cache_folder::CacheFolder,
    listeners::Listeners,
    settings::{NodeSettings, Services},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Role {
    Api,
    Worker,
    Merger,
    Preview,
    Publisher,
    Edge,
}

/// Dropping it stops the roles.
pub struct Node {
    pub platform: Platform,
    pub url: Option<String>,
    roles: JoinSet<Result<()>>,
    _cache: CacheFolder,
}

impl Node {
    pub async fn start(
        wanted: &[Role],
        listeners: Listeners,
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
        let public_url = settings.api.public_url.as_deref();
        let addresses = Arc::new(settings.sites.addresses(public_url, listeners.edge_port));
        let platform = Platform { db, broker, live, cache: objects, catalogue: catalogue.clone(), vault, addresses };
        let runs = |roles: &[Role]| wanted.iter().any(|role| roles.contains(role));
        let confined =
            if runs(&[Role::Worker, Role::Preview, Role::Publisher]) { confined(&cache, settings).await } else { None };
        let workshop = Arc::new(Workshop::new(cache.path.join("workshop"), confined));

        let mut roles = JoinSet::new();
        if wanted.contains(&Role::Worker) {
            catalogue.check_keys()?;
            let agent = Agent { connections: Connections::new()?, catalogue, workshop: workshop.clone() };
            roles.spawn(plait_worker::run(platform.clone(), agent, settings.worker_turns.get()));
        }
        if wanted.contains(&Role::Merger) {
            roles.spawn(plait_merger::run(platform.clone()).map(Ok));
        }
        if wanted.contains(&Role::Publisher) {
            let (egress, settings) =
                (settings.sites.egress()?, settings.sites.for_publisher(cache.path.join("releases")));
            roles.spawn(plait_publisher::run(platform.clone(), workshop.clone(), egress, settings));
        }
        if let Some(listener) = listeners.preview {
            let settings = settings.sites.for_preview(&platform.db, listener.local_addr()?).await?;
            roles.spawn(plait_preview::run(platform.clone(), workshop, settings, listener));
        }
        if let Some(listener) = listeners.edge {
            roles.spawn(plait_edge::run(platform.clone(), settings.sites.for_edge(public_url), listener));
        }
        if runs(&[Role::Worker, Role::Merger]) {
            roles.spawn(plait_landing::sweep::run(platform.clone()).map(Ok));
        }
        if runs(&[Role::Preview, Role::Edge]) {
            roles.spawn(plait_previews::sweep(platform.clone()).map(Ok));
        }
        if let Some(address) = settings.metrics_listen {
            roles.spawn(plait_api::serve_metrics(TcpListener::bind(address).await.context("PLAIT_METRICS_LISTEN")?));
        }
        let mut url = None;
        if let Some(listener) = listeners.api {
            let mut address = listener.local_addr()?;
            if address.ip().is_unspecified() {
                address.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            let settings = settings.api.resolve(format!("http://{address}"))?;
            if settings.is_url_public {
                println!("The API is listening on {address}");
            }
            url = Some(settings.url.clone());
            let Addresses { is_secure, domain, .. } = &*platform.addresses;
            let pages = plait_editor::routes(&format!("http{}://*.{domain}:*", if *is_secure { "s" } else { "" }));
            roles.spawn(plait_api::run(platform.clone(), settings, pages, listener));
        }
        Ok(Self { platform, url, roles, _cache: cache })
    }

    /// No role ends by itself, so one that does takes the process with it, for its supervisor to restart.
    pub async fn until_failure(&mut self) -> Result<()> {
        self.roles.join_next().await.context("no role is running")???;
        bail!("a role stopped")
    }
}

async fn confined(cache: &CacheFolder, settings: &NodeSettings) -> Option<Confined> {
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
    Some(Confined { packages: Packages::new(sandbox.clone(), cache.path.join("packages"), for_packages), sandbox })
}
