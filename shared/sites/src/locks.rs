//! Which of a site's files and folders are a person's.

use std::sync::Arc;

use anyhow::{Result, ensure};
use plait_db::{Db, Site, SiteTx, params};
use plait_domain::{Actor, Locks, SiteId, SitePath, limits};
use plait_protocol::{Event, Refusal, files::LockList};

/// At least as new as `site`.
pub async fn of(db: &Db, site: &Site) -> Result<Arc<Locks>> {
    Ok(Arc::new(if site.locks_version == 0 { Locks::default() } else { read(db, site.id).await? }))
}

pub async fn list_locks(db: &Db, site: SiteId) -> Result<LockList> {
    Ok(LockList { locks: read(db, site).await?.0.into_iter().collect() })
}

pub async fn lock_path(db: &Db, actor: Actor, path: SitePath) -> Result<LockList> {
    let mut tx = db.lock_site(actor.site).await?;
    add(&mut tx, &path).await?;
    tx.commit().await?;
    list_locks(db, actor.site).await
}

pub async fn unlock_path(db: &Db, actor: Actor, path: SitePath) -> Result<LockList> {
    let mut tx = db.lock_site(actor.site).await?;
    let sql = "DELETE FROM locked_paths WHERE site_id = $1 AND path = $2 RETURNING path";
    tx.query_opt(sql, &[&actor.site, &path.as_str()]).await?.ok_or(Refusal::NotFound("lock"))?;
    note_change(&mut tx);
    tx.commit().await?;
    list_locks(db, actor.site).await
}

pub async fn add(tx: &mut SiteTx, path: &SitePath) -> Result<()> {
    let (site, limit) = (tx.site.id, limits::LOCKS_PER_SITE);
    tx.write("INSERT INTO locked_paths VALUES ($1, $2) ON CONFLICT DO NOTHING", params![site, path.to_string()]);
    let count: i64 = tx.query_one("SELECT count(*) FROM locked_paths WHERE site_id = $1", &[&site]).await?.get(0);
    ensure!(count <= limit, Refusal::TooMany { what: "locks on one site", limit });
    note_change(tx);
    Ok(())
}

pub async fn copy(db: &Db, from: SiteId, to: SiteId) -> Result<()> {
    let mut tx = db.lock_site(to).await?;
    tx.write("INSERT INTO locked_paths SELECT $2, path FROM locked_paths WHERE site_id = $1", params![from, to]);
    note_change(&mut tx);
    tx.commit().await.map(drop)
}

fn note_change(tx: &mut SiteTx) {
    tx.site.locks_version += 1;
    tx.emit(Event::LocksUpdated);
}

async fn read(db: &Db, site: SiteId) -> Result<Locks> {
    let rows = db.query("SELECT path FROM locked_paths WHERE site_id = $1", &[&site]).await?;
    Ok(Locks(rows.iter().map(|row| row.get::<_, String>(0).try_into()).collect::<Result<_, _>>()?))
}
