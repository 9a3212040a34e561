//! A workspace's sites, and each one's settings.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_db::{Db, Row, SiteTx, params};
use plait_domain::{Actor, SiteId, Standing, Teammate, limits};
use plait_protocol::{
    Event, Refusal, check_text,
    sites::{SiteDetails, SiteList, SiteSummary, UpdateSite},
};
use serde_json::json;

use crate::Platform;

macro_rules! summaries {
    ($condition:literal) => {
        concat!(
            "SELECT id, name, head_commit, is_locked, created_at, viewers_read_chats, offers_wallet,
                 CASE WHEN releases <> '{}' THEN slug END, (SELECT image_commit FROM screenshots WHERE site_id = sites.id)
             FROM sites WHERE ",
            $condition
        )
    };
}

fn summary(platform: &Platform, row: &Row) -> SiteSummary {
    SiteSummary {
        site_id: row.get(0),
        name: row.get(1),
        commit: row.get(2),
        is_locked: row.get(3),
        created_at: row.get(4),
        url: row.get::<_, Option<_>>(7).map(|slug| platform.addresses.published(slug)),
        screenshot_commit: row.get(8),
    }
}

pub async fn list_sites(platform: &Platform, Teammate { caller, workspace, standing }: Teammate) -> Result<SiteList> {
    let sql = summaries!(
        "workspace_id = $1 AND ($2 OR id IN (
             SELECT site_id FROM site_roles JOIN members m ON m.id = member_id WHERE m.user_id = $3 AND m.workspace_id = $1
         )) ORDER BY id DESC"
    );
    let rows = platform.db.query(sql, &[&workspace, &standing.in_workspace.is_some(), &caller.user]).await?;
    Ok(SiteList { sites: rows.iter().map(|row| summary(platform, row)).collect() })
}

pub async fn get_site(platform: &Platform, actor: Actor) -> Result<SiteDetails> {
    let row = platform.db.query_opt(summaries!("id = $1"), &[&actor.site]).await?.ok_or(Refusal::NotFound("site"))?;
    let viewers_read_chats = row.get(5);
    Ok(SiteDetails {
        site: summary(platform, &row),
        workspace_id: actor.workspace,
        viewers_read_chats,
        offers_wallet: row.get(6),
        member_id: actor.member,
        permissions: Standing { viewers_read_chats, ..actor.standing }.permissions(),
    })
}

pub async fn update_site(
    platform: &Platform,
    actor: Actor,
    UpdateSite { name, viewers_read_chats, offers_wallet, .. }: UpdateSite,
) -> Result<SiteDetails> {
    name.iter().try_for_each(|name| check_text("name", name, limits::NAME_CHARS))?;
    let mut tx = platform.db.lock_site(actor.site).await?;
    let detail = json!({"siteId": actor.site, "name": name, "viewersReadChats": viewers_read_chats, "offersWallet": offers_wallet});
    audit::record(&mut tx, &actor.caller, actor.workspace, "site.updated", detail);
    tx.write(
        "UPDATE sites SET name = coalesce($2, name), viewers_read_chats = coalesce($3, viewers_read_chats),
             offers_wallet = coalesce($4, offers_wallet)
         WHERE id = $1",
        params![actor.site, name, viewers_read_chats, offers_wallet],
    );
    tx.emit(Event::SiteUpdated);
    tx.commit().await?;
    get_site(platform, actor).await
}

pub async fn slug_of(db: &Db, site: SiteId) -> Result<String> {
    Ok(db.query_opt("SELECT slug FROM sites WHERE id = $1", &[&site]).await?.ok_or(Refusal::NotFound("site"))?.get(0))
}

/// Locks a site that is to get one more of `what`. `count` takes the site, and says how many it has.
pub async fn lock_with_room(db: &Db, site: SiteId, what: &'static str, count: &'static str) -> Result<SiteTx> {
    let ((tx, [counted]), limit) = (db.lock_site_reading(site, [(count, &[&site])]).await?, limits::ADDRESSES_PER_SITE);
    ensure!(counted[0].get::<_, i64>(0) < limit, Refusal::TooMany { what, limit });
    Ok(tx)
}
