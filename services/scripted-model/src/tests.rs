use serde_json::{Value, json};

use crate::{Conversation, Protocol};

fn verdict(protocol: Protocol, messages: Value) -> String {
    let body = json!({"model": "m", "stream": true, "max_tokens": 1, "messages": messages});
    Conversation::read(protocol, body).err().unwrap_or("accepted".to_owned())
}

#[test]
fn anthropic_histories_are_held_to_its_rules() {
    let user = |content: Value| json!({"role": "user", "content": content});
    let assistant = |block: Value| json!({"role": "assistant", "content": [block]});
    let call = assistant(json!({"type": "tool_use", "id": "a", "name": "t", "input": {}}));
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": "ok"});
    let (hello, words) = (user(json!("hello")), json!({"type": "text", "text": "x"}));
    let thinking = assistant(json!({"type": "thinking", "thinking": "hm", "signature": ""}));
    for (messages, expected) in [
        (json!([hello, call, user(json!([result, words]))]), "accepted"),
        (json!([hello, call, hello]), "needs a tool_result"),
        (json!([hello, call, user(json!([words, result]))]), "needs a tool_result"),
        (json!([user(json!([result]))]), "has no tool_use"),
        (json!([hello, call, user(json!([result])), call, user(json!([result]))]), "unique"),
        (json!([user(json!(" "))]), "blank"),
        (json!([user(json!([]))]), "must not be empty"),
        (json!([hello, thinking, hello]), "was changed"),
        (json!([hello, assistant(words.clone())]), "must end with"),
    ] {
        let verdict = verdict(Protocol::Anthropic, messages);
        assert!(verdict.contains(expected), "{verdict} is not {expected}");
    }
}

#[test]
fn openai_histories_are_held_to_its_rules() {
    let call = |arguments: &str| {
        let call = json!({"id": "a", "type": "function", "function": {"name": "t", "arguments": arguments}});
        json!({"role": "assistant", "content": null, "tool_calls": [call]})
    };
    let hello = json!({"role": "user", "content": "hello"});
    let result = json!({"role": "tool", "tool_call_id": "a", "content": "ok"});
    for (messages, expected) in [
        (json!([hello, call("{}"), result, hello]), "accepted"),
        (json!([hello, call("{}"), hello]), "needs a tool message"),
        (json!([hello, call("{}")]), "needs a tool message"),
        (json!([hello, result]), "answers no call"),
        (json!([hello, call("{\"a"), result]), "not JSON"),
        (json!([hello, {"role": "assistant", "content": null}, hello]), "no content"),
    ] {
        let verdict = verdict(Protocol::OpenAi, messages);
        assert!(verdict.contains(expected), "{verdict} is not {expected}");
    }
}
