//! A site's event stream, as server-sent events.

mod pass;
mod text_order;

use std::{convert::Infallible, time::Duration};

use axum::{
    body::Body,
    extract::{Path, Query, State},
    http::{HeaderMap, Uri, header},
    response::IntoResponse,
};
use plait_domain::{ChatKey, SiteId};
use plait_live::Logged;
use plait_protocol::{LiveEvent, Refusal};
use plait_sites::{Feed, News};
use serde::Deserialize;
use tokio::time::timeout;

use self::{pass::Pass, text_order::TextOrder};
use crate::{Api, problem::Failure, visit::Visit};

/// Proxies close a connection that stays silent, and only a write finds a client that has vanished.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    /// For a browser's `EventSource`, which cannot set `Last-Event-ID` on its first request.
    after: Option<u64>,
    /// The chat that the caller has open.
    chat_id: Option<ChatKey>,
}

pub(crate) async fn stream(
    State(api): State<Api>,
    Path(site): Path<SiteId>,
    visit: Visit,
    uri: Uri,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let options = Query::<Options>::try_from_uri(&uri);
    let chat = options.as_ref().ok().and_then(|options| options.chat_id.clone());
    let mut pass = Pass::issue(&api, visit.credential()?.clone(), site, chat).await?;
    let after = options.map_err(|error| Refusal::InvalidInput(error.body_text()))?.after;
    let cursor = headers.get("last-event-id").map(|value| {
        let cursor = value.to_str().ok().and_then(|text| text.parse::<i64>().ok()).filter(|cursor| *cursor >= 0);
        cursor.ok_or(Refusal::InvalidInput("Last-Event-ID should be an event's id, or 0.".to_owned()))
    });

    let mut feed = Feed::listen(&api.db, &api.hub, site).await;
    match cursor.transpose()?.or(after.and_then(|after| after.try_into().ok())) {
        Some(cursor) => feed.resume_after(cursor),
        None => feed.start_after(api.db.site(site).await?.last_event),
    }
    let mut unjoined = plait_turns::jobs::running_claims(&api.db, site).await?;
    let mut texts = TextOrder::new(api.platform.live.clone());

    let frames = async_stream::stream! {
        yield ": connected\n\n".to_owned();
        loop {
            // Text in progress comes after the replay, since it is newer than every step in it.
            if feed.is_current() && pass.reads_chats {
                for (turn, epoch) in std::mem::take(&mut unjoined) {
                    if let Some(delta) = texts.text_so_far(turn, epoch).await {
                        yield live(&delta);
                    }
                }
            }
            let news = tokio::select! {
                news = timeout(KEEP_ALIVE, feed.next()) => news.ok(),
                presence = pass.next_change() => Some(presence.map_or(News::CaughtUp, News::Live)),
            };
            if let Some(News::Event(event)) = &news {
                pass.notice(&event.json);
            }
            // Boxed, so that an idle stream does not carry the room for a query.
            if pass.is_in_doubt() {
                let before = pass.permissions.clone();
                if !Box::pin(pass.renew()).await {
                    break;
                }
                if pass.permissions != before {
                    yield live(&LiveEvent::AccessUpdated { permissions: pass.permissions.clone() });
                }
            }
            match news {
                Some(News::Event(Logged { number, json })) if pass.may_see(&json) => yield format!("id: {number}\ndata: {json}\n\n"),
                Some(News::Reset(last_event_id)) => yield live(&LiveEvent::StreamReset { last_event_id }),
                Some(News::Text(piece)) if pass.reads_chats => {
                    if let Some(delta) = texts.next(&piece).await {
                        yield live(&delta);
                    }
                }
                Some(News::Live(json)) if pass.reads_chats => yield format!("data: {json}\n\n"),
                // An id alone moves a browser's cursor past what it may not see, and keeps its connection alive.
                Some(News::Event(Logged { number, .. })) => yield format!("id: {number}\n\n"),
                Some(_) => {}
                None => yield ":\n\n".to_owned(),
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
