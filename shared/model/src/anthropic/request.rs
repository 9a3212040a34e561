use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value, value::RawValue};

use crate::{Input, Message, Part, Provider, Request, Settings};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    stream: bool,
    #[serde(flatten)]
    options: &'a Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    system: [Block<'a>; 1],
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    #[serde(flatten)]
    content: Content<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    Text {
        text: Cow<'a, str>,
    },
    Image {
        source: Source<'a>,
    },
    Document {
        source: Source<'a>,
        title: &'a str,
    },
    ToolUse {
        id: String,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: String,
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Replayed(&'a Map<String, Value>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}

pub(crate) fn encode(settings: &Settings, request: &Request) -> serde_json::Result<Vec<u8>> {
    let mut messages: Vec<Turn> = request.messages.iter().map(|message| turn(settings, message)).collect();
    // The last mark writes the cache. The one before reads what the previous request wrote, even when
    // more blocks lie between them than the cache looks back over.
    let user_turns = messages.iter_mut().rev().filter(|turn| turn.role == "user");
    for block in user_turns.take(2).filter_map(|turn| turn.content.last_mut()) {
        block.cache_control = Some(CacheControl::Ephemeral);
    }
    let tools = request.tools.iter();
    let tools = tools.map(|tool| Tool { name: tool.name, description: tool.description, input_schema: &tool.schema });
    serde_json::to_vec(&Body {
        model: &settings.name,
        max_tokens: settings.max_output_tokens,
        stream: true,
        options: &settings.options,
        tools: tools.collect(),
        system: [Block {
            content: Content::Text { text: request.system.into() },
            cache_control: Some(CacheControl::Ephemeral),
        }],
        messages,
    })
}

fn turn<'a>(settings: &Settings, message: &'a Message) -> Turn<'a> {
    let (role, contents): (_, Vec<Content>) = match message {
        Message::User { results, inputs } => {
            let results = results.iter().map(|result| Content::ToolResult {
                tool_use_id: call_id(&result.call_id),
                content: &result.output,
                is_error: result.failed,
            });
            ("user", results.chain(inputs.iter().map(|given| input(settings, given))).collect())
        }
        Message::Assistant(parts) => ("assistant", parts.iter().filter_map(content).collect()),
    };
    Turn { role, content: contents.into_iter().map(|content| Block { content, cache_control: None }).collect() }
}

fn input<'a>(settings: &Settings, input: &'a Input) -> Content<'a> {
    match (input, input.as_text_for(settings)) {
        (Input::File { name, media_type, base64 }, None) => match (Source { media_type, data: base64 }) {
            source if *media_type == Input::PDF => Content::Document { source, title: name },
            source => Content::Image { source },
        },
        (_, text) => Content::Text { text: text.unwrap_or_default() },
    }
}

fn content(part: &Part) -> Option<Content<'_>> {
    match part {
        Part::Text(text) => Some(Content::Text { text: text.into() }),
        Part::Thinking { replay, .. } => {
            (replay.provider == Provider::Anthropic).then_some(Content::Replayed(&replay.fields))
        }
        Part::ToolCall(call) => {
            let (name, input) = call.as_replayed();
            Some(Content::ToolUse { id: call_id(&call.id), name, input })
        }
    }
}

/// A chat may have begun on a provider whose ids hold characters that this one refuses.
fn call_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
