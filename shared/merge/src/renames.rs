//! Pairs deleted files with added ones, by git's measure of likeness.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use anyhow::Result;
use plait_domain::{ObjectId, SitePath};
use plait_repo::{Change, Draft, Mode, Node, blob_id, is_binary};

/// Beyond this many pairs, only files of the same name are compared.
const COMPARED_PAIRS: usize = 250_000;
const CHUNK_BYTES: usize = 64;

type File<'a> = (&'a SitePath, ObjectId);

/// From old path to new. Contents are compared only for the old paths that `matters`.
pub(crate) fn renames<'a>(
    objects: &Draft,
    changes: impl Iterator<Item = &'a Change> + Clone,
    matters: impl Fn(&SitePath) -> bool,
) -> Result<BTreeMap<SitePath, SitePath>> {
    let mut found = BTreeMap::new();
    if !changes.clone().any(|change| change.new.is_none() && matters(&change.path)) {
        return Ok(found);
    }
    // Any two empty files are alike, so git pairs none.
    let empty = blob_id(b"")?;
    let only = |path, here: Option<Node>, there: Option<Node>| {
        here.filter(|node| there.is_none() && node.mode != Mode::Symlink && node.id != empty)
            .map(|node| (path, node.id))
    };
    let mut sources: Vec<File> =
        changes.clone().filter_map(|change| only(&change.path, change.old, change.new)).collect();
    let mut targets: Vec<File> = changes.filter_map(|change| only(&change.path, change.new, change.old)).collect();

    let mut by_content: HashMap<ObjectId, Vec<&SitePath>> = HashMap::new();
    sources.iter().for_each(|(path, id)| by_content.entry(*id).or_default().push(path));
    targets.retain(|(target, id)| {
        let Some(same) = by_content.get_mut(id).filter(|same| !same.is_empty()) else { return true };
        let place = same.iter().take(100).position(|source| source.name() == target.name()).unwrap_or(0);
        found.insert(same.remove(place).clone(), (*target).clone());
        false
    });
    sources.retain(|(path, _)| !found.contains_key(*path) && matters(path));

    let compare_all = sources.len() * targets.len() <= COMPARED_PAIRS;
    let mut by_name: HashMap<&str, Vec<(&SitePath, Chunks)>> = HashMap::new();
    for (path, id) in sources {
        by_name
            .entry(if compare_all { "" } else { path.name() })
            .or_default()
            .push((path, Chunks::of(&objects.read(id)?)));
    }
    let mut pairs = Vec::new();
    for (target, id) in targets {
        let Some(sources) = by_name.get(if compare_all { "" } else { target.name() }) else { continue };
        let chunks = Chunks::of(&objects.read(id)?);
        for (source, theirs) in sources.iter().take(COMPARED_PAIRS.isqrt()) {
            let (likeness, same_name) = (chunks.per_mille_shared(theirs), source.name() == target.name());
            if likeness >= 500 {
                pairs.push(((same_name && likeness >= 750, likeness, same_name), *source, target));
            }
        }
    }
    pairs.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
    let mut taken = HashSet::new();
    for (_, source, target) in pairs {
        if !found.contains_key(source) && taken.insert(target) {
            found.insert(source.clone(), target.clone());
        }
    }
    Ok(found)
}

/// A file as a bag of lines, with long lines cut into pieces.
struct Chunks {
    size: usize,
    bytes_by_hash: HashMap<u64, usize>,
}

impl Chunks {
    fn of(content: &[u8]) -> Self {
        let (is_text, mut bytes_by_hash) = (!is_binary(content), HashMap::new());
        for chunk in content.split_inclusive(|byte| *byte == b'\n').flat_map(|line| line.chunks(CHUNK_BYTES)) {
            let bare = chunk.strip_suffix(b"\r\n").filter(|_| is_text).or(chunk.strip_suffix(b"\n"));
            let mut hasher = DefaultHasher::new();
            bare.unwrap_or(chunk).hash(&mut hasher);
            *bytes_by_hash.entry(hasher.finish()).or_default() += bare.map_or(chunk.len(), |bare| bare.len() + 1);
        }
        Self { size: content.len(), bytes_by_hash }
    }

    fn per_mille_shared(&self, other: &Self) -> usize {
        let larger = self.size.max(other.size);
        if self.size.min(other.size) * 2 < larger {
            return 0;
        }
        let shared =
            self.bytes_by_hash.iter().filter_map(|(hash, bytes)| Some(bytes.min(other.bytes_by_hash.get(hash)?)));
        shared.sum::<usize>() * 1000 / larger
    }
}
