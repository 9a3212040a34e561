//! The scripted model, over HTTP, with a script for each message that a test sends.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use plait_scripted_model::{Conversation, Entry, Reply, demo};
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// The responses to one message, in order. After the last comes a plain "Done."
#[derive(Clone, Default)]
pub struct Script {
    /// For each response, its reply at each attempt; the last one repeats.
    pub(crate) responses: Vec<Vec<Reply>>,
    pub(crate) leaves_conflicts: bool,
}

impl Script {
    pub fn of(reply: Reply) -> Self {
        Self::default().then(reply)
    }

    pub fn calling(tool: &str, arguments: Value) -> Self {
        Self::of(Reply::default().call(tool, arguments))
    }

    pub fn writing(path: &str, content: &str) -> Self {
        Self::calling("write_file", json!({"path": path, "content": content}))
    }

    pub fn running(command: &str) -> Self {
        Self::calling("bash", json!({"command": command}))
    }

    pub fn then(mut self, reply: Reply) -> Self {
        self.responses.push(vec![reply]);
        self
    }

    /// What the last response becomes when it is asked for again.
    pub fn on_retry(mut self, reply: Reply) -> Self {
        self.responses.last_mut().unwrap().push(reply);
        self
    }

    /// By default the model settles a conflict by keeping both sides.
    pub fn leaving_conflicts(self) -> Self {
        Self { leaves_conflicts: true, ..self }
    }
}

#[derive(Clone)]
pub struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    scripts: Vec<Script>,
    attempts: HashMap<(usize, usize), usize>,
    /// Those that the provider would have accepted.
    requests: Vec<Conversation>,
    /// Those that offer no tools, such as for a title, and their replies to come.
    side_requests: Vec<Conversation>,
    side_replies: VecDeque<Reply>,
}

impl Model {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = model.state.clone();
        tokio::spawn(plait_scripted_model::serve(listener, Arc::new(move |request| state.lock().reply(request))));
        model
    }

    /// A message that the model answers with `script`.
    pub fn message_for(&self, script: Script) -> String {
        let scripts = &mut self.state.lock().scripts;
        scripts.push(script);
        format!("Follow [script {}]", scripts.len() - 1)
    }

    pub fn requests(&self) -> Vec<Conversation> {
        self.state.lock().requests.clone()
    }

    /// By default, a request that offers no tools is told that there is nothing to name.
    pub fn answer_next_side_request(&self, reply: Reply) {
        self.state.lock().side_replies.push_back(reply);
    }

    pub fn side_requests(&self) -> Vec<Conversation> {
        self.state.lock().side_requests.clone()
    }

    /// What the last request's user messages said since the model last spoke.
    pub fn just_told(&self) -> String {
        let mut entries = self.last_request().entries;
        entries.drain(..entries.iter().rposition(|entry| matches!(entry, Entry::Assistant { .. })).unwrap_or(0));
        entries
            .into_iter()
            .filter_map(|entry| if let Entry::User(text) = entry { Some(text + "\n") } else { None })
            .collect()
    }

    pub fn last_request(&self) -> Conversation {
        self.state.lock().requests.last().unwrap().clone()
    }
}

impl State {
    fn reply(&mut self, request: &Conversation) -> Reply {
        if !request.offers_tools() {
            self.side_requests.push(request.clone());
            return self.side_replies.pop_front().unwrap_or(Reply::say("NONE"));
        }
        self.requests.push(request.clone());
        let number = |text: &str| {
            text.split("The other chat was asked")
                .next()?
                .rsplit_once("[script ")?
                .1
                .split_once(']')?
                .0
                .parse::<usize>()
                .ok()
        };
        let Some((number, response)) = request.latest(number) else { return demo::reply(request) };
        let script = &self.scripts[number];
        if let Some(resolution) = demo::keep_both_sides(request).filter(|_| !script.leaves_conflicts) {
            return resolution;
        }
        let attempt = *self.attempts.entry((number, response)).and_modify(|attempt| *attempt += 1).or_default();
        let replies = script.responses.get(response);
        replies.map_or(Reply::say("Done."), |replies| replies[attempt.min(replies.len() - 1)].clone())
    }
}
