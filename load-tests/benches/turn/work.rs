//! The work that every contender is given, and the model that answers it.

use std::{sync::Arc, time::Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use plait_scripted_model::{Conversation, Reply};
use serde_json::json;
use tokio::net::TcpListener;

use super::CHATS;
use crate::sample_site::{LAST_LINE, SampleSite};

pub const MARK: &str = "// edited";
const EDITS_PER_TURN: usize = 3;

/// Hands out messages. Each chat has files of its own, spread over the whole site, so none conflicts.
pub struct Messages {
    paths: Vec<String>,
    state: Mutex<(fastrand::Rng, usize)>,
}

impl Messages {
    pub fn new(site: &SampleSite) -> Self {
        Self {
            paths: site.files.iter().map(|(path, _)| path.clone()).collect(),
            state: Mutex::new((fastrand::Rng::with_seed(1), 0)),
        }
    }

    pub fn next(&self, chat: usize) -> String {
        let (random, sent) = &mut *self.state.lock();
        *sent += 1;
        let mut paths = Vec::new();
        while paths.len() < EDITS_PER_TURN {
            let path = self.paths[random.usize(..self.paths.len() / CHATS) * CHATS + chat].as_str();
            paths.extend((!paths.contains(&path)).then_some(path));
        }
        format!("Edit these: {}", paths.join(" "))
    }

    /// `marks` is how many edits the merged site holds.
    pub fn check(&self, marks: usize) -> Result<()> {
        let expected = self.state.lock().1 * EDITS_PER_TURN;
        ensure!(marks == expected, "{marks} of {expected} edits landed");
        Ok(())
    }
}

pub fn paths_in(message: &str) -> Option<impl Iterator<Item = &str>> {
    Some(message.rsplit_once("Edit these: ")?.1.split(' '))
}

pub fn edited_ending() -> String {
    format!("{MARK}\n{LAST_LINE}")
}

pub struct Model {
    pub url: String,
    /// When a turn's first request last arrived.
    pub last_start: Arc<Mutex<Instant>>,
}

impl Model {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let model =
            Self { url: format!("http://{}/v1", listener.local_addr()?), last_start: Arc::new(Instant::now().into()) };
        let last_start = model.last_start.clone();
        let script = move |request: &Conversation| {
            let Some((paths, 0)) = request.latest(paths_in) else { return Reply::say("Done.") };
            *last_start.lock() = Instant::now();
            paths.fold(Reply::say("Editing."), |reply, path| {
                reply.call("edit_file", json!({"path": path, "old": LAST_LINE, "new": edited_ending()}))
            })
        };
        tokio::spawn(plait_scripted_model::serve(listener, Arc::new(script)));
        Ok(model)
    }
}
