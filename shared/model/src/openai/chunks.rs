use plait_domain::Usage;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Decoder, End, Failure, Listener, Part, Provider, Replay, ToolCall, stream::Streamed};

#[derive(Default)]
pub(crate) struct Chunks {
    text: String,
    reasoning: String,
    /// A server that names its reasoning `reasoning_content` wants it back under that name.
    echo_reasoning: bool,
    reasoning_details: Vec<Value>,
    calls: Vec<(Option<i64>, ToolCall)>,
    usage: Option<Counts>,
    end: Option<End>,
}

// Servers write `null` wherever OpenAI leaves a field out, so every field is optional.
#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Fragment>>,
}

#[derive(Deserialize)]
struct Fragment {
    index: Option<i64>,
    id: Option<String>,
    function: Option<Function>,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Value>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Counts {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    prompt_tokens_details: Option<CacheCounts>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
}

impl Decoder for Chunks {
    fn take(&mut self, data: &str, listener: &mut dyn Listener) -> Result<bool, Failure> {
        if data.trim() == "[DONE]" {
            return Ok(true);
        }
        let chunk: Chunk = serde_json::from_str(data)?;
        if let Some(error) = chunk.error {
            return Err(Failure::of_event(&error));
        }
        self.usage = chunk.usage.filter(|usage| usage.prompt_tokens.is_some_and(|tokens| tokens > 0)).or(self.usage);
        let Some(choice) = chunk.choices.and_then(|choices| choices.into_iter().next()) else {
            return Ok(false);
        };
        let delta = choice.delta.unwrap_or_default();
        for text in delta.content.iter().chain(&delta.refusal) {
            listener.text(text);
            self.text.push_str(text);
        }
        self.echo_reasoning |= delta.reasoning_content.is_some();
        if let Some(thinking) = delta.reasoning_content.or(delta.reasoning) {
            listener.thinking(&thinking);
            self.reasoning.push_str(&thinking);
        }
        delta.reasoning_details.into_iter().flatten().for_each(|detail| self.take_reasoning_detail(detail));
        let known = self.calls.len();
        delta.tool_calls.into_iter().flatten().for_each(|fragment| self.take_call_fragment(fragment));
        self.calls[known..].iter().for_each(|(_, call)| listener.call(&call.name));
        // Whether to run tools is decided by the calls alone: some servers end a tool turn with `stop`.
        self.end = match choice.finish_reason.as_deref() {
            None | Some("") => self.end,
            Some("length") => Some(End::OutOfRoom),
            Some("content_filter") => Some(End::Refused),
            Some("error") => return Err(Failure::of_event(&"the response broke off".into())),
            Some(_) => Some(End::Complete),
        };
        Ok(false)
    }

    fn may_end(&self) -> bool {
        self.end.is_some()
    }

    fn finish(self: Box<Self>) -> Streamed {
        let Self { text, reasoning, echo_reasoning, reasoning_details, calls, usage, end } = *self;
        let mut fields = Map::new();
        if echo_reasoning && !reasoning.is_empty() {
            fields.insert("reasoning_content".to_owned(), reasoning.clone().into());
        }
        if !reasoning_details.is_empty() {
            fields.insert("reasoning_details".to_owned(), reasoning_details.into());
        }
        let thinking = (!reasoning.is_empty() || !fields.is_empty())
            .then_some(Part::Thinking { text: reasoning, replay: Replay { provider: Provider::OpenAi, fields } });
        let calls = calls.into_iter().map(|(_, call)| Part::ToolCall(call));
        let parts = thinking.into_iter().chain([Part::Text(text)]).chain(calls).collect();

        let counts = usage.unwrap_or_default();
        let count = |tokens: Option<u32>| i64::from(tokens.unwrap_or(0));
        let cache = counts.prompt_tokens_details.unwrap_or_default();
        let (cache_read_tokens, cache_write_tokens) = (count(cache.cached_tokens), count(cache.cache_write_tokens));
        let usage = Usage {
            // Here the prompt's total includes its cached tokens.
            input_tokens: (count(counts.prompt_tokens) - cache_read_tokens - cache_write_tokens).max(0),
            cache_read_tokens,
            cache_write_tokens,
            output_tokens: count(counts.completion_tokens),
            ..Usage::default()
        };
        let reported = [counts.prompt_tokens.is_some(), counts.completion_tokens.is_some()];
        Streamed::new(parts, usage, end.unwrap_or(End::Complete), reported)
    }
}

impl Chunks {
    fn take_call_fragment(&mut self, Fragment { index, id, function, extra }: Fragment) {
        let Function { name, arguments } = function.unwrap_or_default();
        let [id, name] = [id, name].map(|text| text.filter(|text| !text.is_empty()));
        let arguments = match arguments {
            Some(Value::String(text)) => text,
            Some(Value::Null) | None => String::new(),
            Some(object) => object.to_string(),
        };

        // Ids and indexes may be missing or reused, and a name may be repeated on every fragment.
        let same_place = |(at, call): &(Option<i64>, ToolCall)| {
            index.is_none_or(|_| *at == index) && id.as_ref().is_none_or(|id| *id == call.id || call.id.is_empty())
        };
        let begins_another = |call: &ToolCall| match &name {
            Some(name) if !call.name.is_empty() && *name != call.name => true,
            Some(_) if !call.name.is_empty() && id.is_some() => !arguments.trim().is_empty() && call.object().is_some(),
            Some(_) if !call.name.is_empty() => {
                call.object().is_some() || call.arguments.is_empty() && arguments.is_empty()
            }
            _ => false,
        };
        let place = match self.calls.iter().rposition(same_place).filter(|at| !begins_another(&self.calls[*at].1)) {
            Some(place) => place,
            None => {
                self.calls.push((index, ToolCall::default()));
                self.calls.len() - 1
            }
        };
        let call = &mut self.calls[place].1;
        if let Some(id) = id {
            call.id = id;
        }
        if let Some(name) = name {
            call.name = name;
        }
        call.arguments.push_str(&arguments);
        call.extra.extend(extra.into_iter().filter(|(name, value)| name != "type" && !value.is_null()));
    }

    /// A detail's text arrives in pieces, and its signature covers the whole.
    fn take_reasoning_detail(&mut self, detail: Value) {
        let continues = |last: &&mut Value| {
            last["type"] == detail["type"] && last["index"] == detail["index"] && last["type"] != "reasoning.encrypted"
        };
        let last = self.reasoning_details.last_mut().filter(continues).and_then(Value::as_object_mut);
        let (Some(last), Value::Object(fields)) = (last, &detail) else {
            return self.reasoning_details.push(detail);
        };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            match (name.as_str(), last.get_mut(name), value) {
                ("text" | "summary", Some(Value::String(whole)), Value::String(piece)) => whole.push_str(piece),
                _ => drop(last.insert(name.clone(), value.clone())),
            }
        }
    }
}
