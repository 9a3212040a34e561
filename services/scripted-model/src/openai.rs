//! The server's side of OpenAI Chat Completions.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    Conversation, Entry, Reply, TOKENS,
    conversation::{Checked, is_name, items, require, text},
    reply::halves,
};

const UNANSWERED: &str = "each tool call needs a tool message straight after it";

pub(crate) fn read(body: &Value) -> Checked<Vec<Entry>> {
    require(body["tools"] != json!([]), "tools must not be an empty array")?;
    let (mut entries, mut unanswered) = (Vec::new(), HashSet::new());
    for message in items(&body["messages"]) {
        let (role, content) = (text(&message["role"]), text(&message["content"]).to_owned());
        require(role == "tool" || unanswered.is_empty(), UNANSWERED)?;
        require(
            message["content"].is_string()
                || role == "user" && message["content"].is_array()
                || message["tool_calls"].is_array(),
            "a message has no content",
        )?;
        match role {
            "system" | "developer" => {}
            "user" if message["content"].is_array() => {
                entries.extend(items(&message["content"]).iter().map(part).collect::<Checked<Vec<_>>>()?);
            }
            "user" => entries.push(Entry::User(content)),
            "tool" => {
                require(unanswered.remove(text(&message["tool_call_id"])), "a tool message answers no call")?;
                entries.push(Entry::ToolResult(content));
            }
            "assistant" => {
                require(message["tool_calls"] != json!([]), "tool_calls must not be an empty array")?;
                let mut calls = Vec::new();
                for call in items(&message["tool_calls"]) {
                    let (id, name) = (text(&call["id"]), text(&call["function"]["name"]));
                    require(
                        (1..=40).contains(&id.len()) && unanswered.insert(id),
                        "call ids must be short and unique",
                    )?;
                    require(call["type"] == "function" && is_name(name), "a tool call is malformed")?;
                    let arguments = serde_json::from_str(text(&call["function"]["arguments"]));
                    calls.push((name.to_owned(), arguments.map_err(|_| "a call's arguments are not JSON")?));
                }
                entries.push(Entry::Assistant { text: content, calls });
            }
            _ => return Err(format!("there is no role {role:?}")),
        }
    }
    require(unanswered.is_empty(), UNANSWERED).map(|()| entries)
}

fn part(part: &Value) -> Checked<Entry> {
    let url = match text(&part["type"]) {
        "text" => return Ok(Entry::User(text(&part["text"]).to_owned())),
        "image_url" => text(&part["image_url"]["url"]),
        "file" if part["file"]["filename"].is_string() => text(&part["file"]["file_data"]),
        _ => "",
    };
    let (media_type, base64) =
        url.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).ok_or("a part is malformed")?;
    Ok(Entry::File { media_type: media_type.to_owned(), base64: base64.to_owned() })
}

/// The chunks before the text, those of each word, and those after.
pub(crate) fn write(reply: &Reply, conversation: &Conversation) -> (String, Vec<String>, String) {
    let chunk = |choices: Value, usage: Value| {
        format!(
            "data: {}\n\n",
            json!({"id": "scripted", "object": "chat.completion.chunk", "choices": choices, "usage": usage})
        )
    };
    let delta = |delta: Value| chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]), Value::Null);

    let start = delta(json!({"role": "assistant", "content": "", "reasoning_content": reply.thinking}));
    let words = reply.text.split_inclusive(' ').map(|word| delta(json!({"content": word}))).collect();
    let mut end = String::new();
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let id = format!("call_{}_{index}", conversation.entries.len());
        let function = json!({"name": name, "arguments": ""});
        end += &delta(json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]}));
        end.extend(
            halves(arguments)
                .map(|half| delta(json!({"tool_calls": [{"index": index, "function": {"arguments": half}}]}))),
        );
    }
    let reason = match (reply.out_of_room, reply.calls.is_empty()) {
        (true, _) => "length",
        (_, true) => "stop",
        _ => "tool_calls",
    };
    end += &chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}]), Value::Null);
    if conversation.body["stream_options"]["include_usage"] == true {
        let usage = json!({
            "prompt_tokens": TOKENS.prompt,
            "completion_tokens": TOKENS.output,
            "prompt_tokens_details": {"cached_tokens": TOKENS.cached},
        });
        end += &chunk(json!([]), usage);
    }
    (start, words, end + "data: [DONE]\n\n")
}
