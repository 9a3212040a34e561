//! What an edge has read from Postgres. It is read again when Redis says that its site changed, and else every second.

use std::{
    borrow::Borrow,
    hash::Hash,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use moka::future::Cache;
use parking_lot::RwLock;
use plait_domain::SiteId;

const GOOD_FOR: Duration = Duration::from_secs(1);
const ENTRIES: u64 = 100_000;
const GROUPS: usize = 1024;

/// Numbers the changes, and keeps the latest for each group of sites.
pub(crate) struct Changes {
    latest: AtomicU64,
    by_group: [AtomicU64; GROUPS],
}

pub(crate) struct Fresh<K: ToOwned + ?Sized, V> {
    changes: Arc<Changes>,
    slots: Cache<K::Owned, Arc<Slot<V>>>,
}

struct Slot<V> {
    known: RwLock<Option<Known<V>>>,
    loading: tokio::sync::Mutex<()>,
}

struct Known<V> {
    value: Arc<V>,
    /// With none, any change may matter.
    site: Option<SiteId>,
    /// The latest change before it was read.
    after_change: u64,
    read_at: Instant,
}

impl Default for Changes {
    fn default() -> Self {
        Self { latest: AtomicU64::new(0), by_group: std::array::from_fn(|_| AtomicU64::new(0)) }
    }
}

impl Changes {
    pub fn note(&self, site: SiteId) {
        self.of(Some(site)).fetch_max(self.latest.fetch_add(1, SeqCst) + 1, SeqCst);
    }

    fn of(&self, site: Option<SiteId>) -> &AtomicU64 {
        site.map_or(&self.latest, |site| &self.by_group[site.as_u128() as usize % GROUPS])
    }
}

impl<K, V> Fresh<K, V>
where
    K: ToOwned + Hash + Eq + ?Sized,
    K::Owned: Borrow<K> + Hash + Eq + Send + Sync + 'static,
    V: Send + Sync + 'static,
{
    pub fn new(changes: &Arc<Changes>) -> Self {
        Self { changes: changes.clone(), slots: Cache::new(ENTRIES) }
    }

    /// `load` also says which site the value is of.
    pub async fn get(&self, key: &K, load: impl Future<Output = Result<(Option<SiteId>, V)>>) -> Result<Arc<V>> {
        self.read(key, false, load).await
    }

    /// The same, but while Postgres is away the last value stands, so that published sites stay up.
    pub async fn get_or_last(
        &self,
        key: &K,
        load: impl Future<Output = Result<(Option<SiteId>, V)>>,
    ) -> Result<Arc<V>> {
        self.read(key, true, load).await
    }

    pub async fn forget(&self, key: &K) {
        self.slots.invalidate(key).await;
    }

    async fn read(
        &self,
        key: &K,
        keeps_last: bool,
        load: impl Future<Output = Result<(Option<SiteId>, V)>>,
    ) -> Result<Arc<V>> {
        let slot = match self.slots.get(key).await {
            Some(slot) => slot,
            None => {
                let empty = async { Arc::new(Slot { known: RwLock::new(None), loading: Default::default() }) };
                Box::pin(self.slots.get_with(key.to_owned(), empty)).await
            }
        };
        let unchanged = |age: Duration| {
            let known = slot.known.read();
            let is_good = |known: &&Known<V>| {
                known.read_at.elapsed() < age && self.changes.of(known.site).load(SeqCst) <= known.after_change
            };
            known.as_ref().filter(is_good).map(|known| known.value.clone())
        };
        if let Some(value) = unchanged(GOOD_FOR) {
            return Ok(value);
        }
        let _loading = match (slot.loading.try_lock(), unchanged(Duration::MAX).filter(|_| keeps_last)) {
            (Ok(loading), _) => loading,
            (Err(_), Some(aged)) => return Ok(aged),
            (Err(_), None) => slot.loading.lock().await,
        };
        if let Some(value) = unchanged(GOOD_FOR) {
            return Ok(value);
        }
        let after_change = self.changes.latest.load(SeqCst);
        let loaded = load.await;
        let mut known = slot.known.write();
        let (site, value) = match (loaded, known.as_ref().filter(|_| keeps_last)) {
            (Ok((site, value)), _) => (site, Arc::new(value)),
            (Err(_), Some(last)) => (last.site, last.value.clone()),
            (Err(error), None) => return Err(error),
        };
        *known = Some(Known { value: value.clone(), site, after_change, read_at: Instant::now() });
        Ok(value)
    }
}
