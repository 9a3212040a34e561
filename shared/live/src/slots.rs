//! Running-chat slots: for each site, the set of turns that hold one.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use plait_domain::{SiteId, TurnId};
use redis::Cmd;

use crate::Live;

const RESERVE: &str = include_str!("reserve.lua");

impl Live {
    /// Sets the site's slots to `holders`, adds what fits of `candidates`, and says how many did.
    pub async fn reserve_slots(
        &self,
        site: SiteId,
        limit: usize,
        holders: &[TurnId],
        candidates: &[TurnId],
    ) -> Result<usize> {
        let mut reserve = redis::pipe();
        reserve.cmd("EVAL").arg(RESERVE).arg(2).arg(self.slots_key(site)).arg(self.server.key("slots"));
        reserve.arg(site.to_string()).arg(limit).arg(holders.len());
        for turn in holders.iter().chain(candidates) {
            reserve.arg(turn.to_string());
        }
        let (granted,) = self.server.run(&reserve).await?;
        Ok(granted)
    }

    /// Call after the commit that ended the turn.
    pub fn release_slot(&self, site: SiteId, turn: TurnId) {
        self.post(Cmd::srem(self.slots_key(site), turn.to_string()));
    }

    /// The holders on every site that has reserved a slot since its slots were last set to none.
    pub async fn held_slots(&self) -> Result<HashMap<SiteId, BTreeSet<TurnId>>> {
        let (sites,): (Vec<String>,) = self.server.run(redis::pipe().smembers(self.server.key("slots"))).await?;
        let sites: Vec<SiteId> = sites.into_iter().map(SiteId::from).collect();
        let mut held = HashMap::new();
        for sites in sites.chunks(1000) {
            let mut read = redis::pipe();
            for site in sites {
                read.smembers(self.slots_key(*site));
            }
            let holders: Vec<Vec<String>> = self.server.run(&read).await?;
            let holders = holders.into_iter().map(|turns| turns.into_iter().map(TurnId::from).collect());
            held.extend(sites.iter().copied().zip(holders));
        }
        Ok(held)
    }

    fn slots_key(&self, site: SiteId) -> String {
        self.server.key(format_args!("slots:{site}"))
    }
}
