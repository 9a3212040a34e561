//! Why a model gave no response, and whether asking again may help.

use std::time::Duration;

use plait_domain::text;
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

use crate::Request;

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
const MESSAGE_BYTES: usize = 600;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("The model's provider answered with an error: {message}")]
    Provider { message: String, retry: Retry },
    #[error("The request is too long for the model's context: {0}")]
    Overflow(String),
    #[error("This model cannot {0}. Choose another model. Its provider said: {1}")]
    Unfit(&'static str, String),
    #[error("The connection to the model failed: {0}")]
    Connection(String),
    #[error("The model sent nothing for {} seconds.", .0.as_secs())]
    Stalled(Duration),
    #[error("The model's response could not be read: {0}")]
    Unreadable(String),
    #[error("The model's response did not end within {0}.")]
    Endless(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Retry {
    Never,
    /// The account has run out; another model's may not have.
    Elsewhere,
    WithBackoff,
    After(Duration),
}

impl Failure {
    pub(crate) fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let wait = |name: &str, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let may_pass = match header("x-should-retry") {
            Some(verdict) => verdict == "true",
            None => is_passing(status.as_u16().into()),
        };
        let retry = match wait("retry-after-ms", 0.001).or(wait("retry-after", 1.0)) {
            // An empty account is reported with the same status as a rate limit.
            _ if status == 402 || json["error"]["code"] == "insufficient_quota" => Retry::Elsewhere,
            _ if !may_pass => Retry::Never,
            Some(wait) if wait <= LONGEST_RETRY_AFTER => Retry::After(wait),
            _ => Retry::WithBackoff,
        };
        let detail = message_of(&json["error"]).unwrap_or_else(|| String::from_utf8_lossy(body).into_owned());
        let message = format!("{} {}", status.as_u16(), text::head(detail.trim(), MESSAGE_BYTES));
        match status.as_u16() {
            413 => Self::Overflow(message),
            429 => Self::Provider { message, retry },
            _ => Self::of_message(message, retry),
        }
    }

    /// For an error object that arrives inside a stream that began well.
    pub(crate) fn of_event(error: &Value) -> Self {
        const LASTING: [&str; 5] = [
            "invalid_request_error",
            "authentication_error",
            "permission_error",
            "billing_error",
            "insufficient_quota",
        ];
        let lasting = LASTING.iter().any(|kind| error["type"] == *kind)
            || error["code"].as_u64().is_some_and(|status| !is_passing(status));
        let message = message_of(error).unwrap_or_else(|| error.to_string());
        let retry = if lasting { Retry::Never } else { Retry::WithBackoff };
        Self::of_message(text::head(&message, MESSAGE_BYTES).to_owned(), retry)
    }

    /// Providers share no code for an overflow, only a few phrases.
    fn of_message(message: String, retry: Retry) -> Self {
        const PHRASES: [&str; 6] =
            ["context length", "context size", "context window", "context limit", "is too long", "input token count"];
        if mentions(&message, &PHRASES) && mentions(&message, &["token", "context"]) {
            Self::Overflow(message)
        } else {
            Self::Provider { message, retry }
        }
    }

    /// Names what the model lacks, if the provider's words suggest that it is something which `request` uses.
    pub(crate) fn explained_for(self, request: &Request) -> Self {
        let Self::Provider { message, retry } = self else { return self };
        let is_lack = mentions(&message, &["support", "requires", "not a multimodal", "unknown variant"]);
        if is_lack
            && request.attached_bytes() > 0
            && mentions(&message, &["image", "vision", "multimodal", "file", "pdf"])
        {
            Self::Unfit("read that attachment", message)
        } else if is_lack && !request.tools.is_empty() && mentions(&message, &["tool", "function call"]) {
            Self::Unfit("call tools, which building a site needs", message)
        } else {
            Self::Provider { message, retry }
        }
    }

    /// Whether another model might well answer the same request.
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self, Self::Provider { retry: Retry::Elsewhere, .. }) || self.retry_after(Duration::ZERO).is_some()
    }

    pub(crate) fn retry_after(&self, backoff: Duration) -> Option<Duration> {
        match self {
            Self::Provider { retry: Retry::Never | Retry::Elsewhere, .. }
            | Self::Endless(_)
            | Self::Overflow(_)
            | Self::Unfit(..) => None,
            Self::Provider { retry: Retry::After(wait), .. } => Some(*wait),
            _ => Some(backoff),
        }
    }

    /// The message is shown to a site's users, and some servers echo a key that they refuse.
    pub(crate) fn without_secret(mut self, secret: Option<&str>) -> Self {
        if let (Self::Provider { message, .. } | Self::Overflow(message), Some(secret)) =
            (&mut self, secret.filter(|secret| secret.len() >= 8))
        {
            *message = message.replace(secret, "[key]");
        }
        self
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Connection(format!("{:#}", anyhow::Error::from(error.without_url())))
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(text::head(&error.to_string(), MESSAGE_BYTES).to_owned())
    }
}

fn mentions(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}

fn is_passing(status: u64) -> bool {
    matches!(status, 408 | 409 | 429 | 500..)
}

fn message_of(error: &Value) -> Option<String> {
    error["message"].as_str().or(error.as_str()).map(str::to_owned)
}
