//! What follows for a site and its waiting messages when a turn is cut short or ends, or the plan changes.

use plait_db::SiteTx;
use plait_domain::{MergeReport, MergeState, Mode, Outcome, StopReason, TurnState};
use plait_protocol::{Event, Refusal, publishing::ChatPublish};
use plait_publishing::Starter;

use super::Queues;
use crate::Turn;

impl Queues {
    pub(super) fn draw_consequences(&mut self, tx: &mut SiteTx) {
        // Only what waits now is paused, so a message sent straight after Stop is not.
        let cut_short = self
            .changes()
            .filter(|(before, turn)| before.slot.is_some() && !before.was_cut_short() && turn.was_cut_short());
        for (chat, cause) in cut_short.map(|(_, turn)| (turn.chat, turn.id)).collect::<Vec<_>>() {
            for behind in self.iter_mut().filter(|turn| turn.is_waiting() && turn.chat == chat && !turn.wait.is_paused)
            {
                (behind.wait.is_paused, behind.wait.paused_by) = (true, Some(cause));
            }
        }

        let terms = tx.site.terms;
        for turn in self.iter_mut() {
            turn.holds_credits &= terms.allows_several_chats();
            if turn.is_waiting() && terms.makes_read_only(&turn.chat_key) {
                turn.remove(tx, StopReason::ChatReadOnly);
            }
        }

        let asked = |turn: &&mut Turn| turn.state == TurnState::Ended && turn.publish == Some(ChatPublish::Waiting);
        self.iter_mut().filter(asked).for_each(|turn| turn.publish = Some(turn.start_publish(tx)));

        for ended in self.iter().filter(|turn| turn.state == TurnState::Ended).cloned().collect::<Vec<_>>() {
            for waiting in self.iter_mut().filter(|turn| turn.is_waiting()) {
                // One that came too late to steer runs as any other message.
                waiting.follows.take_if(|steered| *steered == ended.id);
                if waiting.wait.after.take_if(|earlier| *earlier == ended.id).is_some() {
                    waiting.wait.is_paused |= !ended.has_succeeded();
                }
            }
            if ended.has_succeeded() && ended.mode == Mode::Build && !ended.was_delivered {
                tx.mark_built();
            }
        }
    }
}

impl Turn {
    /// Half-done work does not go online, so a turn that was stopped or failed publishes nothing.
    fn start_publish(&self, tx: &mut SiteTx) -> ChatPublish {
        let commit = match self.merge.clone().unwrap_or(MergeReport::NOTHING) {
            MergeReport { state: MergeState::Unmerged, .. } => return ChatPublish::NotMerged,
            _ if self.outcome != Some(Outcome::Finished) || self.stop_requested => return ChatPublish::NotStarted,
            // Somebody has published since the landing, and its commit would take the site back in time.
            _ if self.landed.as_ref().is_some_and(|landed| landed.last_publish != tx.site.online.last_publish) => {
                tx.site.head_commit
            }
            merge => merge.commit.unwrap_or(tx.site.head_commit),
        };
        match plait_publishing::start(tx, commit, Starter::Turn(self.member, self.id)) {
            Ok(_) => ChatPublish::Started,
            Err(Refusal::PublishRunning) => ChatPublish::AlreadyRunning,
            Err(_) => ChatPublish::NotStarted,
        }
    }

    /// Ends a waiting message, and takes it out of its chat and the site's events.
    pub(crate) fn remove(&mut self, tx: &mut SiteTx, reason: StopReason) {
        self.end(Outcome::Stopped, MergeReport::NOTHING);
        self.stop_reason = Some(reason);
        crate::chats::erase_words(tx, vec![self.id]);
        tx.forget_transcripts(vec![self.id], self.first_event);
        tx.emit(Event::MessageRemoved { chat_id: self.chat_key.clone(), job_id: self.id });
    }
}
