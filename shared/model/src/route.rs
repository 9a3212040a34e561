//! One turn's way to a response: its model, with retries, and then the models that it falls back to.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use plait_domain::{Credits, Usage};
use plait_telemetry::{metrics, spans};
use reqwest::{Method, header::CONTENT_TYPE};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{
    Catalogue, Connections, End, Failure, Listener, Message, Part, Request, Response, Settings,
    conversation::BYTES_PER_TOKEN,
    stream::{self, Streamed},
};

const ATTEMPTS: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// With another model to turn to, one more attempt is made, if it comes this soon.
const WORTH_WAITING: Duration = Duration::from_secs(2);

pub struct Route {
    connections: Connections,
    /// Each model, with the workspace's own key for it.
    legs: Vec<(Arc<Settings>, Option<String>)>,
    /// A turn stays with the model that it fell back to, so that each step does not wait for the outage again.
    current: AtomicUsize,
}

impl Route {
    /// A turn that the workspace's own key pays for never falls back to a model that costs credits.
    pub fn new(
        connections: Connections,
        catalogue: &Catalogue,
        first: &Arc<Settings>,
        own_key: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let leg =
            |model: &Arc<Settings>| (model.clone(), model.endpoint.account().and_then(|account| own_key(&account)));
        let mut legs = vec![leg(first)];
        let is_self_paid = legs[0].1.is_some();
        let is_usable = |(model, key): &(Arc<Settings>, Option<String>)| {
            model.calls_tools && (key.is_some() || !is_self_paid && !model.needs_own_key)
        };
        legs.extend(catalogue.fallbacks_of(first).into_iter().map(leg).filter(is_usable));
        Self { connections, legs, current: AtomicUsize::new(0) }
    }

    /// The same models for other requests, which fall back by themselves.
    pub fn anew(&self) -> Self {
        Self { connections: self.connections.clone(), legs: self.legs.clone(), current: AtomicUsize::new(0) }
    }

    /// The model that gets the next request.
    pub fn model(&self) -> &Settings {
        &self.legs[self.current.load(Relaxed)].0
    }

    pub fn is_self_paid(&self) -> bool {
        self.legs[0].1.is_some()
    }

    /// Retries what may pass. When `stop` fires, returns at once with the text so far.
    pub async fn respond(
        &self,
        request: &Request<'_>,
        stop: &CancellationToken,
        listener: &mut dyn Listener,
    ) -> Result<Response, Failure> {
        loop {
            let place = self.current.load(Relaxed);
            let ((model, own_key), has_fallback) = (&self.legs[place], place + 1 < self.legs.len());
            let key = own_key.as_deref().or(model.endpoint.api_key.as_deref());
            let (span, started) = (spans::model_call(model.provider.name(), &model.name), Instant::now());
            let asking =
                Call { connections: &self.connections, model, key, has_fallback }.respond(request, stop, listener);
            let result = asking.instrument(span.clone()).await;

            let usage = result.as_ref().map(|response| response.usage).unwrap_or_default();
            spans::record_tokens(&span, usage.prompt_tokens(), usage.output_tokens);
            metrics::model_call(
                model.provider.name(),
                result.is_ok(),
                started.elapsed(),
                usage.prompt_tokens(),
                usage.output_tokens,
            );
            match result {
                Ok(mut response) => {
                    make_call_ids_unique(&mut response, request.messages);
                    response.usage.credits = if own_key.is_some() { Credits::ZERO } else { model.price.of(&usage) };
                    return Ok(response);
                }
                Err(failure) if has_fallback && failure.is_outage() => self.current.store(place + 1, Relaxed),
                Err(failure) => return Err(failure.without_secret(key).explained_for(request)),
            }
        }
    }
}

struct Call<'a> {
    connections: &'a Connections,
    model: &'a Settings,
    key: Option<&'a str>,
    has_fallback: bool,
}

impl Call<'_> {
    async fn respond(
        self,
        request: &Request<'_>,
        stop: &CancellationToken,
        listener: &mut dyn Listener,
    ) -> Result<Response, Failure> {
        let Self { connections, model, key, has_fallback } = self;
        let body = bytes::Bytes::from(model.provider.encode(model, request));
        let mut stall_timeout = model.stall_timeout;
        let mut attempt = 0;
        loop {
            attempt += 1;
            listener.restart();
            let mut decoder = model.provider.decoder();
            let post = connections.request(Method::POST, model.provider, model.url(), key);
            let post = post.header(CONTENT_TYPE, "application/json").body(body.clone());
            let failure =
                match stop.run_until_cancelled(stream::exchange(post, stall_timeout, &mut *decoder, listener)).await {
                    Some(Ok(())) => return Ok(conclude(model, request, decoder.finish())),
                    Some(Err(failure)) => failure,
                    None => return Ok(conclude(model, request, decoder.finish().stopped())),
                };
            let has_stalled = matches!(failure, Failure::Stalled(_));
            let is_worth = |pause: &Duration| match has_fallback {
                true => attempt == 1 && *pause <= WORTH_WAITING && !has_stalled,
                false => attempt < ATTEMPTS,
            };
            let backoff = (FIRST_BACKOFF * (1 << (attempt - 1))).mul_f64(0.75 + fastrand::f64() / 4.0);
            let Some(pause) = failure.retry_after(backoff).filter(is_worth) else { return Err(failure) };
            // A model that thinks in silence looks like a stall, so each retry is more patient.
            if has_stalled {
                stall_timeout *= 2;
            }
            if stop.run_until_cancelled(sleep(pause)).await.is_none() {
                return Ok(Response {
                    model: model.id.clone(),
                    parts: Vec::new(),
                    usage: Usage::default(),
                    end: End::Stopped,
                });
            }
        }
    }
}

/// Fills in the token counts that the stream ended without.
fn conclude(model: &Settings, request: &Request, streamed: Streamed) -> Response {
    let Streamed { parts, mut usage, end, has_input_usage, has_output_usage, output_bytes } = streamed;
    if !has_input_usage {
        usage.input_tokens = request.estimated_tokens() as i64;
    }
    if !has_output_usage {
        usage.output_tokens = usage.output_tokens.max(output_bytes.div_ceil(BYTES_PER_TOKEN) as i64);
    }
    usage.estimated = !(has_input_usage && has_output_usage);
    Response { model: model.id.clone(), parts, usage, end }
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
