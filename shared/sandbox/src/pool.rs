//! Idle checkouts. One in use is owned by its command, so eviction cannot reach it.

use std::{collections::VecDeque, path::PathBuf};

use anyhow::Result;
use parking_lot::Mutex;
use plait_domain::{SiteId, TurnId};

use crate::checkout::Checkout;

/// Each costs memory for its index, however small it is on disk.
const IDLE_CHECKOUTS: usize = 64;

pub(crate) struct Pool {
    folder: PathBuf,
    cache_bytes: u64,
    owner: Option<u32>,
    /// Least recently used first.
    idle: Mutex<VecDeque<(SiteId, Checkout)>>,
}

impl Pool {
    pub fn new(folder: PathBuf, cache_bytes: u64, owner: Option<u32>) -> Self {
        Self { folder, cache_bytes, owner, idle: Mutex::default() }
    }

    pub fn create(&self) -> Result<Checkout> {
        Checkout::create(&self.folder, self.owner)
    }

    /// The chat's own last checkout, else the site's longest idle one, else a new one.
    pub fn take(&self, site: SiteId, owner: TurnId) -> Result<Checkout> {
        let found = {
            let mut idle = self.idle.lock();
            let own = idle.iter().position(|(_, checkout)| checkout.last_user == Some(owner));
            own.or_else(|| idle.iter().position(|(of, _)| *of == site)).and_then(|place| idle.remove(place))
        };
        match found {
            Some((_, checkout)) if checkout.is_undisturbed() => Ok(checkout),
            _ => self.create(),
        }
    }

    pub fn give_back(&self, site: SiteId, checkout: Checkout) {
        let mut evicted = Vec::new();
        let mut idle = self.idle.lock();
        idle.push_back((site, checkout));
        let size =
            |idle: &VecDeque<(SiteId, Checkout)>| idle.iter().map(|(_, c)| c.disk_use).fold(0, u64::saturating_add);
        while idle.len() > IDLE_CHECKOUTS || size(&idle) > self.cache_bytes {
            evicted.extend(idle.pop_front());
        }
        // Deleting them is slow.
        drop(idle);
    }
}
