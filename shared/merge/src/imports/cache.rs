//! What each version of a file imports and exports, remembered by its blob's id.

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, LazyLock},
};

use anyhow::Result;
use parking_lot::Mutex;
use plait_domain::{ObjectId, SitePath};
use plait_repo::{Draft, Mode, Node};

use crate::syntax::{Language, Links, links_in};

/// Each of the two generations holds about this many names, of some 100 bytes each.
const NAMES: usize = 100_000;

type Generation = HashMap<(ObjectId, Language), Option<Arc<Links>>>;

/// When the newer generation is full it becomes the older one, so what is still in use survives.
#[derive(Default)]
struct Cache {
    newer: Generation,
    older: Generation,
    names: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

pub(super) fn can_import(path: &SitePath) -> bool {
    Language::of(path.as_str()).is_some_and(Language::can_import)
}

/// `None` for anything but a file that parses.
pub(super) fn links(objects: &Draft, path: &SitePath, node: Option<Node>) -> Result<Option<Arc<Links>>> {
    let node = node.filter(|node| node.mode != Mode::Symlink);
    let Some(key @ (blob, language)) = node.map(|node| node.id).zip(Language::of(path.as_str())) else {
        return Ok(None);
    };
    let remembered = {
        let mut cache = CACHE.lock();
        if let Some(links) = cache.newer.get(&key) {
            return Ok(links.clone());
        }
        cache.older.remove(&key)
    };
    let links = match remembered {
        Some(links) => links,
        None => links_in(language, &objects.read(blob)?).map(Arc::new),
    };
    let mut cache = CACHE.lock();
    if cache.names > NAMES {
        *cache = Cache { older: mem::take(&mut cache.newer), ..Cache::default() };
    }
    cache.names += 1 + links.as_ref().map_or(0, |links| links.imports.len() + links.exports.len());
    cache.newer.insert(key, links.clone());
    Ok(links)
}
