//! A publisher's exclusive, expiring hold on a publish.

use anyhow::Result;
use plait_broker::Queue;
use plait_db::{Db, Json, params};
use plait_domain::{ObjectId, PublishId, SiteId, WorkspaceId};
use plait_protocol::publishing::PublishSettings;
use plait_sites::Platform;

pub(crate) const RESEND_SECONDS: f64 = 2.0;
const LEASE_SECONDS: f64 = 6.0;

#[non_exhaustive]
pub struct Claim {
    pub id: PublishId,
    pub site: SiteId,
    pub workspace: WorkspaceId,
    /// From 1.
    pub epoch: i32,
    pub commit: ObjectId,
    pub settings: PublishSettings,
    pub url: String,
    pub trace_parent: Option<String>,
}

/// The site's running publish, unless another publisher has it or the workspace is building all that its plan allows.
pub async fn claim(platform: &Platform, site: SiteId) -> Result<Option<Claim>> {
    let mut tx = platform.db.begin().await?;
    tx.write(
        "SELECT FROM workspaces WHERE id = (SELECT workspace_id FROM sites WHERE id = $1) FOR NO KEY UPDATE",
        params![site],
    );
    let sql = "UPDATE publishes p SET epoch = epoch + 1, lease_until = now() + make_interval(secs => $2), log = ''
               FROM sites s JOIN workspaces w ON w.id = s.workspace_id JOIN plans ON plans.name = w.plan
               WHERE s.id = $1 AND p.site_id = $1 AND p.status = 'running' AND coalesce(p.lease_until < now(), true)
                   AND coalesce(plans.builds > (SELECT count(*) FROM publishes
                       WHERE workspace_id = s.workspace_id AND status = 'running' AND lease_until > now()), true)
               RETURNING p.id, p.workspace_id, p.epoch, p.commit, s.publish_settings, s.slug, p.trace_parent,
                   (SELECT name FROM domains d WHERE site_id = $1 AND verified_at IS NOT NULL ORDER BY verified_at LIMIT 1)";
    let row = tx.query_opt(sql, &[&site, &LEASE_SECONDS]).await?;
    tx.commit().await?;
    Ok(row.map(|row| Claim {
        id: row.get(0),
        site,
        workspace: row.get(1),
        epoch: row.get(2),
        commit: row.get(3),
        settings: row.get::<_, Json<_>>(4).0,
        url: row
            .get::<_, Option<_>>(7)
            .map_or(platform.addresses.published(row.get(5)), |host| platform.addresses.origin(host)),
        trace_parent: row.get(6),
    }))
}

impl Claim {
    /// Also stores the log, if it has grown. False once the publish was stopped, or is another's.
    pub async fn renew(&self, db: &Db, log: Option<&str>) -> Result<bool> {
        let sql = "UPDATE publishes SET lease_until = now() + make_interval(secs => $3), log = coalesce($4, log)
                   WHERE id = $1 AND epoch = $2 AND status = 'running' RETURNING id";
        Ok(db.query_opt(sql, &[&self.id, &self.epoch, &LEASE_SECONDS, &log]).await?.is_some())
    }
}

/// Sends another message for each publish that no publisher holds.
pub async fn resend_waiting(platform: &Platform) -> Result<()> {
    let sql = "UPDATE publishes SET retry_at = now() + make_interval(secs => $1)
               WHERE id IN (SELECT id FROM publishes
                            WHERE status = 'running' AND retry_at < now() AND coalesce(lease_until < now(), true)
                            ORDER BY created_at LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
               RETURNING site_id";
    let sites = platform.db.query(sql, &[&RESEND_SECONDS]).await?.iter().map(|row| row.get(0)).collect();
    platform.broker.resend(Queue::Publishes, sites).await
}
