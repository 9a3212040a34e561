//! One HTTP exchange: sends a request and feeds the answer's events to a provider's decoder.

use std::{pin::pin, time::Duration};

use futures_util::{StreamExt, stream};
use plait_domain::Usage;
use reqwest::RequestBuilder;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use crate::{End, Failure, Part};

const LONGEST_RESPONSE: Duration = Duration::from_secs(30 * 60);
/// Each token comes wrapped in a few hundred bytes of JSON.
const RESPONSE_BYTES: usize = 256 << 20;
const ERROR_BYTES: usize = 16 << 10;
/// Reading to the end of the body lets the connection be used again.
const END_OF_BODY: Duration = Duration::from_millis(100);

/// Hears a response's text as it arrives.
pub trait Listener: Send {
    /// An attempt begins; any earlier text was of one that failed.
    fn restart(&mut self);
    fn text(&mut self, text: &str);
    fn thinking(&mut self, text: &str);
    /// The model has begun to write a call.
    fn call(&mut self, tool: &str);
}

/// For a response that nobody watches.
pub struct Unheard;

impl Listener for Unheard {
    fn restart(&mut self) {}
    fn text(&mut self, _: &str) {}
    fn thinking(&mut self, _: &str) {}
    fn call(&mut self, _: &str) {}
}

/// Builds a response from one provider's server-sent events.
pub trait Decoder: Send {
    /// Takes one event's data, and says whether it was the last.
    fn take(&mut self, data: &str, listener: &mut dyn Listener) -> Result<bool, Failure>;
    /// Whether the response is whole if the stream ends here.
    fn may_end(&self) -> bool;
    fn finish(self: Box<Self>) -> Streamed;
}

pub struct Streamed {
    pub parts: Vec<Part>,
    pub usage: Usage,
    pub end: End,
    pub has_input_usage: bool,
    pub has_output_usage: bool,
    pub output_bytes: usize,
}

impl Streamed {
    pub(crate) fn new(mut parts: Vec<Part>, usage: Usage, end: End, [input, output]: [bool; 2]) -> Self {
        let output_bytes = parts.iter().map(Part::bytes).sum();
        // Anthropic refuses a history with a blank text block.
        parts.retain(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()));
        if let Some(Part::ToolCall(call)) = parts.last_mut() {
            call.cut_off = end != End::Complete && call.object().is_none();
        }
        Self { parts, usage, end, has_input_usage: input, has_output_usage: output, output_bytes }
    }

    /// Keeps only the text: nobody wants the calls run, and unfinished thinking has no signature.
    pub(crate) fn stopped(mut self) -> Self {
        self.parts.retain(|part| matches!(part, Part::Text(_)));
        Self { end: End::Stopped, ..self }
    }
}

pub(crate) async fn exchange(
    request: RequestBuilder,
    stall: Duration,
    decoder: &mut dyn Decoder,
    listener: &mut dyn Listener,
) -> Result<(), Failure> {
    let mut response = timeout(stall, request.send()).await.map_err(|_| Failure::Stalled(stall))??;
    if !response.status().is_success() {
        let mut body = Vec::new();
        while body.len() < ERROR_BYTES
            && let Ok(Ok(Some(chunk))) = timeout(stall, response.chunk()).await
        {
            body.extend(chunk);
        }
        return Err(Failure::of_status(response.status(), response.headers(), &body));
    }

    // The stall is timed on bytes, not events: keep-alive comments show that the provider is working.
    let chunks = stream::try_unfold((response, 0), move |(mut response, received)| async move {
        match timeout(stall, response.chunk()).await.map_err(|_| Failure::Stalled(stall))?? {
            Some(_) if received > RESPONSE_BYTES => Err(Failure::Endless("256 MB")),
            Some(chunk) => Ok(Some((chunk.clone(), (response, received + chunk.len())))),
            None => Ok(None),
        }
    });
    let decoding = async {
        let mut events = pin!(SseByteStream::new(chunks));
        while let Some(event) = events.next().await {
            let Some(data) = event.map_err(unwrap_failure)?.data.filter(|data| !data.is_empty()) else {
                continue;
            };
            if decoder.take(&data, listener)? {
                let _ = timeout(END_OF_BODY, events.next()).await;
                return Ok(());
            }
        }
        decoder.may_end().then_some(()).ok_or(Failure::Connection("the stream ended early".to_owned()))
    };
    timeout(LONGEST_RESPONSE, decoding).await.map_err(|_| Failure::Endless("30 minutes"))?
}

fn unwrap_failure(error: sse_stream::Error) -> Failure {
    let unreadable = Failure::Unreadable(error.to_string());
    match error {
        sse_stream::Error::Body(cause) => cause.downcast().map_or(unreadable, |failure| *failure),
        _ => unreadable,
    }
}
