//! A node's exclusive, expiring hold on a preview.

use std::time::Duration;

use anyhow::Result;
use plait_accounts::secrets;
use plait_db::{Db, params};
use plait_domain::SiteId;
use plait_protocol::{Event, previews::PreviewState};
use plait_turns::LEASE;

use crate::placement;

pub struct Claim {
    pub site: SiteId,
    pub secret: String,
}

impl Claim {
    /// The node can get ready to answer for it before it is taken.
    pub fn prepare(site: SiteId) -> Result<Self> {
        Ok(Self { site, secret: secrets::generate()? })
    }

    /// False if another node was quicker, or the preview is no longer wanted.
    pub async fn take(&self, db: &Db, address: &str) -> Result<bool> {
        let sql = "UPDATE previews SET claim = $2, address = $3, used_at = now(), retry_at = now() + make_interval(secs => $4)
                   WHERE site_id = $1 AND claim IS NULL RETURNING site_id";
        let (mut tx, [taken]) = db
            .lock_site_reading(self.site, [(sql, &[&self.site, &self.secret, &address, &LEASE.as_secs_f64()])])
            .await?;
        if !taken.is_empty() {
            tx.emit(Event::PreviewUpdated { state: PreviewState::Starting, error: None });
        }
        tx.commit().await.map(|_| !taken.is_empty())
    }

    /// False once the preview is no longer this claim's.
    pub async fn renew(&self, db: &Db, unused_for: Duration) -> Result<bool> {
        let sql = "UPDATE previews SET retry_at = now() + make_interval(secs => $3), used_at = now() - make_interval(secs => $4)
                   WHERE site_id = $1 AND claim = $2 RETURNING site_id";
        Ok(db
            .query_opt(sql, &[&self.site, &self.secret, &LEASE.as_secs_f64(), &unused_for.as_secs_f64()])
            .await?
            .is_some())
    }

    pub async fn report(&self, db: &Db, state: PreviewState, error: Option<String>) -> Result<()> {
        let sql = "UPDATE previews SET state = $3, error = $4
                   WHERE site_id = $1 AND claim = $2 AND (state, error) IS DISTINCT FROM ($3, $4) RETURNING site_id";
        let (mut tx, [changed]) =
            db.lock_site_reading(self.site, [(sql, &[&self.site, &self.secret, &state, &error])]).await?;
        if changed.is_empty() {
            return Ok(());
        }
        tx.site.online.is_previewing |= state == PreviewState::Ready;
        if state == PreviewState::Ready {
            let first = "UPDATE sites SET needs_screenshot = true WHERE id = $1 AND NOT EXISTS (SELECT FROM screenshots WHERE site_id = $1)";
            tx.write(first, params![self.site]);
        }
        tx.emit(Event::PreviewUpdated { state, error });
        tx.commit().await.map(drop)
    }

    pub async fn release(&self, db: &Db) -> Result<()> {
        placement::stop(db, self.site, Some(&self.secret), None).await
    }
}
