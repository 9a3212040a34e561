//! Streams responses from the operator's models, over Anthropic Messages or OpenAI Chat Completions.

mod anthropic;
mod catalogue;
mod conversation;
mod failure;
mod media;
mod openai;
mod route;
mod settings;
mod stream;

use std::time::Duration;

pub use catalogue::{Catalogue, Sources};
pub use conversation::{End, Input, Message, Part, Replay, Request, Response, ToolCall, ToolResult, ToolSpec};
pub use failure::Failure;
pub use media::{Medium, Studio};
pub use route::Route;
pub use settings::{Endpoint, Provider, Settings};
pub use stream::{Decoder, Listener, Unheard};

/// What `plait up` calls its stand-in.
pub const SCRIPTED_MODEL: &str = "openai/scripted";

/// The connections to every provider.
#[derive(Clone)]
pub struct Connections {
    remote: reqwest::Client,
    local: reqwest::Client,
}

impl Connections {
    pub fn new() -> anyhow::Result<Self> {
        // A redirect would carry the key to wherever it points.
        let client = || {
            reqwest::Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(Duration::from_secs(10))
        };
        Ok(Self { remote: client().build()?, local: client().no_proxy().build()? })
    }

    /// `key` goes in the header that `provider` reads.
    fn request(
        &self,
        method: reqwest::Method,
        provider: Provider,
        url: reqwest::Url,
        key: Option<&str>,
    ) -> reqwest::RequestBuilder {
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let request = if is_local { &self.local } else { &self.remote }.request(method, url);
        match (provider, key) {
            (Provider::Anthropic, Some(key)) => {
                request.header("anthropic-version", "2023-06-01").header("x-api-key", key)
            }
            (Provider::Anthropic, None) => request.header("anthropic-version", "2023-06-01"),
            (Provider::OpenAi, Some(key)) => request.bearer_auth(key),
            (Provider::OpenAi, None) => request,
        }
    }
}
