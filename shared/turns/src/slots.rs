//! Brings the slots and credit holds in Redis back in line with Postgres.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use plait_db::Db;
use plait_domain::{SiteId, TurnId};
use plait_live::{Live, Reservation};
use plait_protocol::Refusal;

use crate::Queues;

/// A hold is made and dropped together with its slot, so comparing the slots finds every difference.
pub async fn reconcile_slots(db: &Db, live: &Live) -> Result<()> {
    let mut recorded: HashMap<SiteId, BTreeSet<TurnId>> = HashMap::new();
    for row in db.query("SELECT site_id, id FROM turns WHERE slot IS NOT NULL", &[]).await? {
        recorded.entry(row.get(0)).or_default().insert(row.get(1));
    }
    let held = live.held_slots().await?;
    let differs = |site: &&SiteId| held.get(site).map(|slots| &slots.turns) != recorded.get(site);
    let differing: BTreeSet<SiteId> = held.keys().chain(recorded.keys()).filter(differs).copied().collect();

    // The comparison was made without locks, so each site is read again under its own.
    for site in differing {
        match (resync_site(db, site).await, held.get(&site)) {
            // After a restore from backup, Redis may know sites that Postgres does not.
            (Err(error), Some(slots)) if error.is::<Refusal>() => {
                let workspace = slots.workspace;
                live.reserve(Reservation {
                    site,
                    workspace,
                    limit: 0,
                    holders: &[],
                    candidates: &[],
                    exempt: 0,
                    balance: None,
                })
                .await?;
            }
            (resynced, _) => resynced?,
        }
    }
    Ok(())
}

/// Sets the site's slots and holds from Postgres, and starts whatever now can.
pub async fn resync_site(db: &Db, site: SiteId) -> Result<()> {
    let (mut tx, queues) = Queues::lock(db, site).await?;
    queues.resyncing().store(&mut tx).await;
    tx.commit().await.map(drop)
}
