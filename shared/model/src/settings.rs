//! Which model to call, and how to address it.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use plait_domain::Price;
use reqwest::{
    Url,
    header::{HeaderMap, HeaderValue},
};
use serde::{Deserialize, Serialize};

use crate::{Decoder, Request, anthropic, openai};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
}

#[derive(Clone)]
pub struct Settings {
    pub provider: Provider,
    pub name: String,
    /// As the provider's own SDK takes it.
    pub base_url: Url,
    pub api_key: Option<String>,
    /// How long a response may send nothing before it is retried.
    pub stall_timeout: Duration,
    /// Only Anthropic's protocol requires a limit.
    pub max_output_tokens: u32,
    pub price: Price,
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
    /// `model` is `anthropic/NAME` or `openai/NAME`.
    pub fn new(model: &str, base_url: Option<&str>) -> Result<Self> {
        let (provider, name, usual_url) = match model.split_once('/').filter(|(_, name)| !name.is_empty()) {
            Some(("anthropic", name)) => (Provider::Anthropic, name, "https://api.anthropic.com"),
            Some(("openai", name)) => (Provider::OpenAi, name, "https://api.openai.com/v1"),
            _ => bail!("the model {model:?} should be anthropic/NAME or openai/NAME"),
        };
        let base_url = Url::parse(base_url.unwrap_or(usual_url)).ok().filter(|url| url.scheme().starts_with("http"));
        Ok(Self {
            provider,
            name: name.to_owned(),
            base_url: base_url.context("the model's base URL should start with http:// or https://")?,
            api_key: None,
            stall_timeout: Duration::from_secs(60),
            max_output_tokens: 32_000,
            price: Price::DEFAULT,
        })
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.provider.name(), self.name)
    }

    pub(crate) fn endpoint(&self) -> Url {
        let path = match self.provider {
            Provider::Anthropic => "v1/messages",
            Provider::OpenAi => "chat/completions",
        };
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        url
    }

    pub(crate) fn is_on_this_machine(&self) -> bool {
        matches!(self.base_url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap> {
        let mut headers = HeaderMap::new();
        if self.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = &self.api_key {
            let (name, value) = match self.provider {
                Provider::Anthropic => ("x-api-key", key.clone()),
                Provider::OpenAi => ("authorization", format!("Bearer {key}")),
            };
            let mut value = HeaderValue::try_from(value).context("the API key holds a character that no header can")?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }
}
