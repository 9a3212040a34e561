//! The claims that this worker holds, and the leases that keep them.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use plait_db::Db;
use plait_domain::TurnId;
use plait_telemetry::metrics;
use plait_turns::{Claim, LEASE, Renewal, renew_leases};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const RENEWAL_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Holds(Mutex<HashMap<Claim, (Signals, Instant)>>);

#[derive(Clone, Default)]
pub(crate) struct Signals {
    /// A person pressed Stop.
    pub stop: CancellationToken,
    /// The lease is gone, or may be.
    pub lost: CancellationToken,
}

/// The claim is renewed for as long as this lives, so a turn that panics is not kept alive.
pub(crate) struct Hold<'a> {
    pub signals: Signals,
    claim: Claim,
    holds: &'a Holds,
}

impl Holds {
    pub fn add(&self, claim: Claim) -> Hold<'_> {
        let signals = Signals::default();
        self.0.lock().insert(claim, (signals.clone(), Instant::now()));
        metrics::running_turns_changed(1);
        Hold { signals, claim, holds: self }
    }

    pub fn stop(&self, turn: TurnId) {
        let held = self.0.lock();
        held.iter().filter(|(claim, _)| claim.turn == turn).for_each(|(_, (signals, _))| signals.stop.cancel());
    }

    /// Never returns.
    pub async fn keep_renewing(&self, db: &Db) {
        loop {
            sleep(RENEWAL_PERIOD).await;
            let claims: Vec<Claim> = self.0.lock().keys().copied().collect();
            if claims.is_empty() {
                continue;
            }
            let asked_at = Instant::now();
            let renewals = timeout(LEASE / 2, renew_leases(db, &claims)).await.ok().and_then(Result::ok);
            let mut held = self.0.lock();
            for (index, claim) in claims.iter().enumerate() {
                let Some((signals, renewed_at)) = held.get_mut(claim) else { continue };
                match renewals.as_ref().map(|renewals| renewals[index]) {
                    Some(Renewal::Held { stop_requested }) => {
                        *renewed_at = asked_at;
                        if stop_requested {
                            signals.stop.cancel();
                        }
                    }
                    None if renewed_at.elapsed() < LEASE => {}
                    Some(Renewal::Lost) | None => signals.lost.cancel(),
                }
            }
        }
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.holds.0.lock().remove(&self.claim);
        metrics::running_turns_changed(-1);
    }
}
