//! Folds packs into one, with deltas and without the objects that nothing needs.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
};

use anyhow::{Context, Result};
use git2::{Config, Odb, Repository};
use plait_domain::ObjectId;

use crate::{IndexedPack, Objects, object::oid, objects::open_odb, pack::read_pack_file};

/// Objects are sorted by name, so the one before is nearly always the best base for a delta.
const SETTINGS: &str = "[pack]\nwindow = 1\n";

impl Objects {
    /// One pack of the objects here that `roots` reach, or `None` if they reach none.
    ///
    /// These must be a site's latest packs. Older packs never refer to newer ones, so the walk can stop
    /// at any object that is not here, and its cost does not grow with history.
    pub fn compact(&self, roots: &[ObjectId]) -> Result<Option<IndexedPack>> {
        let repository =
            Repository::from_odb(self.folder().map_or_else(|| Ok(Odb::new()?), |folder| open_odb(&folder))?)?;
        let scratch = self.scratch()?;
        std::fs::write(scratch.path().join("config"), SETTINGS)?;
        repository.set_config(&Config::open(&scratch.path().join("config"))?)?;
        let odb = repository.odb()?;
        let _in_memory = odb.add_new_mempack_backend(1000)?;
        let mut builder = repository.packbuilder()?;

        let mut seen: HashSet<ObjectId> = roots.iter().copied().collect();
        let mut pending: Vec<(ObjectId, u64)> = seen.iter().map(|root| (*root, 0)).collect();
        let paths = RandomState::new();
        while let Some((id, path)) = pending.pop() {
            if !self.contains(id)? {
                continue;
            }
            let object = self.read(id)?;
            if self.in_memory(id) {
                odb.write(object.kind, &object.data)?;
            }
            // libgit2 reads only a name's last 16 characters, so a hash of the whole path stands in for it.
            builder.insert_object(oid(id)?, Some(&format!("{path:016x}")))?;
            let unseen = object.children()?.into_iter().filter(|(child, _)| seen.insert(*child));
            pending.extend(
                unseen.map(|(child, name)| (child, if name.is_empty() { 0 } else { paths.hash_one((path, name)) })),
            );
        }
        if builder.object_count() == 0 {
            return Ok(None);
        }

        builder.write(scratch.path(), 0)?;
        let name = builder.name()?.context("the new pack has no name")?;
        let [pack, index] = ["pack", "idx"].map(|extension| read_pack_file(scratch.path(), name, extension));
        Ok(Some(IndexedPack { pack: pack?, index: index? }))
    }
}
