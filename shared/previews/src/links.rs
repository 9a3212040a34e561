//! Links that share a preview with people outside the workspace.

use anyhow::{Result, ensure};
use plait_accounts::{audit, secrets};
use plait_db::{Db, Row, params};
use plait_domain::{Actor, PreviewLinkId, SiteId, limits};
use plait_protocol::{Done, Refusal, check_text, previews::*};
use plait_sites::Platform;
use serde_json::json;

pub const PARAMETER: &str = "plait_link";

pub async fn create(
    platform: &Platform,
    actor: Actor,
    CreatePreviewLink { name, days, .. }: CreatePreviewLink,
) -> Result<PreviewLinkCreated> {
    name.iter().try_for_each(|name| check_text("name", name, limits::NAME_CHARS))?;
    ensure!(
        days.is_none_or(|days| (1..=365).contains(&days)),
        Refusal::InvalidInput("`days` should be 1 to 365.".to_owned())
    );
    let origin = platform.addresses.preview(&plait_sites::slug_of(&platform.db, actor.site).await?);
    let count = "WITH expired AS (DELETE FROM preview_links WHERE site_id = $1 AND expires_at < now())
                 SELECT count(*) FROM preview_links WHERE site_id = $1 AND coalesce(expires_at > now(), true)";
    let mut tx = plait_sites::lock_with_room(&platform.db, actor.site, "preview links", count).await?;
    let (link_id, secret) = (PreviewLinkId::generate(), secrets::generate()?);
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "preview_link.created",
        json!({"siteId": actor.site, "name": name}),
    );
    tx.write(
        "INSERT INTO preview_links (id, hash, site_id, name, expires_at) VALUES ($1, $2, $3, $4, now() + make_interval(days => $5))",
        params![link_id, secrets::hash(&secret), actor.site, name, days.map(i32::from)],
    );
    tx.commit().await.map(|_| PreviewLinkCreated { link_id, url: format!("{origin}/?{PARAMETER}={secret}") })
}

pub async fn list(db: &Db, site: SiteId) -> Result<PreviewLinkList> {
    let sql = "SELECT id, name, created_at, expires_at FROM preview_links
               WHERE site_id = $1 AND coalesce(expires_at > now(), true) ORDER BY id";
    let link = |row: &Row| PreviewLink {
        link_id: row.get(0),
        name: row.get(1),
        created_at: row.get(2),
        expires_at: row.get(3),
    };
    Ok(PreviewLinkList { links: db.query(sql, &[&site]).await?.iter().map(link).collect() })
}

pub async fn revoke(db: &Db, site: SiteId, link: PreviewLinkId) -> Result<Done> {
    let revoked =
        db.query_opt("DELETE FROM preview_links WHERE site_id = $1 AND id = $2 RETURNING id", &[&site, &link]).await?;
    ensure!(revoked.is_some(), Refusal::NotFound("link"));
    db.live().announce_route(site).await;
    Ok(Done {})
}

pub async fn find(db: &Db, site: SiteId, secret: &str) -> Result<Option<PreviewLinkId>> {
    let row = db
        .query_opt("SELECT id FROM preview_links WHERE site_id = $1 AND hash = $2", &[&site, &secrets::hash(secret)])
        .await?;
    Ok(row.map(|row| row.get(0)))
}

pub(crate) async fn is_good(db: &Db, link: PreviewLinkId) -> Result<bool> {
    let sql = "SELECT FROM preview_links WHERE id = $1 AND coalesce(expires_at > now(), true)";
    Ok(db.query_opt(sql, &[&link]).await?.is_some())
}
