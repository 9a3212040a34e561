//! How many requests this node takes from one caller.

use std::{hash::Hash, net::IpAddr, num::NonZeroU32, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};
use plait_accounts::{access::Credential, network_of};
use plait_protocol::Refusal;
use tokio::time::sleep;

/// After a pause, this many seconds' worth may come at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// Such a request can cost a password hash.
const WITHOUT_CREDENTIAL_PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();

pub(crate) struct RateLimits {
    credentials: DefaultKeyedRateLimiter<Credential>,
    addresses: DefaultKeyedRateLimiter<IpAddr>,
}

impl RateLimits {
    pub fn new(per_second: NonZeroU32) -> Self {
        let quota = |rate: NonZeroU32| Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Self {
            credentials: DefaultKeyedRateLimiter::keyed(quota(per_second)),
            addresses: DefaultKeyedRateLimiter::keyed(quota(WITHOUT_CREDENTIAL_PER_SECOND)),
        }
    }

    pub fn count(&self, credential: &Credential) -> Result<(), Refusal> {
        count(&self.credentials, credential)
    }

    pub fn count_stranger(&self, address: IpAddr) -> Result<(), Refusal> {
        count(&self.addresses, &network_of(address))
    }

    /// Never returns. Forgets callers whose allowance has refilled.
    pub async fn keep_small(&self) {
        loop {
            sleep(Duration::from_secs(BURST_SECONDS.get().into())).await;
            self.credentials.retain_recent();
            self.addresses.retain_recent();
        }
    }
}

fn count<K: Hash + Eq + Clone>(limiter: &DefaultKeyedRateLimiter<K>, key: &K) -> Result<(), Refusal> {
    let wait = |until: governor::NotUntil<_>| until.wait_time_from(limiter.clock().now());
    limiter.check_key(key).map_err(|until| Refusal::RateLimited { seconds: wait(until).as_secs() + 1 })
}
