//! The edge role: answers for every site's host name, with its release or its preview. Any node can take any request.

mod bodies;
mod fresh;
mod gate;
mod previews;
mod releases;

use std::sync::Arc;

use anyhow::Result;
use axum::{
    http::{HeaderValue, StatusCode, header},
    response::IntoResponse,
};
use plait_domain::{SiteHost, SiteId};
use plait_live::Hub;
use plait_previews::{Place, passes::Holder};
use plait_publishing::Route;
use plait_serving::{Request, Response, notice};
use plait_sites::Platform;
use tokio::net::TcpListener;

use crate::{
    bodies::Bodies,
    fresh::{Changes, Fresh},
};

pub struct Settings {
    /// The pages that may frame a preview, as a content security policy lists them.
    pub editor_origins: String,
    pub cache_bytes: u64,
}

struct Edge {
    platform: Platform,
    hub: Hub,
    framing: HeaderValue,
    routes: Fresh<str, Option<Route>>,
    places: Fresh<SiteId, Place>,
    admitted: Fresh<(SiteId, Holder), bool>,
    bodies: Arc<Bodies>,
    client: previews::Client,
}

/// Runs until it is dropped.
pub async fn run(platform: Platform, settings: Settings, listener: TcpListener) -> Result<()> {
    let changes = Arc::new(Changes::default());
    let edge = Arc::new(Edge {
        hub: platform.live.start_hub(),
        framing: format!("frame-ancestors 'self' {}", settings.editor_origins).parse()?,
        routes: Fresh::new(&changes),
        places: Fresh::new(&changes),
        admitted: Fresh::new(&changes),
        bodies: Arc::new(Bodies::new(platform.cache.blobs.clone(), settings.cache_bytes)),
        client: previews::client(),
        platform: platform.clone(),
    });
    let hub = edge.hub.clone();
    tokio::select! {
        () = platform.live.follow_routes(|site| changes.note(site)) => Ok(()),
        () = plait_sites::announce_last_events(platform.db.clone(), hub) => Ok(()),
        () = plait_serving::serve(listener, move |request| answer(edge.clone(), request)) => Ok(()),
    }
}

async fn answer(edge: Arc<Edge>, request: Request) -> Response {
    route(&edge, request).await.unwrap_or_else(|error| {
        tracing::debug!("a visitor was turned away: {error:#}");
        notice(StatusCode::SERVICE_UNAVAILABLE, "This site is away for a moment", "This page will try again.")
    })
}

async fn route(edge: &Arc<Edge>, request: Request) -> Result<Response> {
    let host = request.uri().host().or_else(|| request.headers().get(header::HOST)?.to_str().ok()?.split(':').next());
    let host = host.filter(|host| host.len() < 256).unwrap_or_default().trim_end_matches('.').to_ascii_lowercase();
    let loading = async {
        let route = Box::pin(plait_publishing::route(&edge.platform, &host)).await?;
        Ok((route.as_ref().map(|route| route.site), route))
    };
    match (&*edge.routes.get_or_last(&host, loading).await?, edge.platform.addresses.classify(&host)) {
        (Some(route), SiteHost::Preview { .. }) => Box::pin(previews::answer(edge, route.site, request)).await,
        (Some(route), _) if !route.releases.is_empty() => {
            releases::answer(&edge.bodies, route, &request.into_parts().0).await
        }
        (None, SiteHost::Other) if request.uri().path() == "/healthz" => Ok("ok".into_response()),
        _ => Ok(notice(StatusCode::NOT_FOUND, "No site is published here", "")),
    }
}
