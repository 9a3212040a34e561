//! Begins a publish. A publisher takes it from there.

use anyhow::Result;
use plait_broker::Queue;
use plait_credits::quota;
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, MemberId, ObjectId, PublishId, TurnId, limits};
use plait_protocol::{Event, Refusal, publishing::PublishStarted};
use plait_telemetry::spans;

use crate::lease::RESEND_SECONDS;

pub enum Starter {
    Member(MemberId),
    Turn(MemberId, TurnId),
    /// By its name.
    DeployHook(String),
}

pub async fn publish_site(db: &Db, actor: Actor) -> Result<PublishStarted> {
    start_at_head(db.lock_site(actor.site).await?, Starter::Member(actor.member)).await
}

pub(crate) async fn start_at_head(mut tx: SiteTx, starter: Starter) -> Result<PublishStarted> {
    quota::allow_growth(&mut tx, 0).await?;
    let commit = tx.site.head_commit;
    let publish_id = start(&mut tx, commit, starter)?;
    tx.commit().await.map(|_| PublishStarted { publish_id })
}

pub fn start(tx: &mut SiteTx, commit: ObjectId, starter: Starter) -> Result<PublishId, Refusal> {
    match tx.site {
        site if site.terms.is_locked => return Err(Refusal::SiteLocked),
        site if site.online.is_publishing => return Err(Refusal::PublishRunning),
        _ => {}
    }
    let (member, turn, hook) = match starter {
        Starter::Member(member) => (Some(member), None, None),
        Starter::Turn(member, turn) => (Some(member), Some(turn), None),
        Starter::DeployHook(name) => (None, None, Some(name)),
    };
    (tx.site.online.is_publishing, tx.site.online.last_publish) = (true, tx.site.online.last_publish + 1);
    let (publish_id, site, trace_parent) =
        (turn.map_or_else(PublishId::generate, Into::into), tx.site, spans::trace_parent());
    tx.write(
        "WITH trimmed AS (UPDATE publishes SET log = '' WHERE site_id = $2 AND number = $4::bigint - $11::bigint)
         INSERT INTO publishes (id, site_id, workspace_id, number, commit, turn_id, trace_parent, retry_at, started_by)
         VALUES ($1, $2, $3, $4, $5, $6, $7, clock_timestamp() + make_interval(secs => $8),
             coalesce($9, (SELECT u.name FROM members m JOIN users u ON u.id = m.user_id WHERE m.id = $10)))",
        params![
            publish_id,
            site.id,
            site.workspace,
            site.online.last_publish,
            commit,
            turn,
            trace_parent.clone(),
            RESEND_SECONDS,
            hook,
            member,
            limits::KEPT_LOGS
        ],
    );
    tx.emit(Event::SitePublishing { publish_id, commit });
    tx.hand_out(Queue::Publishes, trace_parent);
    Ok(publish_id)
}
