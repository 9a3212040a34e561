//! Passes a model's text on to watching clients, a batch at a time.

use std::{mem, sync::Arc, time::Duration};

use parking_lot::Mutex;
use plait_domain::{ChatKey, text::head};
use plait_live::{Live, TextPiece};
use plait_model::Listener;
use plait_protocol::{LiveEvent, TextDelta};
use plait_turns::Claim;
use tokio::{sync::Notify, time::sleep};

const BATCH_PERIOD: Duration = Duration::from_millis(40);

#[derive(Clone)]
pub(crate) struct LiveText(Arc<Shared>);

struct Shared {
    live: Live,
    claim: Claim,
    /// The text not yet sent, with where it belongs.
    pending: Mutex<TextPiece>,
    has_text: Notify,
}

impl LiveText {
    pub fn new(live: Live, claim: Claim, chat_id: ChatKey) -> Self {
        let delta = TextDelta { chat_id, job_id: claim.turn, step: 0, offset: 0, text: String::new() };
        let pending = Mutex::new(TextPiece { attempt: (claim.epoch, 0), is_thinking: false, delta });
        Self(Arc::new(Shared { live, claim, pending, has_text: Notify::new() }))
    }

    /// Never returns. The first text after a pause goes out at once.
    pub async fn keep_flushing(&self) {
        loop {
            self.0.has_text.notified().await;
            self.flush();
            sleep(BATCH_PERIOD).await;
        }
    }

    pub fn begin_step(&self, step: i32) {
        self.0.pending.lock().delta.step = step;
    }

    pub fn flush(&self) {
        let mut pending = self.0.pending.lock();
        if !pending.delta.text.is_empty() {
            self.0.live.publish_text(self.0.claim.site, &pending);
            pending.delta.offset += mem::take(&mut pending.delta.text).len();
        }
    }

    /// Only the latest of a step's thinking and its text is kept for clients that join late.
    fn add(&self, is_thinking: bool, text: &str) {
        if text.is_empty() {
            return;
        }
        if self.0.pending.lock().is_thinking != is_thinking {
            self.flush();
            let mut pending = self.0.pending.lock();
            (pending.is_thinking, pending.delta.offset, pending.attempt.1) = (is_thinking, 0, pending.attempt.1 + 1);
        }
        self.0.pending.lock().delta.text.push_str(text);
        self.0.has_text.notify_one();
    }

    /// Call once the text is in the journal, so that late joiners do not get it twice.
    pub fn forget(&self) {
        if mem::take(&mut self.0.pending.lock().delta.offset) > 0 {
            self.0.live.forget_text(self.0.claim.turn, self.0.claim.epoch);
        }
    }
}

impl Listener for LiveText {
    fn restart(&mut self) {
        self.forget();
        let mut pending = self.0.pending.lock();
        pending.attempt.1 += 1;
        pending.delta.text.clear();
    }

    fn text(&mut self, text: &str) {
        self.add(false, text);
    }

    fn thinking(&mut self, text: &str) {
        self.add(true, text);
    }

    fn call(&mut self, tool: &str) {
        self.flush();
        let (chat_id, name) = (self.0.pending.lock().delta.chat_id.clone(), head(tool, 64).to_owned());
        self.0
            .live
            .publish_live(self.0.claim.site, &LiveEvent::ToolStarted { chat_id, job_id: self.0.claim.turn, name });
    }
}
