//! Keeps a site's list of packs short, so that opening it costs the same however long its history is.

use anyhow::Result;
use plait_db::{Site, params};
use plait_domain::ObjectId;
use tokio::task::spawn_blocking;

use crate::{Platform, packs};

const PACKS_BETWEEN_COMPACTIONS: i64 = 200;
const LARGE_PACK_BYTES: i64 = 1 << 20;

pub fn is_due(site: &Site) -> bool {
    site.packs.last - site.packs.compacted_to >= PACKS_BETWEEN_COMPACTIONS
}

/// Folds the site's latest packs into one. `site` and `roots` must be read under one hold of the site's lock.
///
/// Whatever is named later derives from those roots and from newer packs, so what they do not reach can go.
pub async fn compact(platform: &Platform, site: Site, roots: Vec<ObjectId>) -> Result<()> {
    let (db, last) = (&platform.db, site.packs.last);
    let sizes = "SELECT number, size FROM packs WHERE site_id = $1 AND number <= $2 ORDER BY number DESC";
    let sizes: Vec<(i64, i64)> =
        db.query(sizes, &[&site.id, &last]).await?.iter().map(|row| (row.get(0), row.get(1))).collect();
    let first = first_to_fold(&sizes, site.packs.compacted_to);

    let rows = "SELECT bytes, blob_key FROM packs WHERE site_id = $1 AND number BETWEEN $2 AND $3";
    let folded = db.query(rows, &[&site.id, &first, &last]).await?.iter().map(packs::pack_row).collect();
    let objects = platform.cache.empty();
    platform.cache.add(&objects, folded, None).await?;
    let stored = match spawn_blocking(move || objects.compact(&roots)).await?? {
        Some(pack) => Some(packs::upload(platform, site.id, pack).await?),
        None => None,
    };

    let mut tx = db.lock_site(site.id).await?;
    if tx.site.packs.compacted_to != site.packs.compacted_to {
        return Ok(());
    }
    // A node that listed the old packs a moment ago may still be downloading them.
    tx.write(
        "WITH replaced AS (DELETE FROM packs WHERE site_id = $1 AND number BETWEEN $2 AND $3 RETURNING blob_key)
         INSERT INTO unnamed_blobs SELECT blob_key, now() + interval '1 day' FROM replaced WHERE blob_key IS NOT NULL",
        params![site.id, first, last],
    );
    if let Some(stored) = stored {
        packs::insert(&mut tx, last, stored);
    }
    tx.site.packs.compacted_to = last;
    tx.commit().await.map(drop)
}

/// Every pack since the last compaction, and each older one that is no larger than those after it together.
/// Sizes then at least double with age, so a byte is rewritten a logarithmic number of times.
fn first_to_fold(newest_first: &[(i64, i64)], compacted_to: i64) -> i64 {
    let (mut first, mut total) = (compacted_to + 1, 0);
    for (number, size) in newest_first {
        // A large import is not worth rewriting for the sake of the small packs after it.
        let is_large = *size > total.max(LARGE_PACK_BYTES);
        if *number <= compacted_to && *size > total || *number == 1 && is_large {
            return first.max(number + 1);
        }
        (first, total) = (*number, total + size);
    }
    first
}
