//! A site's event stream, as server-sent events.

use std::{convert::Infallible, time::Duration};

use axum::{
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, header},
    response::IntoResponse,
};
use plait_domain::{Scope, SiteId};
use plait_live::Logged;
use plait_protocol::{LiveEvent, Refusal};
use plait_sites::{Feed, News};
use tokio::time::timeout;

use crate::{Api, problem::Failure, text_order::TextOrder};

/// Proxies close a connection that stays silent.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(crate) async fn stream(
    State(api): State<Api>,
    Path(site): Path<SiteId>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let caller = api.authorize(&headers, Scope::SitesRead).await?;
    let site = plait_sites::actor(&api.db, &caller, site).await?.site;
    let cursor = headers.get("last-event-id").map(|value| {
        let cursor = value.to_str().ok().and_then(|text| text.parse::<i64>().ok()).filter(|cursor| *cursor >= 0);
        cursor.ok_or(Refusal::InvalidInput("Last-Event-ID should be an event's id, or 0.".to_owned()))
    });
    let cursor = cursor.transpose()?;

    let mut feed = Feed::listen(&api.db, &api.hub, site).await;
    match cursor {
        Some(cursor) => feed.resume_after(cursor),
        None => feed.start_after(api.db.site(site).await?.last_event),
    }
    let mut unjoined = plait_turns::jobs::running_claims(&api.db, site).await?;
    let mut texts = TextOrder::new(api.platform.live.clone());

    let frames = async_stream::stream! {
        yield ": connected\n\n".to_owned();
        loop {
            // Text in progress comes after the replay, since it is newer than every step in it.
            if feed.is_current() {
                for (turn, epoch) in std::mem::take(&mut unjoined) {
                    if let Some(delta) = texts.text_so_far(turn, epoch).await {
                        yield live(&LiveEvent::TextDelta(delta));
                    }
                }
            }
            match timeout(KEEP_ALIVE, feed.next()).await {
                Ok(News::Event(Logged { number, json })) => yield format!("id: {number}\ndata: {json}\n\n"),
                Ok(News::Reset(last_event_id)) => yield live(&LiveEvent::StreamReset { last_event_id }),
                Ok(News::Text(piece)) => {
                    if let Some(delta) = texts.next(&piece).await {
                        yield live(&LiveEvent::TextDelta(delta));
                    }
                }
                Ok(News::Live(json)) => yield format!("data: {json}\n\n"),
                Ok(News::CaughtUp) => {}
                Err(_) => yield ":\n\n".to_owned(),
            }
        }
    };
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-store"),
        (header::HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    Ok((headers, Body::from_stream(futures_util::StreamExt::map(frames, Ok::<_, Infallible>))))
}

fn live(event: &LiveEvent) -> String {
    format!("data: {}\n\n", serde_json::to_string(event).expect("an event serialises"))
}
