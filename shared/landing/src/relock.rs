//! A worker's part in a merge: making the lock file, outside the lane, and sending the request back.

use anyhow::{Result, anyhow};
use plait_broker::Queue;
use plait_db::Db;
use plait_domain::{MergeRequestId, ObjectId, SiteId};
use plait_packages::{Packages, Unresolved};
use plait_sites::{Platform, packs};
use plait_turns::LEASE;
use tokio::time::sleep;

use crate::{lane::FAILURES_PER_REQUEST, request::RESEND_SECONDS};

/// Takes one of the site's requests that needs a lock file, unless four are being worked on.
/// Without `packages`, this worker has no sandbox.
pub async fn relock_next(platform: &Platform, packages: Option<&Packages>, site: SiteId) -> Result<()> {
    let claim = "UPDATE merge_requests SET relock_lease = now() + make_interval(secs => $2), failures = failures + 1
                 WHERE id = (SELECT id FROM merge_requests
                             WHERE site_id = $1 AND needs_lock AND coalesce(relock_lease < now(), true)
                                 AND (SELECT count(*) FROM merge_requests
                                      WHERE site_id = $1 AND needs_lock AND relock_lease > now()) < 4
                             ORDER BY position LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
                 RETURNING id, relocks, relock_tree, failures, trace_parent";
    let Some(row) = platform.db.query_opt(claim, &[&site, &LEASE.as_secs_f64()]).await? else { return Ok(()) };
    let (request, relocks, tree): (MergeRequestId, i32, ObjectId) = (row.get(0), row.get(1), row.get(2));

    let resolving = async {
        let refusal = |cause: &str| anyhow!(Unresolved(cause.to_owned()));
        let packages = packages.ok_or_else(|| refusal("this server's sandbox does not work"))?;
        if row.get::<_, i32>(3) > FAILURES_PER_REQUEST {
            return Err(refusal("no worker could run the package manager"));
        }
        let (site, mut objects) = packs::open_head(platform, site).await?;
        let tree = packages.relock(site.workspace, &mut objects, tree).await?;
        Ok((tree, packs::stage(platform, site.id, &objects, tree).await?))
    };
    let (tree, mut pack, cause) = tokio::select! {
        resolved = resolving => match resolved {
            Ok((tree, pack)) => (tree, pack, None),
            Err(error) => (tree, packs::Staged::default(), Some(error.downcast::<Unresolved>()?.0)),
        },
        () = keep_leased(&platform.db, request) => return Ok(()),
    };

    // Two workers' lock files for one round are equally good, so the first to arrive is taken.
    let resubmit = "UPDATE merge_requests SET needs_lock = false, relock_tree = $3, relock_error = $4, failures = 0,
                        retry_at = clock_timestamp() + make_interval(secs => $5)
                    WHERE id = $1 AND relocks = $2 AND needs_lock RETURNING id";
    let (mut tx, [taken]) = platform
        .db
        .lock_site_reading(site, [(resubmit, &[&request, &relocks, &tree, &cause, &RESEND_SECONDS])])
        .await?;
    if !taken.is_empty() {
        pack.attach(&mut tx);
        tx.hand_out(Queue::Merges, row.get(4));
        tx.commit().await?;
    }
    Ok(())
}

/// Returns once the request no longer needs a lock file.
async fn keep_leased(db: &Db, request: MergeRequestId) {
    let renew = "UPDATE merge_requests SET relock_lease = now() + make_interval(secs => $2) WHERE id = $1 AND needs_lock RETURNING id";
    loop {
        sleep(LEASE / 3).await;
        if let Ok(None) = db.query_opt(renew, &[&request, &LEASE.as_secs_f64()]).await {
            return;
        }
    }
}
