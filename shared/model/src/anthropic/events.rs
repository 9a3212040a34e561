use std::collections::BTreeMap;

use plait_domain::Usage;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Decoder, End, Failure, Listener, Part, Provider, Replay, ToolCall, stream::Streamed};

#[derive(Default)]
pub(crate) struct Events {
    blocks: BTreeMap<usize, Block>,
    usage: Counts,
    end: Option<End>,
    has_output_usage: bool,
}

/// The block as it was announced, and what has been streamed into it.
struct Block {
    fields: Map<String, Value>,
    body: String,
    signature: String,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    index: usize,
    message: Option<Start>,
    content_block: Option<Map<String, Value>>,
    #[serde(default)]
    delta: Delta,
    usage: Option<Counts>,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Counts>,
}

#[derive(Default, Deserialize)]
struct Delta {
    text: Option<String>,
    thinking: Option<String>,
    partial_json: Option<String>,
    signature: Option<String>,
    stop_reason: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Counts {
    input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

impl Counts {
    /// Counts are running totals, and an event may leave some out.
    fn update(&mut self, newer: Counts) {
        self.input_tokens = newer.input_tokens.or(self.input_tokens);
        self.cache_read_input_tokens = newer.cache_read_input_tokens.or(self.cache_read_input_tokens);
        self.cache_creation_input_tokens = newer.cache_creation_input_tokens.or(self.cache_creation_input_tokens);
        self.output_tokens = newer.output_tokens.or(self.output_tokens);
    }
}

impl Decoder for Events {
    fn take(&mut self, data: &str, listener: &mut dyn Listener) -> Result<bool, Failure> {
        let event: Event = serde_json::from_str(data)?;
        match event.kind.as_str() {
            "message_start" => self.usage.update(event.message.and_then(|start| start.usage).unwrap_or_default()),
            "content_block_start" => {
                let mut block = Block {
                    fields: event.content_block.unwrap_or_default(),
                    body: String::new(),
                    signature: String::new(),
                };
                block.body = block.field("text");
                listener.text(&block.body);
                if block.field("type") == "tool_use" {
                    listener.call(&block.field("name"));
                }
                self.blocks.insert(event.index, block);
            }
            "content_block_delta" => {
                let unannounced = || Failure::Unreadable("a block was continued before it began".to_owned());
                let block = self.blocks.get_mut(&event.index).ok_or_else(unannounced)?;
                let Delta { text, thinking, partial_json, signature, .. } = event.delta;
                if let Some(text) = &text {
                    listener.text(text);
                }
                thinking.iter().for_each(|thinking| listener.thinking(thinking));
                block.body.extend(text.or(thinking).or(partial_json));
                block.signature.extend(signature);
            }
            "message_delta" => {
                let usage = event.usage.unwrap_or_default();
                self.usage.update(usage);
                self.has_output_usage |= usage.output_tokens.is_some();
                self.end = match event.delta.stop_reason.as_deref() {
                    Some("max_tokens" | "pause_turn") => Some(End::OutOfRoom),
                    Some("model_context_window_exceeded") => Some(End::ContextFull),
                    Some("refusal") => Some(End::Refused),
                    _ => self.end,
                };
            }
            "message_stop" => return Ok(true),
            "error" => return Err(Failure::of_event(&event.error)),
            _ => {}
        }
        Ok(false)
    }

    fn may_end(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>) -> Streamed {
        let count = |tokens: Option<u32>| tokens.unwrap_or(0).into();
        let usage = Usage {
            input_tokens: count(self.usage.input_tokens),
            cache_read_tokens: count(self.usage.cache_read_input_tokens),
            cache_write_tokens: count(self.usage.cache_creation_input_tokens),
            output_tokens: count(self.usage.output_tokens),
            ..Usage::default()
        };
        let parts = self.blocks.into_values().filter_map(Block::into_part).collect();
        let reported = [self.usage.input_tokens.is_some(), self.has_output_usage];
        Streamed::new(parts, usage, self.end.unwrap_or(End::Complete), reported)
    }
}

impl Block {
    fn field(&self, name: &str) -> String {
        self.fields.get(name).and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    fn into_part(mut self) -> Option<Part> {
        match self.field("type").as_str() {
            "text" => return Some(Part::Text(self.body)),
            "tool_use" => {
                // A gateway may send the input whole, where Anthropic sends `{}` and then streams it.
                let whole =
                    self.fields.get("input").filter(|input| input.as_object().is_some_and(|map| !map.is_empty()));
                let arguments = whole.filter(|_| self.body.is_empty()).map(Value::to_string);
                let (id, name) = (self.field("id"), self.field("name"));
                let arguments = arguments.unwrap_or(self.body);
                return Some(Part::ToolCall(ToolCall { id, name, arguments, ..ToolCall::default() }));
            }
            "thinking" => {
                self.body.insert_str(0, &self.field("thinking"));
                let signature = self.field("signature") + &self.signature;
                self.fields.insert("thinking".to_owned(), self.body.clone().into());
                self.fields.insert("signature".to_owned(), signature.into());
            }
            "redacted_thinking" => {}
            _ => return None,
        }
        Some(Part::Thinking { text: self.body, replay: Replay { provider: Provider::Anthropic, fields: self.fields } })
    }
}
