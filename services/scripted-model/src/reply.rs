//! What a script answers with.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::sync::{mpsc::Sender, watch};

use crate::{Conversation, Protocol, anthropic, openai};

pub struct Tokens {
    pub prompt: i64,
    /// Of the prompt's.
    pub cached: i64,
    pub output: i64,
}

/// What every response reports, so that a total shows how many were charged.
pub const TOKENS: Tokens = Tokens { prompt: 1000, cached: 900, output: 10 };

#[derive(Clone, Default)]
pub struct Reply {
    pub(crate) thinking: Option<String>,
    pub(crate) text: String,
    pub(crate) calls: Vec<(String, String)>,
    pub(crate) error: Option<(u16, String)>,
    pub(crate) piece_bytes: Option<usize>,
    pub(crate) out_of_room: bool,
    word_pause: Option<Duration>,
    word_times: Option<Sender<Instant>>,
    gate: Option<Gate>,
    raw: Option<String>,
}

/// Holds a response between its text and its end until it is opened.
#[derive(Clone, Default)]
pub struct Gate(Arc<watch::Sender<(usize, bool)>>);

pub(crate) enum Frame {
    Data(String),
    Pause(Duration),
    Time(Sender<Instant>),
    Gate(Gate),
}

impl Reply {
    pub fn say(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self { error: Some((status, message.to_owned())), ..Self::default() }
    }

    /// Sends `body` as it is, to stand in for a server with habits of its own.
    pub fn raw(body: impl Into<String>) -> Self {
        Self { raw: Some(body.into()), ..Self::default() }
    }

    /// A JSON string is sent as the arguments' text, so that they can be malformed.
    pub fn call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push((tool.to_owned(), arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned)));
        self
    }

    pub fn thinking(self, thinking: &str) -> Self {
        Self { thinking: Some(thinking.to_owned()), ..self }
    }

    pub fn paced(self, word_pause: Duration) -> Self {
        Self { word_pause: Some(word_pause), ..self }
    }

    /// Reports when each word is sent.
    pub fn timed(self, word_times: Sender<Instant>) -> Self {
        Self { word_times: Some(word_times), ..self }
    }

    pub fn held_by(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub fn in_pieces(self, bytes: usize) -> Self {
        Self { piece_bytes: Some(bytes), ..self }
    }

    /// Ends as though the output limit was reached.
    pub fn out_of_room(self) -> Self {
        Self { out_of_room: true, ..self }
    }

    pub(crate) fn frames(&self, conversation: &Conversation) -> Vec<Frame> {
        if let Some(raw) = &self.raw {
            return vec![Frame::Data(raw.clone())];
        }
        let (start, words, end) = match conversation.protocol {
            Protocol::Anthropic => anthropic::write(self, conversation),
            Protocol::OpenAi => openai::write(self, conversation),
        };
        let words = words.into_iter().flat_map(|word| {
            [self.word_times.clone().map(Frame::Time), Some(Frame::Data(word)), self.word_pause.map(Frame::Pause)]
        });
        let end = [self.gate.clone().map(Frame::Gate), Some(Frame::Data(end))];
        [Some(Frame::Data(start))].into_iter().chain(words).chain(end).flatten().collect()
    }
}

impl Frame {
    pub(crate) async fn wait(self) {
        match self {
            Self::Data(_) => {}
            Self::Pause(pause) => tokio::time::sleep(pause).await,
            Self::Time(times) => drop(times.send(Instant::now()).await),
            Self::Gate(Gate(state)) => {
                state.send_modify(|(arrivals, _)| *arrivals += 1);
                let _ = state.subscribe().wait_for(|(_, is_open)| *is_open).await;
            }
        }
    }
}

impl Gate {
    pub fn open(&self) {
        self.0.send_modify(|(_, is_open)| *is_open = true);
    }

    /// How many responses have come to this gate.
    pub fn arrivals(&self) -> usize {
        self.0.borrow().0
    }
}

/// Arguments arrive in fragments, as they do from a real model.
pub(crate) fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
