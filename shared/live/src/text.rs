//! The text that a model is still writing: published in pieces, and kept for clients that join late.

use anyhow::Result;
use plait_domain::{SiteId, TurnId};
use plait_protocol::TextDelta;
use redis::Cmd;
use serde::{Deserialize, Serialize};

use crate::Live;

/// Only a killed worker leaves text behind.
const KEPT_SECONDS: i64 = 3600;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextPiece {
    /// The claim's epoch, then a count of the texts that it has begun. Text of a lower attempt is stale.
    pub attempt: (i32, u32),
    pub is_thinking: bool,
    pub delta: TextDelta,
}

impl Live {
    pub fn publish_text(&self, site: SiteId, piece: &TextPiece) {
        let json = serde_json::to_string(piece).expect("text serialises");
        let key = self.text_key(piece.delta.job_id, piece.attempt.0);
        if piece.delta.offset == 0 {
            self.post(Cmd::del(&key));
        }
        self.post(Cmd::rpush(&key, &json));
        if piece.delta.offset == 0 {
            self.post(Cmd::expire(&key, KEPT_SECONDS));
        }
        self.post(Cmd::publish(self.server.site_channel(site), json));
    }

    /// Call once the text is in the journal.
    pub fn forget_text(&self, turn: TurnId, epoch: i32) {
        self.post(Cmd::del(self.text_key(turn, epoch)));
    }

    /// The unbroken start of what a claim is writing, as one piece.
    pub async fn text_so_far(&self, turn: TurnId, epoch: i32) -> Result<Option<TextPiece>> {
        let (pieces,): (Vec<String>,) =
            self.server.run(redis::pipe().lrange(self.text_key(turn, epoch), 0, -1)).await?;
        let mut whole: Option<TextPiece> = None;
        for piece in pieces {
            let piece: TextPiece = serde_json::from_str(&piece)?;
            match &mut whole {
                None if piece.delta.offset == 0 => whole = Some(piece),
                Some(whole) if (piece.attempt, piece.delta.offset) == (whole.attempt, whole.delta.text.len()) => {
                    whole.delta.text.push_str(&piece.delta.text);
                }
                _ => break,
            }
        }
        Ok(whole)
    }

    fn text_key(&self, turn: TurnId, epoch: i32) -> String {
        self.server.key(format_args!("text:{turn}:{epoch}"))
    }
}
