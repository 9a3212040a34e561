//! The server's side of Anthropic Messages.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    Conversation, Entry, Reply, TOKENS,
    conversation::{Checked, is_name, items, require, text},
    reply::halves,
};

fn signature(thinking: &str) -> String {
    format!("signed-{}", thinking.len())
}

pub(crate) fn read(body: &Value) -> Checked<Vec<Entry>> {
    let messages = items(&body["messages"]);
    require(body["max_tokens"].is_u64(), "max_tokens is required")?;
    require(messages[0]["role"] == "user", "the first message must be the user's")?;
    require(messages[messages.len() - 1]["role"] == "user", "the conversation must end with a user message")?;
    let blocks = messages.iter().flat_map(|message| items(&message["content"]));
    let marked = blocks.chain(items(&body["system"])).filter(|block| !block["cache_control"].is_null());
    require(marked.count() <= 4, "at most 4 blocks may have cache_control")?;

    let (mut entries, mut used_ids, mut unanswered) = (Vec::new(), HashSet::new(), HashSet::new());
    for message in messages {
        let plain = [json!({"type": "text", "text": message["content"].as_str()})];
        let blocks = if message["content"].is_string() { &plain } else { items(&message["content"]) };
        require(!blocks.is_empty(), "a message's content must not be empty")?;
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
        for result in &blocks[..results] {
            require(unanswered.remove(text(&result["tool_use_id"])), "a tool_result has no tool_use just before it")?;
            require(result["is_error"] != true || result["content"] != "", "an error result must not be empty")?;
            entries.push(Entry::ToolResult(text(&result["content"]).to_owned()));
        }
        require(unanswered.is_empty(), "each tool_use needs a tool_result at the start of the next message")?;

        let (mut said, mut calls) = (String::new(), Vec::new());
        for block in &blocks[results..] {
            require(block["type"] != "text" || !text(&block["text"]).trim().is_empty(), "a text block is blank")?;
            match (text(&message["role"]), text(&block["type"])) {
                ("user", "text") => entries.push(Entry::User(text(&block["text"]).to_owned())),
                ("user", kind @ ("image" | "document")) => {
                    let (media_type, base64) = (text(&block["source"]["media_type"]), text(&block["source"]["data"]));
                    let is_taken = match kind {
                        "image" => media_type.starts_with("image/") && base64.len() <= 5 << 20,
                        _ => media_type == "application/pdf",
                    };
                    require(block["source"]["type"] == "base64" && is_taken, "a file is malformed or too large")?;
                    entries.push(Entry::File { media_type: media_type.to_owned(), base64: base64.to_owned() });
                }
                ("assistant", "text") => said += text(&block["text"]),
                ("assistant", "thinking") => {
                    require(block["signature"] == signature(text(&block["thinking"])), "a thinking block was changed")?;
                }
                ("assistant", "tool_use") => {
                    let id = text(&block["id"]).to_owned();
                    require(
                        is_name(&id) && used_ids.insert(id.clone()),
                        "tool_use ids must be well formed and unique",
                    )?;
                    require(is_name(text(&block["name"])) && block["input"].is_object(), "a tool_use is malformed")?;
                    unanswered.insert(id);
                    calls.push((text(&block["name"]).to_owned(), block["input"].clone()));
                }
                (role, kind) => {
                    return Err(format!("a {kind:?} block cannot stand there in a {role:?} message"));
                }
            }
        }
        if message["role"] == "assistant" {
            entries.push(Entry::Assistant { text: said, calls });
        }
    }
    Ok(entries)
}

/// The events before the text, those of each word, and those after.
pub(crate) fn write(reply: &Reply, conversation: &Conversation) -> (String, Vec<String>, String) {
    let event = |data: Value| format!("event: {}\ndata: {data}\n\n", text(&data["type"]));
    let open = |index: usize, block: Value| {
        event(json!({"type": "content_block_start", "index": index, "content_block": block}))
    };
    let delta =
        |index: usize, delta: Value| event(json!({"type": "content_block_delta", "index": index, "delta": delta}));
    let close = |index: usize| event(json!({"type": "content_block_stop", "index": index}));

    let usage = json!({
        "input_tokens": TOKENS.prompt - TOKENS.cached,
        "cache_read_input_tokens": TOKENS.cached,
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
    });
    let message = json!({"id": "msg_scripted", "type": "message", "role": "assistant", "content": [], "usage": usage});
    let (mut start, mut end) = (event(json!({"type": "message_start", "message": message})), String::new());
    start += &event(json!({"type": "ping"}));
    let mut index = 0;
    if let Some(thinking) = &reply.thinking {
        start += &open(0, json!({"type": "thinking", "thinking": "", "signature": ""}));
        start += &delta(0, json!({"type": "thinking_delta", "thinking": thinking}));
        start += &(delta(0, json!({"type": "signature_delta", "signature": signature(thinking)})) + &close(0));
        index += 1;
    }
    let words = reply.text.split_inclusive(' ').map(|word| delta(index, json!({"type": "text_delta", "text": word})));
    let words = words.collect();
    if !reply.text.is_empty() {
        start += &open(index, json!({"type": "text", "text": ""}));
        end += &close(index);
        index += 1;
    }
    for (index, (name, arguments)) in (index..).zip(&reply.calls) {
        let id = format!("toolu_{}_{index}", conversation.entries.len());
        end += &open(index, json!({"type": "tool_use", "id": id, "name": name, "input": {}}));
        end.extend(
            halves(arguments).map(|half| delta(index, json!({"type": "input_json_delta", "partial_json": half}))),
        );
        end += &close(index);
    }
    let reason = match (reply.out_of_room, reply.calls.is_empty()) {
        (true, _) => "max_tokens",
        (_, true) => "end_turn",
        _ => "tool_use",
    };
    let usage = json!({"output_tokens": TOKENS.output});
    end += &event(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
    (start, words, end + &event(json!({"type": "message_stop"})))
}
