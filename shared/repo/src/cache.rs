//! This node's cache of sites' objects, bounded in memory, disk and count.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use anyhow::Result;
use parking_lot::Mutex;
use plait_domain::SiteId;

use crate::{BlobKey, Blobs, Held, Objects};

const MEMORY_BYTES: u64 = 256 << 20;
const DISK_BYTES: u64 = 8 << 30;
/// Each cached site can keep a few pack files open.
const SITES: usize = 500;
const LOADS_BETWEEN_EVICTIONS: u64 = 16;

/// One of a site's packs, as Postgres lists it.
pub enum PackRow {
    Inline(Vec<u8>),
    Stored(BlobKey),
}

#[derive(Clone)]
pub struct ObjectCache {
    pub blobs: Blobs,
    folder: PathBuf,
    sites: Arc<Mutex<Sites>>,
}

#[derive(Default)]
struct Sites {
    loads: u64,
    by_id: HashMap<SiteId, Slot>,
}

#[derive(Default)]
struct Slot {
    last_load: u64,
    /// With the compaction that it reflects. Locked while loading, so that one fetch serves every waiter.
    objects: Arc<tokio::sync::Mutex<Option<(i64, Objects)>>>,
}

impl ObjectCache {
    pub fn new(blobs: Blobs, folder: PathBuf) -> Self {
        Self { blobs, folder, sites: Arc::default() }
    }

    /// The site's objects up to pack `last`. `list` gives the packs that are not held, and the last number that it saw.
    pub async fn load<F>(
        &self,
        site: SiteId,
        last: i64,
        compacted_to: i64,
        list: impl FnOnce(Held) -> F,
    ) -> Result<Objects>
    where
        F: Future<Output = Result<(Vec<PackRow>, i64)>>,
    {
        let slot = self.slot(site);
        let mut cached = slot.lock().await;
        // After a compaction the cache starts again, which frees the small packs. Readers keep the old one.
        let (compacted_to, objects) = match &*cached {
            Some((seen, objects)) if *seen >= compacted_to && objects.is_intact() => (*seen, objects.clone()),
            _ => (compacted_to, self.empty()),
        };
        let held = objects.held();
        if held.through < last {
            let (packs, listed_to) = list(held).await?;
            self.add(&objects, packs, cached.as_ref().map(|(_, donor)| donor)).await?;
            objects.hold(listed_to, None);
        }
        *cached = Some((compacted_to, objects.clone()));
        Ok(objects)
    }

    /// Objects that belong to no cached site.
    pub fn empty(&self) -> Objects {
        Objects::new(self.folder.clone())
    }

    pub async fn add(&self, objects: &Objects, packs: Vec<PackRow>, donor: Option<&Objects>) -> Result<()> {
        for pack in packs {
            match pack {
                PackRow::Inline(bytes) => objects.add_inline(&bytes)?,
                PackRow::Stored(key) => objects.add_stored(&self.blobs, &key, donor).await?,
            }
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    /// Makes the next load fetch everything again; for when a read has failed.
    pub fn forget(&self, site: SiteId) {
        let _dropped_outside_the_lock = self.sites.lock().by_id.remove(&site);
    }

    fn slot(&self, site: SiteId) -> Arc<tokio::sync::Mutex<Option<(i64, Objects)>>> {
        let mut sites = self.sites.lock();
        sites.loads += 1;
        let loads = sites.loads;
        let slot = sites.by_id.entry(site).or_default();
        slot.last_load = loads;
        let objects = slot.objects.clone();
        if loads.is_multiple_of(LOADS_BETWEEN_EVICTIONS) {
            let evicted = sites.evict();
            if !evicted.is_empty() {
                tokio::task::spawn_blocking(|| drop(evicted));
            }
        }
        objects
    }
}

impl Sites {
    /// Keeps the most recently used sites that fit, and always the latest.
    fn evict(&mut self) -> Vec<Slot> {
        let size = |slot: &Slot| slot.objects.try_lock().ok().and_then(|cached| Some(cached.as_ref()?.1.size()));
        let mut by_age: Vec<_> = self.by_id.iter().map(|(site, slot)| (slot.last_load, *site, size(slot))).collect();
        by_age.sort_unstable_by_key(|(last_load, ..)| std::cmp::Reverse(*last_load));
        let (mut memory, mut disk) = (0, 0);
        let mut evicted = Vec::new();
        for (rank, (_, site, size)) in by_age.into_iter().enumerate() {
            let size = size.unwrap_or_default();
            (memory, disk) = (memory + size.0, disk + size.1);
            if rank > 0 && (rank >= SITES || memory > MEMORY_BYTES || disk > DISK_BYTES) {
                evicted.extend(self.by_id.remove(&site));
            }
        }
        evicted
    }
}
