//! What follows for a site and its waiting messages when a turn is cut short or ends, or the plan changes.

use plait_db::{SiteTx, params};
use plait_domain::{MergeReport, Mode, Outcome, StopReason, TurnState};
use plait_protocol::Event;

use super::Queues;
use crate::Turn;

impl Queues {
    pub(super) fn draw_consequences(&mut self, tx: &mut SiteTx) {
        // Only what waits now is paused, so a message sent straight after Stop is not.
        let cut_short = self
            .changes()
            .filter(|(before, turn)| before.slot.is_some() && !before.was_cut_short() && turn.was_cut_short());
        for chat in cut_short.map(|(_, turn)| turn.chat).collect::<Vec<_>>() {
            self.set_paused(chat, true);
        }

        let terms = tx.site.terms;
        for turn in self.iter_mut() {
            turn.holds_credits &= terms.allows_several_chats();
            if turn.is_waiting() && terms.makes_read_only(&turn.chat_key) {
                turn.remove(tx, StopReason::ChatReadOnly);
            }
        }

        let ended = self.iter().filter(|turn| turn.state == TurnState::Ended);
        for (id, has_succeeded, mode) in
            ended.map(|turn| (turn.id, turn.has_succeeded(), turn.mode)).collect::<Vec<_>>()
        {
            for dependent in self.iter_mut().filter(|turn| turn.wait.after == Some(id)) {
                dependent.wait.after = None;
                dependent.wait.is_paused |= !has_succeeded;
            }
            if has_succeeded && mode == Mode::Build {
                tx.mark_built();
            }
        }
    }
}

impl Turn {
    /// Ends a waiting message, and takes it out of its chat and the site's events.
    pub(crate) fn remove(&mut self, tx: &mut SiteTx, reason: StopReason) {
        self.end(Outcome::Stopped, MergeReport::NOTHING);
        self.stop_reason = Some(reason);
        tx.write("UPDATE turns SET text = NULL WHERE id = $1", params![self.id]);
        tx.forget_transcripts(vec![self.id], self.first_event);
        tx.emit(Event::MessageRemoved { chat_id: self.chat_key.clone(), job_id: self.id });
    }
}
