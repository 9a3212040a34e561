//! What operators poll.

use anyhow::Result;
use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{Api, problem::Failure};

pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/healthz", get(async || "ok\n")).route("/metrics", get(metrics))
}

/// For a process that has no API role.
pub async fn serve_metrics(listener: TcpListener) -> Result<()> {
    Ok(axum::serve(listener, routes()).await?)
}

async fn metrics() -> Result<impl IntoResponse, Failure> {
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], plait_telemetry::scrape()?))
}

/// Only Postgres decides: without the others a node still accepts messages and streams events.
pub(crate) async fn ready(State(api): State<Api>) -> impl IntoResponse {
    let (postgres, redis) = tokio::join!(api.db.query("SELECT", &[]), api.platform.live.incarnation());
    let status = if postgres.is_ok() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let rabbitmq = api.platform.broker.is_connected();
    (status, Json(json!({"postgres": postgres.is_ok(), "rabbitmq": rabbitmq, "redis": redis.is_ok()})))
}
