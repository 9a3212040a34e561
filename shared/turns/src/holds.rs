//! Whether a running turn can afford another response, and what a workspace's running turns have set aside.

use anyhow::{Result, ensure};
use plait_agent::Step;
use plait_credits::ledger;
use plait_db::{Db, Site};
use plait_domain::{Credits, StopReason, Teammate, TurnId, WorkspaceId};
use plait_live::{Growth, Live};
use plait_protocol::{Refusal, credits::CreditState};

use crate::Turn;

/// How a turn stood after its claim or its latest step.
pub struct Budget {
    workspace: WorkspaceId,
    turn: TurnId,
    balance: Option<Credits>,
    allowance: Option<Credits>,
    holds_credits: bool,
    spent: Credits,
    last_cost: Credits,
}

impl Budget {
    pub fn new(site: &Site, turn: &Turn) -> Self {
        let Turn { id, allowance, holds_credits, usage, .. } = *turn;
        let (workspace, balance) = (site.workspace, site.balance);
        Self { workspace, turn: id, balance, allowance, holds_credits, spent: usage.credits, last_cost: Credits::ZERO }
    }

    /// `steps` are those that were just recorded.
    pub fn update(&mut self, site: &Site, turn: &Turn, steps: &[Step]) {
        let last_cost = steps
            .iter()
            .rev()
            .find_map(|step| if let Step::Response(response) = step { Some(response.usage.credits) } else { None });
        *self = Self { last_cost: last_cost.unwrap_or(self.last_cost), ..Self::new(site, turn) };
    }

    /// Call before each request to a model that costs credits. Beside other chats, a turn must be able to set aside
    /// what its last response cost.
    pub async fn reason_to_stop(&self, live: &Live) -> Option<StopReason> {
        if self.balance == Some(Credits::ZERO) {
            return Some(StopReason::OutOfCredits);
        }
        if self.allowance.is_some_and(|left| left <= Credits::ZERO) {
            return Some(StopReason::SpendingCap);
        }
        let must_hold = self.holds_credits && self.spent > Credits::ZERO;
        let needed = self.last_cost.max(Credits::from_units(1));
        (must_hold && !self.can_hold(live, needed, true).await).then_some(StopReason::CreditsReserved)
    }

    /// For an image or a video, which is refused unless all of its price is there and is not another chat's.
    pub async fn set_aside(&self, live: &Live, cost: Credits) -> Result<()> {
        ensure!(self.allowance.is_none_or(|left| left >= cost), Refusal::SpendingCap);
        ensure!(
            self.balance.is_none_or(|balance| balance >= cost) && self.can_hold(live, cost, false).await,
            Refusal::OutOfCredits
        );
        Ok(())
    }

    async fn can_hold(&self, live: &Live, needed: Credits, is_vital: bool) -> bool {
        let Self { workspace, turn, balance: Some(balance), spent, .. } = *self else { return true };
        let wanted = Credits::share_after(spent).max(needed);
        // While Redis is away, the balance alone decides.
        live.grow_hold(Growth { workspace, turn, balance, needed, wanted, is_vital }).await.unwrap_or(true)
    }
}

pub async fn get_credits(db: &Db, Teammate { workspace, .. }: Teammate) -> Result<CreditState> {
    // A hold is released just after its turn's end is committed, so Postgres says which still count.
    let mut holds = db.live().holds(workspace).await.unwrap_or_default();
    let turns: Vec<TurnId> = holds.iter().map(|(turn, _)| *turn).collect();
    let holding = db.query("SELECT id FROM turns WHERE id = ANY($1) AND holds_credits", &[&turns]).await?;
    let holding: std::collections::HashSet<TurnId> = holding.iter().map(|row| row.get(0)).collect();
    // A chat that runs alone has nobody to set anything aside from.
    holds.retain(|(turn, _)| holding.len() > 1 && holding.contains(turn));

    let balance = ledger::balance(db, workspace).await?;
    let held = holds.iter().map(|(_, hold)| *hold).sum::<Credits>().min(balance.unwrap_or_default());
    Ok(CreditState {
        balance: balance.unwrap_or_default(),
        held,
        holding_chats: holds.len(),
        metered: balance.is_some(),
    })
}
