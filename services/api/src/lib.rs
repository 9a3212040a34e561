//! The API role. It keeps no state, so any node can answer any request.

mod archives;
mod attachments;
mod body;
mod cookies;
mod events;
mod health;
mod online;
mod openapi;
mod operations;
mod problem;
mod rate_limit;
mod registry;
mod sign_in;
mod usage;
mod visit;

use std::{net::SocketAddr, num::NonZeroU32, sync::Arc, time::Duration};

use anyhow::Result;
use axum::{
    Router,
    routing::{any, get, post},
    serve::ListenerExt,
};
pub use health::serve_metrics;
use plait_accounts::Provider;
use plait_live::Hub;
use plait_protocol::Refusal;
use plait_sites::{Platform, Templates};
use tokio::{net::TcpListener, time::sleep};

use crate::{problem::Failure, rate_limit::RateLimits, registry::Registry};

/// A client that vanishes without closing its connection is dropped this long after the next write to it.
const UNACKNOWLEDGED_MILLISECONDS: u32 = 20_000;
const TIDYING_PERIOD: Duration = Duration::from_secs(600);

pub struct Settings {
    /// Where links lead, with no slash at the end.
    pub url: String,
    /// The operator named `url`, so browsers may use no other address.
    pub is_url_public: bool,
    pub billing_url: Option<String>,
    pub templates: Templates,
    pub sign_up_is_open: bool,
    pub provider: Option<Provider>,
    /// For each token or session, on each node.
    pub requests_per_second: NonZeroU32,
    /// How many proxies of the operator's stand in front, each adding to `X-Forwarded-For`.
    pub proxies: usize,
    /// Asked for the proof of a domain, in place of the machine's own.
    pub dns_server: Option<SocketAddr>,
}

struct Node {
    platform: Platform,
    db: plait_db::Db,
    hub: Hub,
    registry: Registry,
    rate_limits: RateLimits,
    settings: Settings,
}

type Api = Arc<Node>;

/// Runs until it is dropped. `pages` answers whatever lies outside `/api`.
pub async fn run(platform: Platform, settings: Settings, pages: Router, listener: TcpListener) -> Result<()> {
    let (db, hub) = (platform.db.clone(), platform.live.start_hub());
    let (registry, rate_limits) = (operations::registry(), RateLimits::new(settings.requests_per_second));
    let node = Arc::new(Node { platform, db: db.clone(), hub: hub.clone(), registry, rate_limits, settings });
    let routes = Router::new()
        .route("/api/v1/openapi.json", get(openapi::document))
        .route("/api/v1/{operation}", post(registry::call))
        .route(sign_in::CALLBACK, get(sign_in::callback))
        .route("/api/v1/sites/import", post(archives::import))
        .route("/api/v1/sites/{site}/export", get(archives::export))
        .route("/api/v1/sites/{site}/screenshot", get(online::screenshot))
        .route(&format!("{}/{{secret}}", plait_publishing::deploy_hooks::PATH), post(online::deploy_hook))
        .route("/api/v1/sites/{site}/events", get(events::stream))
        .route("/api/v1/sites/{site}/attachments/{attachment}", get(attachments::download))
        .route("/api/v1/workspaces/{workspace}/usage.csv", get(usage::download))
        .route("/readyz", get(health::ready))
        .merge(health::routes())
        .nest_service("/api", any(async || Failure::from(Refusal::NotFound("address"))))
        .fallback_service(pages)
        .method_not_allowed_fallback(async || Failure::from(Refusal::WrongMethod))
        .with_state(node.clone());
    let listener = listener.tap_io(|connection| {
        let _ = connection.set_nodelay(true);
        let _ = rustix::net::sockopt::set_tcp_user_timeout(connection, UNACKNOWLEDGED_MILLISECONDS);
    });
    let tidying = async {
        loop {
            sleep(TIDYING_PERIOD).await;
            let _ = plait_accounts::forget_expired(&node.db).await;
        }
    };
    tokio::select! {
        served = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()) => Ok(served?),
        () = plait_sites::announce_last_events(db, hub) => Ok(()),
        () = node.rate_limits.keep_small() => Ok(()),
        () = tidying => Ok(()),
    }
}
