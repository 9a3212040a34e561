//! The one function that decides what starts.

use plait_db::{Site, SiteTx};
use plait_domain::{
    Credits, TurnId, TurnState, WaitCounts, WaitReason,
    admission::{self, Verdict, Waiting},
    limits,
};
use plait_live::{Holder, Reservation, Reserved};

use super::Queues;
use crate::turn::Wait;

impl Queues {
    /// Reserves a slot and credits for each message that may start, and records why the rest wait.
    pub(super) async fn admit(&mut self, tx: &SiteTx) {
        let Site { id: site, workspace, terms, is_built, balance, .. } = tx.site;
        let (busy, slots): (Vec<_>, Vec<_>) = self.iter().filter_map(|turn| Some((turn.chat, turn.slot?))).unzip();
        let verdicts = admission::decide(&busy, &slots, &self.waiting_messages(), terms);
        let starting = self.waiting().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Verdict::Start { .. }));
        // Those that the workspace's own key pays for set nothing aside, and go first so that none waits for credits.
        let (self_paid, paying): (Vec<_>, Vec<_>) = starting.map(|(turn, _)| turn).partition(|turn| turn.is_self_paid);
        let candidates: Vec<TurnId> = self_paid.iter().chain(&paying).map(|turn| turn.id).collect();
        let exempt = self_paid.len();

        // With no credits at all there is nothing to wait for: the turn starts, and is stopped before it asks the model.
        let balance = balance.filter(|balance| *balance > Credits::ZERO && is_built && terms.allows_several_chats());
        let mut reserved = Reserved::default();
        if !candidates.is_empty() || self.is_resyncing {
            let (limit, holders, candidates) =
                (terms.running_chats + limits::RUNNING_TASKS_PER_SITE as i16, &self.as_holders(), &candidates);
            match tx.live().reserve(Reservation { site, workspace, limit, holders, candidates, exempt, balance }).await
            {
                Ok(answer) => reserved = answer,
                Err(error) => tracing::debug!("no slot could be reserved; the sweep will try again: {error:#}"),
            }
        }

        let shortage =
            (reserved.shortage.map_or(WaitReason::Starting, |_| WaitReason::CreditsReserved), reserved.shortage);
        let granted = &candidates[..reserved.granted];
        let running = [(false, terms.running_chats as usize), (true, limits::RUNNING_TASKS_PER_SITE)].map(
            |(tasks, running_limit)| {
                let starting =
                    self.iter().filter(|turn| granted.contains(&turn.id) && turn.chat_key.is_task() == tasks);
                WaitCounts::Running { running_chats: self.running(tasks) + starting.count(), running_limit }
            },
        );
        for (turn, verdict) in self.iter_mut().filter(|turn| turn.is_waiting()).zip(verdicts) {
            let (reason, counts) = match verdict {
                Verdict::Start { slot } if granted.contains(&turn.id) => {
                    (turn.state, turn.slot, turn.wait) = (TurnState::Ready, Some(slot), Wait::default());
                    turn.holds_credits = balance.is_some() && !turn.is_self_paid;
                    continue;
                }
                Verdict::Start { .. } => shortage,
                Verdict::Wait(WaitReason::RunningLimit) => match running[usize::from(turn.chat_key.is_task())] {
                    // A slot is free after all, and this needs only what the message that was to take it needs.
                    WaitCounts::Running { running_chats, running_limit } if running_chats < running_limit => shortage,
                    counts => (WaitReason::RunningLimit, Some(counts)),
                },
                Verdict::Wait(reason) => (reason, None),
            };
            (turn.wait.reason, turn.wait.counts) = (Some(reason), counts);
        }
    }

    pub(super) fn waiting_messages(&self) -> Vec<Waiting> {
        let waiting = self.waiting();
        waiting
            .map(|turn| Waiting {
                id: turn.id,
                chat: turn.chat,
                is_task: turn.chat_key.is_task(),
                is_paused: turn.wait.is_paused,
                after: turn.wait.after,
            })
            .collect()
    }

    fn as_holders(&self) -> Vec<Holder> {
        let holders = self.holders();
        holders.map(|turn| (turn.id, turn.holds_credits.then(|| Credits::share_after(turn.usage.credits)))).collect()
    }
}
