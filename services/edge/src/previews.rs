//! Passes a preview's visitor on to the node that runs it.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use axum::{
    body::{Body, HttpBody},
    http::{HeaderValue, StatusCode, header, request::Parts},
};
use hyper_util::{
    client::legacy::connect::HttpConnector,
    rt::{TokioExecutor, TokioTimer},
};
use plait_domain::SiteId;
use plait_previews::{CLAIM_HEADER, Place, passes::Holder};
use plait_protocol::Refusal;
use plait_serving::{Request, Response, notice};
use tokio::time::{Instant, sleep, timeout_at};

use crate::{Edge, gate};

/// For a node to take the preview, or to take it over.
const PATIENCE: Duration = Duration::from_secs(15);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
const RECHECK_PERIOD: Duration = Duration::from_secs(2);

pub(crate) type Client = hyper_util::client::legacy::Client<HttpConnector, Body>;

pub(crate) fn client() -> Client {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(Duration::from_secs(2)));
    let mut client = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    client.pool_timer(TokioTimer::new()).pool_idle_timeout(Duration::from_secs(30)).build(connector)
}

pub(crate) async fn answer(edge: &Arc<Edge>, site: SiteId, request: Request) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    if let Some(entered) = gate::enter(&edge.platform, site, &head).await? {
        return Ok(entered);
    }
    let holder = gate::holder(&edge.platform, site, &mut head.headers);
    let mut response = match holder {
        Some(holder) if edge.admits(site, holder).await? => match holder {
            _ if gate::is_from_another_page(&head.headers) => {
                notice(StatusCode::FORBIDDEN, "Only the preview's own pages can ask for this", "")
            }
            Holder::Link(_) if !head.method.is_safe() => notice(StatusCode::FORBIDDEN, "This link is read-only", ""),
            _ => pass_on(edge, site, holder, head, body).await?,
        },
        _ => notice(
            StatusCode::UNAUTHORIZED,
            "This preview is private",
            "Open it from the editor, or ask for a new link.",
        ),
    };
    let headers = response.headers_mut();
    headers.remove(header::X_FRAME_OPTIONS);
    headers.insert(header::CONTENT_SECURITY_POLICY, edge.framing.clone());
    headers.insert("x-robots-tag", HeaderValue::from_static("noindex"));
    headers.append(header::CACHE_CONTROL, HeaderValue::from_static("private"));
    Ok(response)
}

async fn pass_on(edge: &Arc<Edge>, site: SiteId, holder: Holder, mut head: Parts, body: Body) -> Result<Response> {
    let can_repeat = head.method.is_safe() && body.is_end_stream();
    let (mut body, deadline) = (Some(body), Instant::now() + PATIENCE);
    while let Ok(place) = timeout_at(deadline, edge.place_of(site)).await {
        let place = match place {
            Err(error) if error.is::<Refusal>() => {
                return Ok(notice(StatusCode::SERVICE_UNAVAILABLE, "The preview cannot start", &error.to_string()));
            }
            place => place?,
        };
        head.headers.insert(CLAIM_HEADER, place.claim.parse()?);
        let request = Request::from_parts(head.clone(), body.take().unwrap_or_default());
        let until = until_barred_or_moved(edge.clone(), site, holder, place.clone());
        match plait_serving::forward(&edge.client, &place.address, request, until).await {
            Ok(response) if response.status() != StatusCode::MISDIRECTED_REQUEST => return Ok(response),
            _ => edge.places.forget(&site).await,
        }
        if !can_repeat || Instant::now() > deadline || !edge.admits(site, holder).await? {
            break;
        }
        sleep(RETRY_PAUSE).await;
    }
    Ok(notice(StatusCode::SERVICE_UNAVAILABLE, "The preview is starting", "This page will show it."))
}

/// A socket outlives the check that let it in, and a node that has frozen never closes one.
async fn until_barred_or_moved(edge: Arc<Edge>, site: SiteId, holder: Holder, place: Arc<Place>) {
    loop {
        sleep(RECHECK_PERIOD).await;
        let now = tokio::time::timeout(PATIENCE, edge.place_of(site)).await;
        let has_moved = now.map_or(true, |now| now.is_ok_and(|now| now.claim != place.claim));
        if has_moved || edge.admits(site, holder).await.is_ok_and(|admits| !admits) {
            return;
        }
    }
}

impl Edge {
    async fn admits(&self, site: SiteId, holder: Holder) -> Result<bool> {
        let asking = async { Ok((Some(site), holder.may_see(&self.platform.db, site).await?)) };
        Ok(*self.admitted.get(&(site, holder), asking).await?)
    }

    async fn place_of(&self, site: SiteId) -> Result<Arc<Place>> {
        let locating =
            async { Ok((Some(site), Box::pin(plait_previews::locate(&self.platform.db, &self.hub, site)).await?)) };
        self.places.get(&site, locating).await
    }
}
