//! Gives one client each piece of live text once and in order, though pieces can be missed or stale.

use std::collections::VecDeque;

use plait_domain::TurnId;
use plait_live::{Live, TextPiece};
use plait_protocol::{LiveEvent, TextDelta};

/// Well above the number of turns that a site runs at once.
const REMEMBERED_TURNS: usize = 32;

pub(crate) struct TextOrder {
    live: Live,
    sent: VecDeque<Sent>,
}

#[derive(Clone, Copy)]
struct Sent {
    turn: TurnId,
    attempt: (i32, u32),
    bytes: usize,
}

impl TextOrder {
    pub fn new(live: Live) -> Self {
        Self { live, sent: VecDeque::new() }
    }

    pub async fn next(&mut self, piece: &TextPiece) -> Option<LiveEvent> {
        let sent = self.sent_of(piece)?;
        if piece.delta.offset > sent {
            return self.text_so_far(piece.delta.job_id, piece.attempt.0).await;
        }
        self.unsent_part(piece, sent)
    }

    /// Whatever of a claim's current text this client has not had.
    pub async fn text_so_far(&mut self, turn: TurnId, epoch: i32) -> Option<LiveEvent> {
        let whole = self.live.text_so_far(turn, epoch).await.ok()??;
        self.unsent_part(&whole, self.sent_of(&whole)?)
    }

    /// How much of this piece's text the client has, or `None` if a later attempt has replaced it.
    fn sent_of(&self, piece: &TextPiece) -> Option<usize> {
        match self.sent.iter().find(|sent| sent.turn == piece.delta.job_id) {
            Some(sent) if sent.attempt > piece.attempt => None,
            Some(sent) if sent.attempt == piece.attempt => Some(sent.bytes),
            _ => Some(0),
        }
    }

    fn unsent_part(&mut self, TextPiece { attempt, is_thinking, delta }: &TextPiece, sent: usize) -> Option<LiveEvent> {
        let text = delta.text.get(sent - delta.offset..).filter(|text| !text.is_empty())?;
        self.sent.retain(|sent| sent.turn != delta.job_id);
        self.sent.push_front(Sent { turn: delta.job_id, attempt: *attempt, bytes: sent + text.len() });
        self.sent.truncate(REMEMBERED_TURNS);
        let delta = TextDelta { offset: sent, text: text.to_owned(), chat_id: delta.chat_id.clone(), ..*delta };
        Some(if *is_thinking { LiveEvent::ThinkingDelta(delta) } else { LiveEvent::TextDelta(delta) })
    }
}
