//! A conversation in terms that fit both providers. Responses are stored in the journal in this form.

use std::{borrow::Cow, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use plait_domain::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use crate::{Provider, Settings};

/// For estimates; English and code average about this.
pub(crate) const BYTES_PER_TOKEN: usize = 4;
/// Of one that is as large as Plait sends them.
const IMAGE_TOKENS: usize = 2000;
/// A page costs about as much as an image, and is often about 100 KB of base64.
const PDF_BYTES_PER_TOKEN: usize = 50;

pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [&'a ToolSpec],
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
        inputs: Vec<Input>,
    },
    Assistant(Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Text(String),
    /// An image or a PDF.
    File {
        name: String,
        media_type: &'static str,
        base64: Arc<str>,
    },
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

impl Request<'_> {
    pub fn estimated_tokens(&self) -> usize {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.schema.get().len());
        (self.system.len() + tools.sum::<usize>()) / BYTES_PER_TOKEN
            + self.messages.iter().map(Message::estimated_tokens).sum::<usize>()
    }

    pub fn attached_bytes(&self) -> usize {
        let inputs = self
            .messages
            .iter()
            .flat_map(|message| if let Message::User { inputs, .. } = message { &inputs[..] } else { &[] });
        inputs.map(|input| if let Input::File { base64, .. } = input { base64.len() } else { 0 }).sum()
    }
}

impl Input {
    pub const PDF: &str = "application/pdf";

    pub fn file(name: String, media_type: &'static str, content: &[u8]) -> Self {
        Self::File { name, media_type, base64: STANDARD.encode(content).into() }
    }

    /// `None` for a file that `model` takes. A chat can hold files from before its model was changed.
    pub(crate) fn as_text_for(&self, model: &Settings) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::File { media_type, .. }
                if if *media_type == Self::PDF { model.reads_pdf } else { model.sees_images } =>
            {
                None
            }
            Self::File { name, .. } => Some(format!("[{name} is attached here, but you cannot see it]").into()),
        }
    }
}

impl Message {
    pub fn estimated_tokens(&self) -> usize {
        let input = |input: &Input| match input {
            Input::Text(text) => text.len().div_ceil(BYTES_PER_TOKEN),
            Input::File { media_type: Input::PDF, base64, .. } => IMAGE_TOKENS.max(base64.len() / PDF_BYTES_PER_TOKEN),
            Input::File { .. } => IMAGE_TOKENS,
        };
        // A call's id and wrapping count too.
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) + 20;
        match self {
            Self::User { results, inputs } => {
                results.iter().map(|result| tokens(result.output.len())).chain(inputs.iter().map(input)).sum()
            }
            Self::Assistant(parts) => parts.iter().map(|part| tokens(part.bytes())).sum(),
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        calls_in(if let Self::Assistant(parts) = self { parts } else { &[] })
    }
}

impl Part {
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Thinking { text, .. } => text.len(),
            Self::ToolCall(call) => call.name.len() + call.arguments.len(),
        }
    }
}

impl Response {
    pub fn text(&self) -> String {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None })
            .collect()
    }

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
