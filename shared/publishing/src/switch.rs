//! The transactions that end a publish, or change what visitors get.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_credits::quota;
use plait_db::{SiteTx, params};
use plait_domain::{Actor, PublishId, limits};
use plait_protocol::{
    Done, Event, Refusal,
    publishing::{Publish, PublishStatus},
};
use plait_repo::BlobKey;
use plait_sites::{Platform, packs};
use serde_json::json;

use crate::{
    Claim,
    deploy_hooks::start_next,
    history::{ONE_PUBLISH, publish_in},
    release::Stored,
};

/// A page that was opened under one of these can still load its hashed files.
const REACHABLE_RELEASES: i32 = 4;

/// Puts the release online, unless the claim has been lost. A [`Refusal`] says why the site has no room for it.
pub async fn finish(platform: &Platform, claim: &Claim, release: Stored, log: &str) -> Result<()> {
    let Some(mut tx) = lock_claimed(platform, claim).await? else { return Ok(()) };
    let Stored { key, files, bytes, stored_bytes } = release;
    packs::keep_blob(&mut tx, &key);
    tx.write(
        "UPDATE publishes SET status = 'published', ended_at = now(), log = $2, blob_key = $3, files = $4, bytes = $5,
             stored_bytes = $6
         WHERE id = $1",
        params![claim.id, log.to_owned(), key.0, files, bytes, stored_bytes],
    );
    let publish = put_online(platform, &mut tx, claim.id).await?;
    let freed = drop_old_releases(&mut tx).await?;
    quota::allow_growth(&mut tx, stored_bytes - freed).await?;
    (tx.site.stored_bytes, tx.site.online.is_publishing) = (tx.site.stored_bytes + stored_bytes - freed, false);
    tx.emit(Event::SitePublished(publish));
    start_next(&mut tx, claim.id).await?;
    tx.commit().await.map(drop)
}

pub async fn fail(platform: &Platform, claim: &Claim, error: &str, log: &str) -> Result<()> {
    let Some(mut tx) = lock_claimed(platform, claim).await? else { return Ok(()) };
    tx.write("UPDATE publishes SET log = $2 WHERE id = $1", params![claim.id, log.to_owned()]);
    end_running(platform, &mut tx, Some(error.replace('\0', ""))).await?;
    start_next(&mut tx, claim.id).await?;
    tx.commit().await.map(drop)
}

pub async fn stop_publish(platform: &Platform, actor: Actor, publish: PublishId) -> Result<Publish> {
    let mut tx = platform.db.lock_site(actor.site).await?;
    if read(platform, &mut tx, publish).await?.status == PublishStatus::Running {
        end_running(platform, &mut tx, None).await?;
    }
    let publish = read(platform, &mut tx, publish).await?;
    tx.commit().await.map(|_| publish)
}

/// It is refused while a publish runs, which would replace it moments later.
pub async fn roll_back(platform: &Platform, actor: Actor, publish: PublishId) -> Result<Publish> {
    let mut tx = platform.db.lock_site(actor.site).await?;
    let wanted = read(platform, &mut tx, publish).await?;
    ensure!(wanted.is_kept, Refusal::ReleaseGone);
    ensure!(!tx.site.online.is_publishing, Refusal::PublishRunning);
    ensure!(!tx.site.terms.is_locked, Refusal::SiteLocked);
    if wanted.is_live {
        return Ok(wanted);
    }
    let publish = put_online(platform, &mut tx, publish).await?;
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "site.rolled_back",
        json!({"siteId": actor.site, "number": publish.number}),
    );
    tx.emit(Event::SiteRolledBack(publish.clone()));
    commit_route(tx).await.map(|()| publish)
}

pub async fn unpublish(platform: &Platform, actor: Actor) -> Result<Done> {
    let mut tx = platform.db.lock_site(actor.site).await?;
    end_running(platform, &mut tx, None).await?;
    // What was taken offline must not come back as an earlier release's hashed files.
    let sql = "UPDATE sites SET releases = '{}' WHERE id = $1 AND releases <> '{}' RETURNING id";
    if tx.query_opt(sql, &[&actor.site]).await?.is_some() {
        audit::record(&mut tx, &actor.caller, actor.workspace, "site.unpublished", json!({"siteId": actor.site}));
        tx.emit(Event::SiteUnpublished);
    }
    commit_route(tx).await.map(|()| Done {})
}

/// For a change that the edges must know of by the time that its caller is answered.
pub(crate) async fn commit_route(tx: SiteTx) -> Result<()> {
    let live = tx.live().clone();
    live.announce_route(tx.commit().await?.id).await;
    Ok(())
}

async fn lock_claimed(platform: &Platform, claim: &Claim) -> Result<Option<SiteTx>> {
    let held = "SELECT FROM publishes WHERE id = $1 AND epoch = $2 AND status = 'running' FOR NO KEY UPDATE";
    let (tx, [held]) = platform.db.lock_site_reading(claim.site, [(held, &[&claim.id, &claim.epoch])]).await?;
    Ok((!held.is_empty()).then_some(tx))
}

/// With no `error`, somebody stopped it.
async fn end_running(platform: &Platform, tx: &mut SiteTx, error: Option<String>) -> Result<()> {
    let sql =
        "UPDATE publishes SET status = 'failed', ended_at = now(), error = coalesce($2, 'The publish was stopped.'),
                   was_stopped = $2 IS NULL
               WHERE site_id = $1 AND status = 'running' RETURNING id";
    let site = tx.site.id;
    if let Some(row) = tx.query_opt(sql, &[&site, &error]).await? {
        tx.site.online.is_publishing = false;
        let publish = read(platform, tx, row.get(0)).await?;
        tx.emit(Event::SitePublishFailed(publish));
    }
    Ok(())
}

async fn put_online(platform: &Platform, tx: &mut SiteTx, publish: PublishId) -> Result<Publish> {
    let site = tx.site.id;
    tx.write(
        "UPDATE sites SET releases = ($2::uuid || array_remove(releases, $2))[:$3] WHERE id = $1",
        params![site, publish, REACHABLE_RELEASES],
    );
    tx.after_commit(move |live| live.post_route(site));
    read(platform, tx, publish).await
}

/// Returns the bytes that are freed.
async fn drop_old_releases(tx: &mut SiteTx) -> Result<i64> {
    let sql = "UPDATE publishes p SET blob_key = NULL
               FROM (SELECT id, blob_key FROM publishes WHERE site_id = $1 AND blob_key IS NOT NULL ORDER BY number DESC OFFSET $2) old
               WHERE p.id = old.id AND p.id <> ALL ((SELECT releases FROM sites WHERE id = $1)::uuid[])
               RETURNING old.blob_key, p.stored_bytes";
    let site = tx.site.id;
    let dropped = tx.query(sql, &[&site, &limits::KEPT_RELEASES]).await?;
    dropped.iter().for_each(|row| packs::retire_blob(tx, BlobKey(row.get(0))));
    Ok(dropped.iter().map(|row| row.get::<_, i64>(1)).sum())
}

async fn read(platform: &Platform, tx: &mut SiteTx, publish: PublishId) -> Result<Publish> {
    let site = tx.site.id;
    Ok(publish_in(platform, &tx.query_opt(ONE_PUBLISH, &[&site, &publish]).await?.ok_or(Refusal::NotFound("publish"))?))
}
