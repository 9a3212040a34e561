//! Takes one site's requests in order. Running two lanes for a site at once is wasteful, never wrong.

use std::time::Instant;

use anyhow::Result;
use plait_db::Site;
use plait_domain::SiteId;
use plait_protocol::LiveEvent;
use plait_repo::Draft;
use plait_sites::{
    Platform, compaction, locks,
    packs::{self, Staged},
};
use plait_telemetry::{metrics, spans};
use plait_turns::chats;
use tracing::Instrument;

use crate::{
    attempt::{Attempt, attempt},
    landings_since,
    request::{self, Pending, Request, Source},
    settle::Settlement,
};

/// After this many, the changes are kept as unmerged, so that they no longer hold up the site.
pub(crate) const FAILURES_PER_REQUEST: i32 = 5;

/// Settles every request that is pending now, and says whether the site is due for [`compact`].
pub async fn run_lane(platform: &Platform, site: SiteId) -> Result<bool> {
    let mut is_due = false;
    while let Some(Pending { site, request, has_more }) = request::oldest_pending(&platform.db, site).await? {
        let span = spans::landing(site.id, request.trace_parent.as_deref());
        match land(platform, site, &request).instrument(span).await {
            Ok(Some((site, more_came))) => {
                is_due = compaction::is_due(&site);
                if !has_more && !more_came {
                    break;
                }
            }
            Ok(None) => {}
            Err(error) => {
                if !plait_db::is_outage(&error) {
                    platform.cache.forget(site.id);
                    request::count_failure(&platform.db, request.id).await?;
                }
                return Err(error);
            }
        }
    }
    Ok(is_due)
}

/// The site afterwards, and whether another turn is waiting to merge. `None` when the site changed meanwhile.
async fn land(platform: &Platform, site: Site, request: &Request) -> Result<Option<(Site, bool)>> {
    let started = Instant::now();
    if let Source::Turn { key, turn, .. } = &request.source {
        platform.live.publish_live(site.id, &LiveEvent::MergeStarted { chat_id: key.clone(), job_id: *turn });
    }
    let (mut objects, mut attempted, mut pack) = (Draft::default(), Attempt::Impossible, Staged::default());
    if request.failures < FAILURES_PER_REQUEST {
        objects = packs::open(platform, &site).await?;
        let (request, locks) = (request.clone(), locks::of(&platform.db, &site).await?);
        attempted = objects.on_own_thread(move |objects| attempt(objects, site.fresh_copy(), &locks, &request)).await?;
        if let Some(root) = attempted.root() {
            pack = packs::stage(platform, site.id, &objects, root).await?;
        }
    }

    let (landings, to_relock) = match &attempted {
        Attempt::Blocked(..) => {
            (landings_since(&platform.db, site.id, request.copy.base, site.head_commit).await?, None)
        }
        Attempt::NeedsLock(copy) => (Vec::new(), Some(*copy)),
        _ => (Vec::new(), None),
    };

    // A single active consumer is not a lock: a merger that was frozen may wake here with a stale view.

    let taken = request::lock_and_take(&platform.db, site.id, request, to_relock).await?;
    let Some((mut tx, queues)) =
        taken.filter(|(tx, _)| (tx.site.head_commit, tx.site.locks_version) == (site.head_commit, site.locks_version))
    else {
        return Ok(None);
    };
    let more_came = request::has_merging_turn(&queues, request.source.turn());
    let result =
        Settlement { tx: &mut tx, request, pack: &mut pack, landings: &landings }.settle(queues, attempted).await?;
    let site = tx.commit().await?;
    metrics::landing(result, started.elapsed());
    pack.settle(platform, &mut objects).await?;
    Ok(Some((site, more_came)))
}

/// Run this outside the lane: it can take seconds.
pub async fn compact(platform: &Platform, site: SiteId) -> Result<()> {
    let mut tx = platform.db.lock_site(site).await?;
    let site = tx.site;
    let roots = [vec![site.head_commit], chats::kept_objects(&mut tx).await?, request::trees(&mut tx).await?].concat();
    drop(tx);
    if compaction::is_due(&site) { compaction::compact(platform, site, roots).await } else { Ok(()) }
}
