//! Finds the turns that a crash or an outage left waiting, and puts them back on the ordinary path.

use anyhow::Result;
use plait_broker::{Queue, Work};
use plait_db::Db;
use plait_domain::{SiteId, TurnState, WorkspaceId};
use plait_protocol::Event;
use plait_sites::Platform;
use plait_telemetry::metrics;

pub use crate::slots::{reconcile_slots, resync_site};
use crate::{LEASE, Queues, turn::RESEND_SECONDS};

/// Frees the turns whose workers have stopped renewing them.
pub async fn reap_expired_leases(db: &Db) -> Result<()> {
    // No worker could renew while Postgres was down, so each gets a whole lease after its restart.
    let sql = "SELECT DISTINCT site_id FROM turns
               WHERE state = 'running' AND lease_until < now()
                   AND pg_postmaster_start_time() + make_interval(secs => $1) < now()";
    for row in db.query(sql, &[&LEASE.as_secs_f64()]).await? {
        let (mut tx, mut queues) = Queues::lock(db, row.get(0)).await?;
        for turn in queues.iter_mut().filter(|turn| turn.state == TurnState::Running && turn.lease_has_expired) {
            tracing::warn!("the worker of job {} stopped answering; another will go on", turn.id);
            metrics::turn_lost();
            turn.state = TurnState::Ready;
            turn.lost_claims += 1;
        }
        // A frozen worker is dealt messages until the broker gives up on it, so enough more are sent to fill its hand.
        (0..Queue::Turns.prefetch()).for_each(|_| tx.hand_out(Queue::Turns, None));
        queues.store(&mut tx).await;
        tx.commit().await?;
    }
    Ok(())
}

/// Sends another message for each turn that has gone unclaimed.
pub async fn resend_unclaimed(platform: &Platform) -> Result<()> {
    let overdue = "SELECT site_id FROM turns WHERE state = 'ready' AND retry_at < now() LIMIT 1";
    let Some(overdue) = platform.db.query_opt(overdue, &[]).await? else { return Ok(()) };
    // Any message serves any turn, so while some wait in the queue the workers are merely busy.
    if platform.broker.has_backlog(Queue::Turns, overdue.get(0)).await? {
        return Ok(());
    }
    let sql = "UPDATE turns SET retry_at = now() + make_interval(secs => $1)
               WHERE id IN (SELECT id FROM turns WHERE state = 'ready' AND retry_at < now()
                            LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
               RETURNING site_id, trace_parent";
    for row in platform.db.query(sql, &[&RESEND_SECONDS]).await? {
        platform.broker.send(Work { queue: Queue::Turns, site: row.get(0), trace_parent: row.get(1) });
    }
    Ok(())
}

/// Tries again for the messages that found Redis away, or that wait for credits and may have missed their wake-up.
pub async fn admit_stalled(db: &Db) -> Result<()> {
    let sql = "WITH due AS (
                   UPDATE turns SET retry_at = now() + make_interval(secs => $1)
                   WHERE id IN (SELECT id FROM turns WHERE state <> 'ended' AND state = 'waiting' AND retry_at < now()
                                FOR NO KEY UPDATE SKIP LOCKED)
                   RETURNING site_id, created_at
               )
               SELECT site_id FROM due GROUP BY site_id ORDER BY min(created_at)";
    for row in db.query(sql, &[&RESEND_SECONDS]).await? {
        resync_site(db, row.get(0)).await?;
    }
    Ok(())
}

/// Has the queues of each site whose plan changed act on that: those of one workspace, or of all.
pub async fn apply_new_terms(db: &Db, workspace: Option<WorkspaceId>) -> Result<()> {
    let sql = "SELECT id FROM sites WHERE has_new_terms AND workspace_id = coalesce($1, workspace_id)";
    for row in db.query(sql, &[&workspace]).await? {
        let site: SiteId = row.get(0);
        let take = "UPDATE sites SET has_new_terms = false WHERE id = $1 AND has_new_terms RETURNING id";
        let (mut tx, queues, taken) = Queues::lock_reading(db, site, (take, &[&site])).await?;
        if !taken.is_empty() {
            tx.emit(Event::SiteUpdated);
            queues.store(&mut tx).await;
            tx.commit().await?;
        }
    }
    Ok(())
}
