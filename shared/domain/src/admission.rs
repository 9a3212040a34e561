//! Which of a site's waiting messages may start.

use std::collections::HashSet;

use crate::{ChatId, WaitReason};

/// What the queues alone say about a waiting message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It starts if this slot can be reserved.
    Start {
        slot: i16,
    },
    Wait(WaitReason),
}

/// One verdict for each of `waiting`, which lists the chat of every waiting message, oldest first.
pub fn decide(busy_chats: &[ChatId], used_slots: &[i16], waiting: &[ChatId], limit: usize) -> Vec<Verdict> {
    let mut busy: HashSet<ChatId> = busy_chats.iter().copied().collect();
    let mut free = (0..).filter(|slot| !used_slots.contains(slot)).take(limit.saturating_sub(used_slots.len()));
    let verdict = |chat: &ChatId| {
        if !busy.insert(*chat) {
            return Verdict::Wait(WaitReason::ChatBusy);
        }
        free.next().map_or(Verdict::Wait(WaitReason::RunningLimit), |slot| Verdict::Start { slot })
    };
    waiting.iter().map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, WaitReason::*, *};

    #[test]
    fn the_oldest_message_of_each_idle_chat_takes_a_free_slot() {
        let [a, b, c, d] = [(); 4].map(|()| ChatId::generate());
        assert_eq!(
            decide(&[a], &[1], &[a, b, b, c, d, d], 3),
            [Wait(ChatBusy), Start { slot: 0 }, Wait(ChatBusy), Start { slot: 2 }, Wait(RunningLimit), Wait(ChatBusy)]
        );
    }

    #[test]
    fn a_lowered_limit_starts_nothing() {
        let [a, b, c] = [(); 3].map(|()| ChatId::generate());
        assert_eq!(decide(&[a, b], &[2, 3], &[c], 1), [Wait(RunningLimit)]);
    }
}
