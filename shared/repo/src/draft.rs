//! A site's durable objects, plus new ones that are not stored yet.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bytes::Bytes;
use git2::ObjectType;
use plait_domain::ObjectId;

use crate::{EMPTY_TREE, Objects, Pack, object::Object, tree};

#[derive(Clone, Default)]
pub struct Draft {
    durable: Objects,
    /// Everything written, even what the cache has: a compaction may have dropped that from storage.
    new: HashMap<ObjectId, Object>,
}

impl Draft {
    pub fn new(durable: Objects) -> Self {
        Self { durable, new: HashMap::new() }
    }

    pub fn durable(&self) -> &Objects {
        &self.durable
    }

    /// Lends the draft to work that is too long for an async thread.
    pub async fn on_own_thread<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Draft) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut lent = std::mem::take(self);
        let (result, returned) = tokio::task::spawn_blocking(move || (work(&mut lent), lent)).await?;
        *self = returned;
        result
    }

    pub fn read(&self, id: ObjectId) -> Result<Bytes> {
        match self.new.get(&id) {
            Some(object) => Ok(object.data.clone()),
            None => Ok(self.durable.read(id)?.data),
        }
    }

    pub fn write_blob(&mut self, content: Bytes) -> Result<ObjectId> {
        self.write(ObjectType::Blob, content)
    }

    pub(crate) fn write(&mut self, kind: ObjectType, data: Bytes) -> Result<ObjectId> {
        let object = Object { kind, data };
        let id = object.id()?;
        self.new.insert(id, object);
        Ok(id)
    }

    /// Leaves out of the next pack any folder that the stored tree `stored` has too, where that differs from `base`.
    pub fn omit_folders_of(&mut self, stored: ObjectId, base: ObjectId) -> Result<()> {
        if stored == base {
            return Ok(());
        }
        self.new.remove(&stored);
        let (stored, base) = (self.read(stored)?, self.read(base)?);
        let before: HashMap<_, _> = tree::parse(&base)?.into_iter().filter(|(_, node)| node.is_folder()).collect();
        for (name, node) in tree::parse(&stored)?.into_iter().filter(|(_, node)| node.is_folder()) {
            self.omit_folders_of(node.id, before.get(name).map_or(EMPTY_TREE, |node| node.id))?;
        }
        Ok(())
    }

    /// The new objects that `root` needs, if there are any. Versions written on the way are left out.
    pub fn pack(&self, root: ObjectId) -> Result<Option<Pack>> {
        let mut seen = HashSet::new();
        let mut objects = Vec::new();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if let Some(object) = self.new.get(&id)
                && seen.insert(id)
            {
                pending.extend(object.children()?.into_iter().map(|(child, _)| child));
                objects.push((id, object.clone()));
            }
        }
        Ok((!objects.is_empty()).then_some(Pack { objects }))
    }

    /// Call once `pack` is the site's pack `number`. A large pack's files must be added first.
    pub fn settle(&mut self, pack: Pack, number: i64) {
        if pack.is_small() {
            self.durable.remember(pack.objects);
        }
        self.durable.hold(0, Some(number));
        self.new.clear();
    }
}
