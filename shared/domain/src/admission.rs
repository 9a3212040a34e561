//! Which of a site's waiting messages may start.

use std::collections::HashSet;

use crate::{ChatId, Terms, TurnId, WaitReason, limits};

/// Background tasks have slots of their own, from this number up.
const FIRST_TASK_SLOT: i16 = 100;

#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    pub id: TurnId,
    pub chat: ChatId,
    pub is_task: bool,
    pub is_paused: bool,
    /// A job that has yet to end.
    pub after: Option<TurnId>,
}

/// What the queues alone say about a waiting message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It starts if this slot, and any credits that it needs, can be reserved.
    Start {
        slot: i16,
    },
    Wait(WaitReason),
}

/// One verdict for each of `waiting`, which is in order. No message passes another of its chat.
pub fn decide(busy_chats: &[ChatId], used_slots: &[i16], waiting: &[Waiting], terms: Terms) -> Vec<Verdict> {
    let mut busy: HashSet<ChatId> = busy_chats.iter().copied().collect();
    let mut paused = HashSet::new();
    let mut free = [
        (0..FIRST_TASK_SLOT, terms.running_chats as usize),
        (FIRST_TASK_SLOT..i16::MAX, limits::RUNNING_TASKS_PER_SITE),
    ]
    .map(|(pool, limit)| {
        let room = limit.saturating_sub(used_slots.iter().filter(|slot| pool.contains(slot)).count());
        pool.filter(|slot| !used_slots.contains(slot)).take(room)
    });
    let verdict = |message: &Waiting| {
        paused.extend(message.is_paused.then_some(message.chat));
        let is_next = busy.insert(message.chat);
        Verdict::Wait(match () {
            () if terms.is_locked => WaitReason::SiteLocked,
            () if paused.contains(&message.chat) => WaitReason::QueuePaused,
            () if !is_next => WaitReason::ChatBusy,
            () if message.after.is_some() => WaitReason::WaitingForJob,
            () => match free[usize::from(message.is_task)].next() {
                Some(slot) => return Verdict::Start { slot },
                None => WaitReason::RunningLimit,
            },
        })
    };
    waiting.iter().map(verdict).collect()
}

/// Whether some of `waiting` wait for each other, so that none of those could ever start.
pub fn is_deadlocked(waiting: &[Waiting]) -> bool {
    let mut left = waiting.to_vec();
    loop {
        let can_start = |(place, message): (usize, &Waiting)| {
            left[..place].iter().all(|ahead| ahead.chat != message.chat)
                && left.iter().all(|other| Some(other.id) != message.after)
        };
        match left.iter().enumerate().position(can_start) {
            Some(place) => drop(left.remove(place)),
            None => return !left.is_empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, WaitReason::*, *};

    fn running(running_chats: i16) -> Terms {
        Terms { open_chats: 10, running_chats, workspace_bytes: None, is_locked: false }
    }

    fn message(chat: ChatId) -> Waiting {
        Waiting { id: TurnId::generate(), chat, is_task: false, is_paused: false, after: None }
    }

    #[test]
    fn the_oldest_message_of_each_idle_chat_takes_a_free_slot() {
        let [a, b, c, d] = [(); 4].map(|()| ChatId::generate());
        assert_eq!(
            decide(&[a], &[1], &[a, b, b, c, d, d].map(message), running(3)),
            [Wait(ChatBusy), Start { slot: 0 }, Wait(ChatBusy), Start { slot: 2 }, Wait(RunningLimit), Wait(ChatBusy)]
        );
    }

    #[test]
    fn tasks_run_two_at_once_beside_the_chats() {
        let [a, b, c, d] = [(); 4].map(|()| message(ChatId::generate()));
        let task = |message| Waiting { is_task: true, ..message };
        assert_eq!(
            decide(&[], &[100], &[task(a), task(b), c, d], running(1)),
            [Start { slot: 101 }, Wait(RunningLimit), Start { slot: 0 }, Wait(RunningLimit)]
        );
    }

    #[test]
    fn a_lowered_limit_or_a_lock_starts_nothing() {
        let [a, b, c] = [(); 3].map(|()| ChatId::generate());
        assert_eq!(decide(&[a, b], &[2, 3], &[message(c)], running(1)), [Wait(RunningLimit)]);
        assert_eq!(decide(&[], &[], &[message(c)], Terms { is_locked: true, ..running(1) }), [Wait(SiteLocked)]);
    }

    #[test]
    fn a_message_that_is_held_back_holds_back_its_chat_and_takes_no_slot() {
        let [a, b, c] = [(); 3].map(|()| ChatId::generate());
        let paused = Waiting { is_paused: true, ..message(a) };
        let dependent = Waiting { after: Some(paused.id), ..message(b) };
        assert_eq!(
            decide(&[], &[], &[paused, message(a), dependent, message(b), message(c)], running(1)),
            [Wait(QueuePaused), Wait(QueuePaused), Wait(WaitingForJob), Wait(ChatBusy), Start { slot: 0 }]
        );
    }

    #[test]
    fn messages_that_wait_for_each_other_through_two_chats_are_found() {
        let [a, b] = [(); 2].map(|()| ChatId::generate());
        let (last_of_a, last_of_b) = (message(a), message(b));
        let first_of_a = Waiting { after: Some(last_of_b.id), ..message(a) };
        let first_of_b = Waiting { after: Some(last_of_a.id), ..message(b) };
        assert!(is_deadlocked(&[first_of_a, first_of_b, last_of_a, last_of_b]));
        assert!(!is_deadlocked(&[first_of_a, last_of_b, last_of_a, first_of_b]));
    }
}
