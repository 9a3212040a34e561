//! Keeps a site's list of packs short, so that opening it costs the same however long its history is.

use anyhow::Result;
use plait_db::{Site, params};
use plait_domain::ObjectId;
use tokio::task::spawn_blocking;

use crate::{Platform, packs};

const PACKS_BETWEEN_COMPACTIONS: i64 = 200;
const PACKS_PER_TIER: usize = 6;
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
    tx.site.stored_bytes -= sizes.iter().filter(|(number, _)| *number >= first).map(|(_, size)| size).sum::<i64>();
    if let Some(stored) = stored {
        packs::insert(&mut tx, last, stored);
    }
    tx.site.packs.compacted_to = last;
    tx.commit().await.map(drop)
}

/// Every pack since the last compaction, and then, as a counter carries, each full set of older packs that
/// cover about as much history each. An object is rewritten a logarithmic number of times.
fn first_to_fold(newest_first: &[(i64, i64)], compacted_to: i64) -> i64 {
    // A large import is not worth rewriting for the sake of the small packs after it.
    let floor = newest_first.iter().find(|(number, size)| *number == 1 && *size > LARGE_PACK_BYTES).map_or(0, |_| 1);
    let last = newest_first.first().map_or(0, |(number, _)| *number);
    let older =
        newest_first.iter().map(|(number, _)| *number).filter(|number| (floor + 1..=compacted_to).contains(number));
    let ends: Vec<i64> = older.chain([floor]).collect();
    let mut kept = 0;
    while let Some(set) = ends.get(kept..kept + PACKS_PER_TIER)
        && set.windows(2).all(|pack| pack[0] - pack[1] <= 2 * (last - set[0]))
    {
        kept += PACKS_PER_TIER - 1;
    }
    ends[kept] + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_history_stays_in_few_packs_and_is_seldom_rewritten() {
        let (mut packs, mut rewritten, mut compacted_to) = (vec![(1, 2 * LARGE_PACK_BYTES)], 0, 0);
        for last in (1..=1000).map(|compaction| compaction * 200) {
            packs.insert(0, (last, 1));
            let first = first_to_fold(&packs, compacted_to);
            packs.retain(|(number, _)| *number < first || *number == last);
            (rewritten, compacted_to) = (rewritten + last - first, last);
            assert!(packs.len() <= 22 && first > 1, "{packs:?}");
        }
        assert!(rewritten < 5 * compacted_to, "{rewritten}");
    }
}
