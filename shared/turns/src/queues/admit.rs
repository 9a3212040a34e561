//! The one function that decides what starts.

use plait_db::{Site, SiteTx};
use plait_domain::{
    Credits, TurnId, TurnState, WaitCounts, WaitReason,
    admission::{self, Verdict, Waiting},
};
use plait_live::{Holder, Reservation};

use super::Queues;
use crate::turn::Wait;

impl Queues {
    /// Reserves a slot and credits for each message that may start, and records why the rest wait.
    pub(super) async fn admit(&mut self, tx: &SiteTx) {
        let Site { id: site, workspace, terms, is_built, balance, .. } = tx.site;
        let (busy, slots): (Vec<_>, Vec<_>) = self.iter().filter_map(|turn| Some((turn.chat, turn.slot?))).unzip();
        let verdicts = admission::decide(&busy, &slots, &self.waiting_messages(), terms);
        let starting = self.waiting().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Verdict::Start { .. }));
        let candidates: Vec<TurnId> = starting.map(|(turn, _)| turn.id).collect();

        // With no credits at all there is nothing to wait for: the turn starts, and is stopped before it asks the model.
        let balance = balance.filter(|balance| *balance > Credits::ZERO && is_built && terms.allows_several_chats());
        let mut reserved = Default::default();
        if !candidates.is_empty() || self.is_resyncing {
            let (limit, holders, candidates) = (terms.running_chats, &self.as_holders(), &candidates);
            match tx.live().reserve(Reservation { site, workspace, limit, holders, candidates, balance }).await {
                Ok(answer) => reserved = answer,
                Err(error) => tracing::debug!("no slot could be reserved; the sweep will try again: {error:#}"),
            }
        }

        let granted = &candidates[..reserved.granted];
        let running = WaitCounts::Running {
            running_chats: slots.len() + granted.len(),
            running_limit: terms.running_chats as usize,
        };
        for (turn, verdict) in self.iter_mut().filter(|turn| turn.is_waiting()).zip(verdicts) {
            let (reason, counts) = match verdict {
                Verdict::Start { slot } if granted.contains(&turn.id) => {
                    (turn.state, turn.slot, turn.wait) = (TurnState::Ready, Some(slot), Wait::default());
                    turn.holds_credits = balance.is_some();
                    continue;
                }
                // A slot is free after all, and these need only what the message that was to take it needs.
                Verdict::Start { .. } | Verdict::Wait(WaitReason::RunningLimit) if granted.len() < candidates.len() => {
                    match reserved.shortage {
                        Some(counts) => (WaitReason::CreditsReserved, Some(counts)),
                        None => (WaitReason::Starting, None),
                    }
                }
                Verdict::Wait(reason) => (reason, (reason == WaitReason::RunningLimit).then_some(running)),
                Verdict::Start { .. } => unreachable!("every candidate was granted"),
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
