//! Secret addresses that start a publish.

use anyhow::Result;
use plait_accounts::{audit, secrets};
use plait_db::{Db, Row, SiteTx, params};
use plait_domain::{Actor, DeployHookId, PublishId, SiteId, limits};
use plait_protocol::{Done, Refusal, check_text, deploy_hooks::*};
use serde_json::json;

use crate::start::{Starter, start, start_at_head};

pub const PATH: &str = "/api/v1/hooks";

pub async fn create(db: &Db, api_url: &str, actor: Actor, name: String) -> Result<DeployHookCreated> {
    check_text("name", &name, limits::NAME_CHARS)?;
    let count = "SELECT count(*) FROM deploy_hooks WHERE site_id = $1";
    let mut tx = plait_sites::lock_with_room(db, actor.site, "deploy hooks", count).await?;
    let (hook_id, secret) = (DeployHookId::generate(), secrets::generate()?);
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "deploy_hook.created",
        json!({"siteId": actor.site, "name": name}),
    );
    let sql = "INSERT INTO deploy_hooks (id, hash, site_id, name) VALUES ($1, $2, $3, $4)";
    tx.write(sql, params![hook_id, secrets::hash(&secret), actor.site, name]);
    tx.commit().await.map(|_| DeployHookCreated { hook_id, url: format!("{api_url}{PATH}/{secret}") })
}

pub async fn list(db: &Db, site: SiteId) -> Result<DeployHookList> {
    let rows = db
        .query("SELECT id, name, created_at, used_at FROM deploy_hooks WHERE site_id = $1 ORDER BY id", &[&site])
        .await?;
    let hook =
        |row: &Row| DeployHook { hook_id: row.get(0), name: row.get(1), created_at: row.get(2), used_at: row.get(3) };
    Ok(DeployHookList { hooks: rows.iter().map(hook).collect() })
}

pub async fn delete(db: &Db, site: SiteId, hook: DeployHookId) -> Result<Done> {
    let deleted =
        db.query_opt("DELETE FROM deploy_hooks WHERE site_id = $1 AND id = $2 RETURNING id", &[&site, &hook]).await?;
    Ok(deleted.map(|_| Done {}).ok_or(Refusal::NotFound("deploy hook"))?)
}

pub async fn call(db: &Db, secret: &str) -> Result<HookCalled> {
    let row = db.query_opt("SELECT site_id, id FROM deploy_hooks WHERE hash = $1", &[&secrets::hash(secret)]).await?;
    let row = row.ok_or(Refusal::NotFound("deploy hook"))?;
    trigger(db, row.get(0), row.get(1)).await
}

/// Callers seldom retry, so a running publish refuses none. If it is of an older commit, one more follows it.
pub async fn trigger(db: &Db, site: SiteId, hook: DeployHookId) -> Result<HookCalled> {
    let used = "UPDATE deploy_hooks SET used_at = now() WHERE site_id = $1 AND id = $2 RETURNING name";
    let (mut tx, [used]) = db.lock_site_reading(site, [(used, &[&site, &hook])]).await?;
    let (name, head): (String, _) = (used.first().ok_or(Refusal::NotFound("deploy hook"))?.get(0), tx.site.head_commit);
    let running =
        "UPDATE publishes SET next_hook = CASE WHEN commit <> $2 THEN $3 END WHERE site_id = $1 AND status = 'running'
                   RETURNING id, commit <> $2";
    match tx.query_opt(running, &[&site, &head, &name]).await? {
        Some(row) => tx.commit().await.map(|_| HookCalled { publish_id: row.get(0), another_follows: row.get(1) }),
        None => Ok(HookCalled {
            publish_id: start_at_head(tx, Starter::DeployHook(name)).await?.publish_id,
            another_follows: false,
        }),
    }
}

/// For the transaction that ends `ended` by itself; stopping it also drops what was to follow.
pub(crate) async fn start_next(tx: &mut SiteTx, ended: PublishId) -> Result<()> {
    if let Some(name) = tx.query_one("SELECT next_hook FROM publishes WHERE id = $1", &[&ended]).await?.get(0) {
        // Only a site that has since been locked refuses.
        let _ = start(tx, tx.site.head_commit, Starter::DeployHook(name));
    }
    Ok(())
}
