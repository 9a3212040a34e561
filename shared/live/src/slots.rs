//! Running-chat slots: for each site, the set of turns that hold one.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use plait_domain::{Credits, SiteId, TurnId, WaitCounts, WorkspaceId};
use redis::Cmd;

use crate::{Live, signals::WAKES};

/// A turn that has a slot in Postgres, and what it should have set aside.
pub type Holder = (TurnId, Option<Credits>);

pub struct Reservation<'a> {
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub limit: i16,
    pub holders: &'a [Holder],
    pub candidates: &'a [TurnId],
    /// How many of them, from the first, set nothing aside.
    pub exempt: usize,
    /// What the other candidates must set credits aside from, if they must.
    pub balance: Option<Credits>,
}

#[derive(Default)]
pub struct Reserved {
    /// How many of the candidates, from the first, may start.
    pub granted: usize,
    /// Present when it is credits that hold the rest back.
    pub shortage: Option<WaitCounts>,
}

pub struct SiteSlots {
    pub workspace: WorkspaceId,
    pub turns: BTreeSet<TurnId>,
}

impl Live {
    /// Sets the site's slots and holds to those of `holders`, then adds what fits of the candidates.
    pub async fn reserve(&self, wanted: Reservation<'_>) -> Result<Reserved> {
        let Reservation { site, workspace, limit, holders, candidates, exempt, balance } = wanted;
        let units = |credits: Option<Credits>| credits.map(|credits| credits.units().to_string()).unwrap_or_default();
        let mut reserve = redis::pipe();
        reserve.cmd("EVAL").arg(include_str!("reserve.lua")).arg(4);
        reserve.arg(self.slots_key(site)).arg(self.server.key("slots")).arg(self.hold_keys(workspace));
        reserve.arg(site.to_string()).arg(workspace.to_string()).arg(self.server.key(WAKES));
        reserve.arg(limit).arg(Credits::ROOM.units()).arg(units(balance)).arg(holders.len()).arg(exempt);
        for (turn, hold) in holders {
            reserve.arg(turn.to_string()).arg(units(*hold));
        }
        for turn in candidates {
            reserve.arg(turn.to_string());
        }
        let ((granted, held, holding_chats),) = self.server.run(&reserve).await?;
        let counts = WaitCounts::Credits { held_credits: Credits::from_units(held), holding_chats };
        Ok(Reserved { granted, shortage: (holding_chats > 0).then_some(counts) })
    }

    /// Call after the commit that ended the turn, and after releasing its hold: a hold is found through its slot.
    pub fn release_slot(&self, site: SiteId, turn: TurnId) {
        self.post(Cmd::srem(self.slots_key(site), turn.to_string()));
    }

    /// The holders on every site that has reserved a slot since its slots were last set to none.
    pub async fn held_slots(&self) -> Result<HashMap<SiteId, SiteSlots>> {
        let (sites,): (Vec<(String, String)>,) =
            self.server.run(redis::pipe().hgetall(self.server.key("slots"))).await?;
        let mut held = HashMap::new();
        for sites in sites.chunks(1000) {
            let mut read = redis::pipe();
            for (site, _) in sites {
                read.smembers(self.slots_key(site.clone().into()));
            }
            let holders: Vec<Vec<String>> = self.server.run(&read).await?;
            for ((site, workspace), turns) in sites.iter().cloned().zip(holders) {
                let turns = turns.into_iter().map(TurnId::from).collect();
                held.insert(site.into(), SiteSlots { workspace: workspace.into(), turns });
            }
        }
        Ok(held)
    }

    fn slots_key(&self, site: SiteId) -> String {
        self.server.key(format_args!("slots:{site}"))
    }
}
