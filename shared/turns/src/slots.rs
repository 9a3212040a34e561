//! Brings the slots in Redis back in line with Postgres.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use plait_db::Db;
use plait_domain::{SiteId, TurnId, limits::RUNNING_CHATS_PER_SITE};
use plait_live::Live;
use plait_protocol::Refusal;

use crate::Queues;

pub async fn reconcile_slots(db: &Db, live: &Live) -> Result<()> {
    let mut recorded: HashMap<SiteId, BTreeSet<TurnId>> = HashMap::new();
    for row in db.query("SELECT site_id, id FROM turns WHERE slot IS NOT NULL", &[]).await? {
        recorded.entry(row.get(0)).or_default().insert(row.get(1));
    }
    let held = live.held_slots().await?;
    let differing: BTreeSet<SiteId> =
        held.keys().chain(recorded.keys()).filter(|site| held.get(site) != recorded.get(site)).copied().collect();

    // The comparison was made without locks, so each site is read again under its own.
    for site in differing {
        let (_locked, holders): (_, Vec<TurnId>) = match Queues::lock(db, site).await {
            Ok((tx, queues)) => (Some(tx), queues.holders().map(|turn| turn.id).collect()),
            // After a restore from backup, Redis may know sites that Postgres does not.
            Err(error) if error.is::<Refusal>() => (None, Vec::new()),
            Err(error) => return Err(error),
        };
        live.reserve_slots(site, RUNNING_CHATS_PER_SITE, &holders, &[]).await?;
    }
    Ok(())
}
