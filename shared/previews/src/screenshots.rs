//! How the merged site last looked in a browser. Each landing marks the site, and nobody waits for the picture.

use anyhow::Result;
use bytes::Bytes;
use plait_db::{Db, Json, params};
use plait_domain::{ObjectId, SiteId};
use plait_protocol::{Event, Refusal, context::PageError};

/// The site that was looked at longest ago, among those that have changed and have since been left alone for a moment.
pub async fn claim_next(db: &Db) -> Result<Option<SiteId>> {
    let sql = "INSERT INTO screenshots (site_id, lease_until)
               SELECT s.id, now() + interval '5 minutes' FROM sites s LEFT JOIN screenshots p ON p.site_id = s.id
               WHERE s.needs_screenshot AND coalesce(p.lease_until < now(), true) AND coalesce(
                   (SELECT created_at FROM backups WHERE site_id = s.id ORDER BY number DESC LIMIT 1) < now() - interval '2 seconds', true)
               ORDER BY p.lease_until NULLS FIRST LIMIT 1
               ON CONFLICT (site_id) DO UPDATE SET lease_until = excluded.lease_until WHERE screenshots.lease_until < now()
               RETURNING site_id";
    Ok(db.query_opt(sql, &[]).await?.map(|row| row.get(0)))
}

/// With no `image`, the last one stays.
pub async fn store(
    db: &Db,
    site: SiteId,
    commit: ObjectId,
    image: Option<Bytes>,
    errors: Vec<PageError>,
) -> Result<()> {
    let mut tx = db.lock_site(site).await?;
    tx.site.online.has_page_errors = !errors.is_empty() && tx.site.head_commit == commit;
    image.iter().for_each(|_| tx.emit(Event::ScreenshotUpdated { commit }));
    tx.write(
        "WITH done AS (UPDATE sites SET needs_screenshot = head_commit <> $2 WHERE id = $1)
         UPDATE screenshots SET image = coalesce($3, image), errors = $4, lease_until = now(),
             image_commit = CASE WHEN $3::bytea IS NULL THEN image_commit ELSE $2 END
         WHERE site_id = $1",
        params![site, commit, image.map(Vec::from), Json(errors)],
    );
    tx.commit().await.map(drop)
}

pub async fn read(db: &Db, site: SiteId) -> Result<Vec<u8>> {
    let row = db.query_opt("SELECT image FROM screenshots WHERE site_id = $1", &[&site]).await?;
    Ok(row.and_then(|row| row.get(0)).ok_or(Refusal::NotFound("screenshot"))?)
}
