//! A plan's limits on sites and stored bytes. They refuse new work, and never the merge of work already done.

use anyhow::{Result, ensure};
use plait_accounts::workspaces;
use plait_db::{Site, SiteTx, Tx};
use plait_domain::{Terms, WorkspaceId};
use plait_protocol::Refusal;

use crate::plans::{PLAN_AND_USE, plan_in};

/// Takes the workspace's lock, and gives the terms of a new site that will store `bytes`.
pub async fn admit_site(tx: &mut Tx, workspace: WorkspaceId, bytes: i64) -> Result<Terms> {
    workspaces::lock(tx, workspace).await?;
    let row = tx.query_one(PLAN_AND_USE, &[&workspace]).await?;
    let limits = plan_in(&row).limits;
    if let Some(limit) = limits.sites {
        ensure!(row.get::<_, i64>("site_count") < limit.into(), Refusal::SiteLimit { limit });
    }
    if let Some(limit) = limits.stored_bytes {
        ensure!(row.get::<_, i64>("used_bytes") + bytes <= limit, Refusal::StorageFull { limit });
    }
    let (open_chats, running_chats) = (limits.open_chats, limits.running_chats);
    Ok(Terms { open_chats, running_chats, workspace_bytes: limits.stored_bytes, is_locked: false })
}

/// `stored` is what all of the workspace's sites store.
pub fn check_growth(terms: Terms, stored: i64) -> Result<(), Refusal> {
    match terms.workspace_bytes {
        _ if terms.is_locked => Err(Refusal::SiteLocked),
        Some(limit) if stored > limit => Err(Refusal::StorageFull { limit }),
        _ => Ok(()),
    }
}

/// What the workspace of `sites s` stores; zero, at no cost, if its plan has no limit.
#[macro_export]
macro_rules! stored_bytes {
    () => {
        "CASE WHEN s.workspace_bytes IS NULL THEN 0
             ELSE (SELECT sum(stored_bytes)::bigint FROM sites WHERE workspace_id = s.workspace_id) END"
    };
}

/// Refuses if the site is locked, or its workspace has no room for `more_bytes`.
pub async fn allow_growth(tx: &mut SiteTx, more_bytes: i64) -> Result<()> {
    let Site { id, terms, .. } = tx.site;
    let stored = tx.query_one(concat!("SELECT ", stored_bytes!(), " FROM sites s WHERE id = $1"), &[&id]).await?;
    Ok(check_growth(terms, stored.get::<_, i64>(0) + more_bytes)?)
}
