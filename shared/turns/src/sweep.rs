//! Finds the turns that a crash or an outage left waiting, and puts them back on the ordinary path.

use anyhow::Result;
use plait_broker::{Queue, Work};
use plait_db::Db;
use plait_domain::TurnState;
use plait_sites::Platform;
use plait_telemetry::metrics;

pub use crate::slots::reconcile_slots;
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

/// Starts the messages that found Redis away.
pub async fn admit_stalled(db: &Db) -> Result<()> {
    let sql = "SELECT DISTINCT site_id FROM turns WHERE state <> 'ended' AND state = 'waiting' AND retry_at < now()";
    for row in db.query(sql, &[]).await? {
        let (mut tx, queues) = Queues::lock(db, row.get(0)).await?;
        queues.store(&mut tx).await;
        tx.commit().await?;
    }
    Ok(())
}
