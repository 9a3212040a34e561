//! Tells workers, Redis and clients how a site's turns have changed.

use std::collections::{BTreeMap, BTreeSet};

use plait_broker::Queue;
use plait_db::SiteTx;
use plait_domain::{ChatKey, TurnState, Usage};
use plait_protocol::{Event, jobs::Job, publishing::PublishStatus, tasks::TaskState};

use super::Queues;
use crate::{Turn, tasks};

pub(super) fn change(tx: &mut SiteTx, before: Option<&Turn>, turn: &Turn) {
    let (site, workspace, id) = (tx.site.id, tx.site.workspace, turn.id);
    if turn.state == TurnState::Ready && before.is_none_or(|before| before.state != TurnState::Ready) {
        tx.hand_out(Queue::Turns, turn.trace_parent.clone());
    }
    if !turn.holds_credits && before.is_some_and(|before| before.holds_credits) {
        tx.after_commit(move |live| live.release_hold(workspace, id));
    }
    if turn.slot.is_none() && before.is_some_and(|before| before.slot.is_some()) {
        tx.after_commit(move |live| live.release_slot(site, id));
    }
    // A step's own event carries its usage.
    let shown = |turn: &Turn| Job { usage: Usage::default(), ..turn.job() };
    if turn.state == TurnState::Ended {
        let blocks = turn.closing_blocks(Some(PublishStatus::Running));
        if !blocks.is_empty() {
            tx.emit(Event::TurnStep { chat_id: turn.chat_key.clone(), job_id: id, step: turn.step_count, blocks });
        }
        tx.emit(Event::TurnEnded(turn.job()));
    } else if before.is_none_or(|before| shown(before) != shown(turn)) {
        tx.emit(Event::TurnUpdated(turn.job()));
    }
}

impl Queues {
    /// Each task that these changes have moved to another state.
    pub(super) fn changed_tasks(&self) -> Vec<(ChatKey, TaskState)> {
        let keys: BTreeSet<_> = self.iter().map(|turn| &turn.chat_key).filter(|key| key.is_task()).collect();
        let changed = |key: &ChatKey| {
            let before = tasks::state_of(self.changes().map(|(before, _)| before).filter(|turn| turn.chat_key == *key));
            let now = tasks::state_of(self.iter().filter(|turn| turn.chat_key == *key));
            Some((key.clone(), now.filter(|_| now != before)?))
        };
        keys.into_iter().filter_map(changed).collect()
    }

    pub(super) fn announce_order(&self, tx: &mut SiteTx) {
        let moved = self.changes().filter(|(before, turn)| before.position != turn.position);
        let chats: BTreeMap<_, _> = moved.map(|(_, turn)| (turn.chat, turn.chat_key.clone())).collect();
        for (chat, chat_id) in chats {
            tx.emit(Event::QueueReordered { chat_id, job_ids: self.waiting_in(chat).map(|turn| turn.id).collect() });
        }
    }
}
