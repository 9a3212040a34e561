//! Which model to call, and how to address it.

use std::time::Duration;

use plait_domain::Price;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Decoder, Request, anthropic, openai};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
}

pub struct Settings {
    /// As `provider/name`.
    pub id: String,
    pub label: String,
    pub provider: Provider,
    pub name: String,
    pub endpoint: Endpoint,
    pub needs_own_key: bool,
    /// How long a response may send nothing before it is retried.
    pub stall_timeout: Duration,
    /// Only Anthropic's protocol requires a limit.
    pub max_output_tokens: u32,
    pub context_tokens: usize,
    pub price: Price,
    pub sees_images: bool,
    pub reads_pdf: bool,
    pub calls_tools: bool,
    pub(crate) fallback: Option<String>,
    /// Further fields for each request's body.
    pub(crate) options: Map<String, Value>,
}

pub struct Endpoint {
    /// As the provider's own SDK takes it.
    pub(crate) base_url: Url,
    /// The variable that holds the operator's key, if the endpoint takes one.
    pub key_variable: Option<String>,
    pub api_key: Option<String>,
    /// The operator chose its address, so it may well need no key.
    pub(crate) is_custom: bool,
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
        }
    }

    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
        }
    }

    pub(crate) fn usual_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }

    pub fn decoder(self) -> Box<dyn Decoder> {
        match self {
            Self::Anthropic => Box::<anthropic::Events>::default(),
            Self::OpenAi => Box::<openai::Chunks>::default(),
        }
    }

    pub(crate) fn encode(self, settings: &Settings, request: &Request) -> Vec<u8> {
        match self {
            Self::Anthropic => anthropic::encode(settings, request),
            Self::OpenAi => openai::encode(settings, request),
        }
        .expect("a request serialises")
    }
}

impl Settings {
    /// How long a request may grow, leaving room for the response and for a wrong estimate.
    pub fn usable_tokens(&self) -> usize {
        (self.context_tokens - (self.max_output_tokens as usize).min(self.context_tokens / 4)) / 10 * 9
    }

    pub(crate) fn url(&self) -> Url {
        self.endpoint.url(match self.provider {
            Provider::Anthropic => "v1/messages",
            Provider::OpenAi => "chat/completions",
        })
    }
}

impl Endpoint {
    /// What a workspace's own key for this endpoint is filed under: `openai` for `OPENAI_API_KEY`.
    /// A server that is not known to check keys has none, or any text would make its responses free.
    pub fn account(&self) -> Option<String> {
        Some(self.key_variable.as_ref().filter(|_| !self.is_custom)?.trim_end_matches("_API_KEY").to_lowercase())
    }

    pub(crate) fn url(&self, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        url
    }
}
