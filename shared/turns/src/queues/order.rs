//! The order of waiting messages. Within a chat, positions rise in the order in which turns start.

use plait_db::Site;
use plait_domain::{ChatId, TurnId, admission};
use plait_protocol::Refusal;

use super::{Queues, Stored};
use crate::{Turn, turn::Words};

impl Queues {
    /// Adds a message behind those of its chat, but, unless it is paused itself, ahead of any that are paused.
    pub(crate) fn push(&mut self, site: &mut Site, mut turn: Turn, words: Words) -> Result<(), Refusal> {
        (turn.position, turn.first_event) = (site.next_position(), site.last_event + 1);
        let in_chat = self.iter_mut().filter(|other| other.is_waiting() && other.chat == turn.chat);
        for passed in in_chat.skip_while(|other| !other.wait.is_paused || turn.wait.is_paused) {
            passed.position = site.next_position();
        }
        // Taking a turn up again also takes up what it paused.
        for resumed in
            self.iter_mut().filter(|other| other.wait.paused_by.is_some() && other.wait.paused_by == turn.follows)
        {
            (resumed.wait.is_paused, resumed.wait.paused_by) = (false, None);
        }
        self.entries.push((turn, Stored::NotYet(Box::new(words))));
        self.sort()
    }

    /// Puts a waiting message of `chat` ahead of another, or else last.
    pub(crate) fn reorder(&mut self, chat: ChatId, id: TurnId, ahead_of: Option<TurnId>) -> Result<(), Refusal> {
        let (mut order, positions): (Vec<_>, Vec<_>) =
            self.waiting_in(chat).map(|turn| (turn.id, turn.position)).unzip();
        if ahead_of != Some(id) {
            order.retain(|other| *other != id);
            let place = ahead_of.map(|next| order.iter().position(|other| *other == next).ok_or(Refusal::NotQueued));
            order.insert(place.transpose()?.unwrap_or(order.len()), id);
        }
        for (id, position) in order.into_iter().zip(positions) {
            self.get(id).into_iter().for_each(|turn| turn.position = position);
        }
        self.sort()
    }

    /// Call after changing a position.
    pub(crate) fn sort(&mut self) -> Result<(), Refusal> {
        self.entries.sort_by_key(|(turn, _)| turn.position);
        if admission::is_deadlocked(&self.waiting_messages()) { Err(Refusal::CircularWait) } else { Ok(()) }
    }
}
