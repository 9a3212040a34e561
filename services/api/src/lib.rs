//! The API role. It keeps no state, so any node can answer any request.

mod archives;
mod events;
mod health;
mod openapi;
mod operations;
mod problem;
mod registry;
mod request;
mod text_order;

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Router,
    routing::{get, post},
    serve::ListenerExt,
};
pub use health::serve_metrics;
use plait_live::Hub;
use plait_protocol::Refusal;
use plait_sites::Platform;
use tokio::net::TcpListener;

use crate::{problem::Failure, registry::Registry};

struct Node {
    platform: Platform,
    db: plait_db::Db,
    hub: Hub,
    registry: Registry,
}

type Api = Arc<Node>;

/// Runs until it is dropped.
pub async fn run(platform: Platform, listener: TcpListener) -> Result<()> {
    let (db, hub) = (platform.db.clone(), platform.live.start_hub());
    let node = Arc::new(Node { platform, db: db.clone(), hub: hub.clone(), registry: operations::registry() });
    let routes = Router::new()
        .route("/api/v1/openapi.json", get(openapi::document))
        .route("/api/v1/{operation}", post(registry::call))
        .route("/api/v1/sites/import", post(archives::import))
        .route("/api/v1/sites/{site}/export", get(archives::export))
        .route("/api/v1/sites/{site}/events", get(events::stream))
        .route("/readyz", get(health::ready))
        .merge(health::routes())
        .fallback(async || Failure::from(Refusal::NotFound("address")))
        .method_not_allowed_fallback(async || Failure::from(Refusal::WrongMethod))
        .with_state(node);
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes) => Ok(served?),
        () = plait_sites::announce_last_events(db, hub) => Ok(()),
    }
}
