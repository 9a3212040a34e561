//! The timer that mends what a crash or an outage left undone. Any number of nodes may run it.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use anyhow::Result;
use plait_broker::{Queue, Work};
use plait_db::report;
use plait_sites::{Platform, packs};
use plait_turns::{LEASE, sweep as turns};
use tokio::{sync::mpsc, time::sleep};

use crate::request::RESEND_SECONDS;

const WAKES_AT_ONCE: usize = 1000;
const PERIOD: Duration = Duration::from_secs(1);
const SLOW_PERIOD: Duration = Duration::from_secs(30);

/// Never returns. The loops are separate, so that one service's outage does not hold up the others' repairs.
pub async fn run(platform: Platform) {
    tokio::join!(
        reap(&platform),
        resend(&platform),
        mend_slots(&platform),
        wake_sites(&platform),
        catch_up_queues(&platform),
        delete_blobs(&platform)
    );
}

async fn reap(platform: &Platform) {
    let mut last_outage: Option<Instant> = None;
    loop {
        sleep(PERIOD).await;
        // Workers could not renew during an outage, so they get a whole lease after it.
        let swept = match last_outage {
            Some(outage) if outage.elapsed() < LEASE => platform.db.query("SELECT", &[]).await.map(drop),
            _ => turns::reap_expired_leases(&platform.db).await,
        };
        if report(swept).is_none() {
            last_outage = Some(Instant::now());
        }
    }
}

async fn resend(platform: &Platform) {
    loop {
        sleep(PERIOD).await;
        if platform.broker.is_connected() {
            report(turns::resend_unclaimed(platform).await);
            report(resend_merges(platform).await);
        }
    }
}

async fn resend_merges(platform: &Platform) -> Result<()> {
    let sql = "UPDATE merge_requests SET retry_at = now() + make_interval(secs => $1)
               WHERE id IN (SELECT id FROM merge_requests
                            WHERE retry_at < now() AND NOT (needs_lock AND coalesce(relock_lease > now(), false))
                            ORDER BY site_id LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
               RETURNING site_id, needs_lock";
    let mut backlogs = std::collections::HashMap::new();
    for row in platform.db.query(sql, &[&RESEND_SECONDS]).await? {
        let (site, queue) = (row.get(0), if row.get(1) { Queue::Locks } else { Queue::Merges });
        let shard = (queue, queue.shard_of(site));
        let has_backlog = match backlogs.get(&shard) {
            Some(known) => *known,
            None => platform.broker.has_backlog(queue, site).await?,
        };
        backlogs.insert(shard, has_backlog);
        // With no consumer running, more messages would only pile up.
        if !has_backlog {
            platform.broker.send(Work { queue, site, trace_parent: None });
        }
    }
    Ok(())
}

async fn mend_slots(platform: &Platform) {
    let mut reconciled: Option<(String, Instant)> = None;
    let mut was_away = false;
    loop {
        sleep(PERIOD).await;
        let incarnation = match platform.live.incarnation().await {
            Ok(incarnation) => incarnation,
            Err(error) => {
                if !std::mem::replace(&mut was_away, true) {
                    tracing::warn!("no new turn can start until Redis answers: {error:#}");
                }
                continue;
            }
        };
        was_away = false;
        if reconciled.as_ref().is_none_or(|(known, at)| *known != incarnation || at.elapsed() > SLOW_PERIOD) {
            let mended = report(turns::reconcile_slots(&platform.db, &platform.live).await);
            reconciled = mended.map(|()| (incarnation, Instant::now()));
        }
        report(turns::admit_stalled(&platform.db).await);
    }
}

/// Starts the messages for which another site has freed credits.
async fn wake_sites(platform: &Platform) {
    let (wake, mut woken) = mpsc::channel(WAKES_AT_ONCE);
    let resyncing = async {
        let mut sites = Vec::new();
        while woken.recv_many(&mut sites, WAKES_AT_ONCE).await > 0 {
            for site in sites.drain(..).collect::<BTreeSet<_>>() {
                report(turns::resync_site(&platform.db, site).await);
            }
        }
    };
    // A wake-up that does not fit is made good by the timer.
    tokio::join!(platform.live.follow_wakes(|site| _ = wake.try_send(site)), resyncing);
}

async fn catch_up_queues(platform: &Platform) {
    loop {
        sleep(PERIOD).await;
        report(turns::apply_new_terms(&platform.db, None).await);
        report(plait_turns::preview_checks::end_overdue(&platform.db).await);
    }
}

async fn delete_blobs(platform: &Platform) {
    loop {
        sleep(SLOW_PERIOD).await;
        report(plait_turns::attachments::delete_unheld(&platform.db).await);
        report(packs::delete_unnamed_blobs(platform).await);
    }
}
