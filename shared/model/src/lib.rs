//! Streams one response from a model, over Anthropic Messages or OpenAI Chat Completions.

mod anthropic;
mod catalogue;
mod conversation;
mod failure;
mod openai;
mod settings;
mod stream;

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

pub use catalogue::Catalogue;
pub use conversation::{End, Message, Part, Replay, Request, Response, ToolCall, ToolResult, ToolSpec};
pub use failure::Failure;
use plait_domain::Usage;
use plait_telemetry::{metrics, spans};
use reqwest::header::CONTENT_TYPE;
pub use settings::{Provider, Settings};
pub use stream::{Decoder, Listener, Unheard};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

const ATTEMPTS: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// For estimates; English and code average about this.
const BYTES_PER_TOKEN: usize = 4;

pub struct Model {
    http: reqwest::Client,
    settings: Settings,
}

impl Model {
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        // A redirect would carry the key to wherever it points.
        let mut http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            .default_headers(settings.headers()?);
        if settings.is_on_this_machine() {
            http = http.no_proxy();
        }
        Ok(Self { http: http.build()?, settings })
    }

    /// Retries what may pass. When `stop` fires, returns at once with the text so far.
    pub async fn respond(
        &self,
        request: &Request<'_>,
        stop: &CancellationToken,
        listener: &mut dyn Listener,
    ) -> Result<Response, Failure> {
        let Settings { provider, name, .. } = &self.settings;
        let span = spans::model_call(provider.name(), name);
        let started = Instant::now();
        let mut result = self.respond_with_retries(request, stop, listener).instrument(span.clone()).await;
        if let Ok(response) = &mut result {
            make_call_ids_unique(response, request.messages);
        }
        let usage = result.as_ref().map(|response| response.usage).unwrap_or_default();
        let input = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
        spans::record_tokens(&span, input, usage.output_tokens);
        metrics::model_call(provider.name(), result.is_ok(), started.elapsed(), input, usage.output_tokens);
        result.map_err(|failure| failure.without_secret(self.settings.api_key.as_deref()))
    }

    async fn respond_with_retries(
        &self,
        request: &Request<'_>,
        stop: &CancellationToken,
        listener: &mut dyn Listener,
    ) -> Result<Response, Failure> {
        let body = bytes::Bytes::from(self.settings.provider.encode(&self.settings, request));
        let mut stall_timeout = self.settings.stall_timeout;
        let mut attempt = 0;
        loop {
            attempt += 1;
            listener.restart();
            let mut decoder = self.settings.provider.decoder();
            let post = self.http.post(self.settings.endpoint()).header(CONTENT_TYPE, "application/json");
            let streaming = stream::exchange(post.body(body.clone()), stall_timeout, &mut *decoder, listener);
            let failure = match stop.run_until_cancelled(streaming).await {
                Some(Ok(())) => return Ok(conclude(&self.settings, decoder.finish(), body.len())),
                Some(Err(failure)) => failure,
                None => return Ok(conclude(&self.settings, decoder.finish().stopped(), body.len())),
            };
            let backoff = (FIRST_BACKOFF * (1 << (attempt - 1))).mul_f64(0.75 + fastrand::f64() / 4.0);
            let Some(pause) = failure.retry_after(backoff).filter(|_| attempt < ATTEMPTS) else {
                return Err(failure);
            };
            // A model that thinks in silence looks like a stall, so each retry is more patient.
            if matches!(failure, Failure::Stalled(_)) {
                stall_timeout *= 2;
            }
            if stop.run_until_cancelled(sleep(pause)).await.is_none() {
                return Ok(Response {
                    model: self.settings.id(),
                    parts: Vec::new(),
                    usage: Usage::default(),
                    end: End::Stopped,
                });
            }
        }
    }
}

/// Fills in the token counts that the stream ended without, and prices them.
fn conclude(settings: &Settings, streamed: stream::Streamed, request_bytes: usize) -> Response {
    let stream::Streamed { parts, mut usage, end, has_input_usage, has_output_usage, output_bytes } = streamed;
    let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as i64;
    if !has_input_usage {
        usage.input_tokens = tokens(request_bytes);
    }
    if !has_output_usage {
        usage.output_tokens = usage.output_tokens.max(tokens(output_bytes));
    }
    usage.estimated = !(has_input_usage && has_output_usage);
    usage.credits = settings.price.of(&usage);
    Response { model: settings.id(), parts, usage, end }
}

/// Some servers give no ids, or the same ones in every response; a result must name exactly one call.
fn make_call_ids_unique(response: &mut Response, history: &[Message]) {
    let earlier = history.iter().flat_map(Message::calls);
    let mut taken: HashSet<&str> = earlier.map(|call| call.id.as_str()).chain([""]).collect();
    for part in &mut response.parts {
        if let Part::ToolCall(call) = part {
            if taken.contains(call.id.as_str()) {
                call.id = format!("call_{}", uuid::Uuid::now_v7().simple());
            }
            taken.insert(&call.id);
        }
    }
}
