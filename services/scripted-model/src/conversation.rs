//! A request, as a script sees it.

use bytes::Bytes;
use serde_json::Value;

use crate::{anthropic, openai};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Anthropic,
    OpenAi,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    User(String),
    /// An image or a PDF.
    File {
        media_type: String,
        base64: String,
    },
    Assistant {
        text: String,
        calls: Vec<(String, Value)>,
    },
    ToolResult(String),
}

#[derive(Clone, Debug)]
pub struct Conversation {
    pub protocol: Protocol,
    pub entries: Vec<Entry>,
    /// The request as it was sent.
    pub body: Value,
    pub bytes: Bytes,
    /// The key that came with it, in either provider's header.
    pub key: Option<String>,
}

pub(crate) type Checked<T> = Result<T, String>;

pub(crate) fn require(holds: bool, rule: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

impl Conversation {
    pub(crate) fn read(protocol: Protocol, body: Value) -> Checked<Self> {
        require(body["stream"] == true, "only streaming is scripted")?;
        require(!text(&body["model"]).is_empty(), "model is required")?;
        require(!items(&body["messages"]).is_empty(), "messages must not be empty")?;
        let entries = match protocol {
            Protocol::Anthropic => anthropic::read(&body)?,
            Protocol::OpenAi => openai::read(&body)?,
        };
        Ok(Self { protocol, entries, body, bytes: Bytes::new(), key: None })
    }

    /// A request for a title or a summary does not.
    pub fn offers_tools(&self) -> bool {
        !items(&self.body["tools"]).is_empty()
    }

    /// The last thing in the user's text that `find` knows, and how many responses have followed it.
    /// Plait's news quotes other chats' messages, so it is passed over.
    pub fn latest<'a, T>(&'a self, find: impl Fn(&'a str) -> Option<T>) -> Option<(T, usize)> {
        let mut responses = 0;
        for entry in self.entries.iter().rev() {
            match entry {
                Entry::Assistant { .. } => responses += 1,
                Entry::User(text) => {
                    let said = text.split("<plait>\nNews from other chats").next().unwrap_or_default().trim_end();
                    if let Some(found) = Some(said).filter(|said| !said.is_empty()).and_then(&find) {
                        return Some((found, responses));
                    }
                }
                Entry::ToolResult(_) | Entry::File { .. } => {}
            }
        }
        None
    }

    /// The results of the last response's calls.
    pub fn last_results(&self) -> Vec<&str> {
        let last_response = self.entries.iter().rposition(|entry| matches!(entry, Entry::Assistant { .. }));
        let results = self.entries[last_response.unwrap_or(0)..].iter();
        results
            .filter_map(|entry| if let Entry::ToolResult(text) = entry { Some(text.as_str()) } else { None })
            .collect()
    }
}
