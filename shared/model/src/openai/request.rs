use serde::Serialize;
use serde_json::{Map, Value, json, value::RawValue};

use crate::{Input, Message, Part, Provider, Request, Settings};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(flatten)]
    options: &'a Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a, Tool<'a>>>,
    messages: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    function: T,
    #[serde(flatten)]
    extra: Option<&'a Map<String, Value>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
}

#[derive(Serialize)]
struct Call<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Value,
    },
    Assistant {
        content: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Function<'a, Call<'a>>>,
        #[serde(flatten)]
        reasoning: Option<&'a Map<String, Value>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

pub(crate) fn encode(settings: &Settings, request: &Request) -> serde_json::Result<Vec<u8>> {
    let mut messages = vec![Entry::System { content: request.system }];
    for message in request.messages {
        match message {
            Message::User { results, inputs } => {
                let results = results.iter();
                messages.extend(
                    results.map(|result| Entry::Tool { tool_call_id: &result.call_id, content: &result.output }),
                );
                messages.extend((!inputs.is_empty()).then(|| Entry::User { content: content(settings, inputs) }));
            }
            Message::Assistant(parts) => messages.push(assistant(parts)),
        }
    }
    let tools = request.tools.iter().map(|tool| Function {
        id: None,
        function: Tool { name: tool.name, description: tool.description, parameters: &tool.schema },
        extra: None,
    });
    let stream_options = StreamOptions { include_usage: true };
    serde_json::to_vec(&Body {
        model: &settings.name,
        stream: true,
        stream_options,
        options: &settings.options,
        tools: tools.collect(),
        messages,
    })
}

/// Many chat templates take neither a list of parts nor two user messages in a row, so plain texts are joined.
fn content(settings: &Settings, inputs: &[Input]) -> Value {
    if let Some(texts) = inputs.iter().map(|input| input.as_text_for(settings)).collect::<Option<Vec<_>>>() {
        return texts.join("\n\n").into();
    }
    let part = |input: &Input| match (input, input.as_text_for(settings)) {
        (Input::File { name, media_type, base64 }, None) => match format!("data:{media_type};base64,{base64}") {
            data if *media_type == Input::PDF => json!({"type": "file", "file": {"filename": name, "file_data": data}}),
            url => json!({"type": "image_url", "image_url": {"url": url}}),
        },
        (_, text) => json!({"type": "text", "text": text}),
    };
    inputs.iter().map(part).collect()
}

fn assistant(parts: &[Part]) -> Entry<'_> {
    let (mut content, mut tool_calls, mut reasoning) = (None::<String>, Vec::new(), None);
    for part in parts {
        match part {
            Part::Text(text) => content.get_or_insert_default().push_str(text),
            Part::Thinking { replay, .. } => {
                reasoning = (replay.provider == Provider::OpenAi).then_some(&replay.fields)
            }
            Part::ToolCall(call) => {
                let (name, arguments) = call.as_replayed();
                let function = Call { name, arguments: arguments.get() };
                tool_calls.push(Function { id: Some(&call.id), function, extra: Some(&call.extra) });
            }
        }
    }
    Entry::Assistant { content, tool_calls, reasoning }
}
