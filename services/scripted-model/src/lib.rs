//! A model server that follows a script. It speaks both providers' protocols, and refuses what they would.

mod anthropic;
mod conversation;
pub mod demo;
mod openai;
mod reply;
#[cfg(test)]
mod tests;

use std::{convert::Infallible, io, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use bytes::Bytes;
pub use conversation::{Conversation, Entry, Protocol};
pub use reply::{Gate, Reply, TOKENS};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::reply::Frame;

/// Decides the reply to a request that the provider would have accepted.
pub type Script = Arc<dyn Fn(&Conversation) -> Reply + Send + Sync>;

/// Anthropic's base URL is the listener's address; OpenAI's is that with `/v1`, or with `/scripted/v1` to be recognisable.
pub async fn serve(listener: TcpListener, script: Script) -> io::Result<()> {
    let handler = |protocol| post(move |State(script), headers, body| respond(protocol, script, headers, body));
    let routes = Router::new()
        .route("/v1/messages", handler(Protocol::Anthropic))
        .route("/v1/chat/completions", handler(Protocol::OpenAi))
        .route("/scripted/v1/chat/completions", handler(Protocol::OpenAi))
        .layer(DefaultBodyLimit::max(32 << 20))
        .with_state(script);
    axum::serve(listener.tap_io(|connection| drop(connection.set_nodelay(true))), routes).await
}

async fn respond(protocol: Protocol, script: Script, headers: HeaderMap, body: Bytes) -> Response {
    let conversation = serde_json::from_slice(&body).map_err(|error| error.to_string()).and_then(|body| {
        if protocol == Protocol::Anthropic && !headers.contains_key("anthropic-version") {
            return Err("the anthropic-version header is required".to_owned());
        }
        Conversation::read(protocol, body)
    });
    let conversation = match conversation {
        Ok(conversation) => {
            let key = headers.get("x-api-key").or(headers.get(header::AUTHORIZATION)).and_then(|key| key.to_str().ok());
            Conversation {
                bytes: body,
                key: key.map(|key| key.trim_start_matches("Bearer ").to_owned()),
                ..conversation
            }
        }
        Err(problem) => return refusal(StatusCode::BAD_REQUEST, &problem),
    };
    let reply = script(&conversation);
    if let Some((status, message)) = &reply.error {
        let mut response = refusal(StatusCode::from_u16(*status).unwrap_or(StatusCode::IM_A_TEAPOT), message);
        response.headers_mut().insert("retry-after-ms", 10.into());
        return response;
    }

    let frames = reply.frames(&conversation);
    let events = async_stream::stream! {
        let mut unsent = Vec::new();
        for frame in frames {
            if let Frame::Data(text) = &frame {
                unsent.extend(text.as_bytes());
                continue;
            }
            yield Ok::<_, Infallible>(std::mem::take(&mut unsent));
            frame.wait().await;
        }
        // Sent a few bytes at a time, a response is also cut inside its characters.
        for piece in unsent.chunks(reply.piece_bytes.unwrap_or(usize::MAX)) {
            yield Ok(piece.to_vec());
        }
    };
    ([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(events)).into_response()
}

/// One body that reads as an error in both protocols.
fn refusal(status: StatusCode, message: &str) -> Response {
    let kind = if status == StatusCode::BAD_REQUEST { "invalid_request_error" } else { "api_error" };
    (status, Json::<Value>(json!({"type": "error", "error": {"type": kind, "message": message}}))).into_response()
}
