//! A worker's exclusive, expiring hold on a turn.

use std::time::Duration;

use anyhow::Result;
use plait_db::{Db, Site, site_columns};
use plait_domain::{SiteId, TurnId, TurnState};

use crate::{Queues, Turn};

pub const LEASE: Duration = Duration::from_secs(6);

/// Proof of having claimed a turn. Every write checks that its epoch is still the turn's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Claim {
    pub site: SiteId,
    pub turn: TurnId,
    pub epoch: i32,
}

pub struct Claimed {
    pub claim: Claim,
    pub turn: Turn,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renewal {
    Held { stop_requested: bool },
    Lost,
}

/// The site of the turn that has waited longest, in the workspace that runs fewest. Of several such workspaces, the
/// one that was last answered longest ago goes first. The search steps from one workspace to the next in the index,
/// so it costs the same however many turns each has waiting.
macro_rules! fairest_site {
    ($when_locked:literal) => {
        concat!(
            "WITH RECURSIVE waiting AS (
                 (SELECT workspace_id FROM turns WHERE state = 'ready' ORDER BY workspace_id LIMIT 1)
                 UNION ALL
                 SELECT next.* FROM waiting w, LATERAL (
                     SELECT workspace_id FROM turns WHERE state = 'ready' AND workspace_id > w.workspace_id
                     ORDER BY workspace_id LIMIT 1
                 ) next
             )
             SELECT ",
            site_columns!(),
            " FROM turns t JOIN sites s ON s.id = t.site_id
              WHERE t.state = 'ready' AND t.workspace_id = (
                  SELECT workspace_id FROM waiting w
                  ORDER BY (SELECT count(*) FROM turns WHERE workspace_id = w.workspace_id AND state = 'running'),
                      (SELECT max(created_at) FROM ledger WHERE workspace_id = w.workspace_id) NULLS FIRST
                  LIMIT 1
              )
              ORDER BY t.admitted_at LIMIT 1 FOR NO KEY UPDATE OF s ",
            $when_locked
        )
    };
}

/// Claims the fairest turn that needs a worker, whichever turn's message prompted this.
pub async fn claim_next(db: &Db) -> Result<Option<Claimed>> {
    loop {
        // Skipping spreads simultaneous claims over sites; waiting makes sure that none is passed over.
        let mut tx = db.begin().await?;
        let site = match tx.query_opt(fairest_site!("SKIP LOCKED"), &[]).await? {
            None => tx.query_opt(fairest_site!(""), &[]).await?,
            found => found,
        };
        let Some(mut tx) = site.map(|site| db.adopt(tx, &site)) else { return Ok(None) };
        let mut queues = Queues::load(&mut tx).await?;
        let Some(turn) = queues.iter_mut().find(|turn| turn.state == TurnState::Ready) else { continue };
        turn.state = TurnState::Running;
        turn.epoch += 1;
        let (claim, turn) = (Claim { site: tx.site.id, turn: turn.id, epoch: turn.epoch }, turn.clone());
        queues.store(&mut tx).await;
        return Ok(Some(Claimed { claim, turn, site: tx.commit().await? }));
    }
}

impl Claim {
    pub(crate) fn holds(&self, turn: &Turn) -> bool {
        turn.state == TurnState::Running && turn.epoch == self.epoch
    }
}

/// Renews every claim in one statement, by the database's clock, and answers for each in order.
pub async fn renew_leases(db: &Db, claims: &[Claim]) -> Result<Vec<Renewal>> {
    // A row that another process has locked is passed over: waiting for it would cost every other lease.
    let sql = "WITH held AS (
                   SELECT t.id, t.stop_requested, c.place
                   FROM unnest($1::uuid[], $2::integer[]) WITH ORDINALITY AS c (id, epoch, place)
                   JOIN turns t ON t.id = c.id AND t.epoch = c.epoch AND t.state = 'running'
               ), renewed AS (
                   UPDATE turns SET lease_until = clock_timestamp() + make_interval(secs => $3)
                   WHERE id IN (SELECT id FROM turns WHERE id IN (SELECT id FROM held) AND state = 'running'
                                FOR NO KEY UPDATE SKIP LOCKED)
               )
               SELECT place, stop_requested FROM held";
    let (turns, epochs): (Vec<TurnId>, Vec<i32>) = claims.iter().map(|claim| (claim.turn, claim.epoch)).unzip();
    let mut renewals = vec![Renewal::Lost; claims.len()];
    for row in db.query(sql, &[&turns, &epochs, &LEASE.as_secs_f64()]).await? {
        renewals[row.get::<_, i64>(0) as usize - 1] = Renewal::Held { stop_requested: row.get(1) };
    }
    Ok(renewals)
}
