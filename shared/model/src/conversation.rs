//! A conversation in terms that fit both providers. Responses are stored in the journal in this form.

use plait_domain::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use crate::Provider;

pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
}

pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema of the arguments.
    pub schema: Box<RawValue>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// Results answer the calls of the message before, and both providers want them first.
    User {
        results: Vec<ToolResult>,
        texts: Vec<String>,
    },
    Assistant(Vec<Part>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Text(String),
    Thinking { text: String, replay: Replay },
    ToolCall(ToolCall),
}

/// Fields that the provider which wrote them wants back unchanged, and that any other would refuse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub provider: Provider,
    pub fields: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    /// The response ran out of room before the arguments were whole.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    /// Fields that a Chat Completions server added to the call.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub output: String,
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// As `provider/name`.
    pub model: String,
    pub parts: Vec<Part>,
    pub usage: Usage,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Complete,
    OutOfRoom,
    ContextFull,
    Refused,
    Stopped,
}

impl Message {
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        calls_in(if let Self::Assistant(parts) = self { parts } else { &[] })
    }
}

impl Response {
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        calls_in(&self.parts)
    }
}

fn calls_in(parts: &[Part]) -> impl Iterator<Item = &ToolCall> {
    parts.iter().filter_map(|part| if let Part::ToolCall(call) = part { Some(call) } else { None })
}

impl ToolCall {
    /// The arguments, if they are one whole JSON object.
    pub(crate) fn object(&self) -> Option<&RawValue> {
        let text = self.arguments.trim();
        (text.starts_with('{') && text.ends_with('}')).then(|| serde_json::from_str(text).ok()).flatten()
    }

    /// Providers refuse a history that holds a malformed call, so one is repeated in a form they take.
    pub(crate) fn as_replayed(&self) -> (&str, &RawValue) {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let valid = (1..=64).contains(&self.name.len()) && self.name.chars().all(is_name);
        let arguments = self.object().unwrap_or_else(|| serde_json::from_str("{}").expect("valid JSON"));
        (if valid { &self.name } else { "unknown" }, arguments)
    }
}
