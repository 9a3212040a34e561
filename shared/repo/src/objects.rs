//! One site's durable objects on this node: small packs in memory, large ones as files.

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use anyhow::{Context, Result};
use bytes::Bytes;
use git2::{ObjectType, Odb, OdbLookupFlags};
use parking_lot::{Mutex, RwLock};
use plait_domain::ObjectId;
use tempfile::TempDir;

use crate::{
    BlobKey, Blobs, EMPTY_TREE,
    object::{Object, oid},
    pack,
};

#[derive(Clone, Default)]
pub struct Objects(Arc<Shared>);

#[derive(Default)]
struct Shared {
    scratch: PathBuf,
    memory: RwLock<HashMap<ObjectId, Object>>,
    disk: OnceLock<Disk>,
    held: Mutex<Held>,
    memory_bytes: AtomicU64,
    disk_bytes: AtomicU64,
}

/// The numbers of the packs that are here.
#[derive(Clone, Default)]
pub struct Held {
    /// This one and every one before it.
    pub through: i64,
    /// Later ones, which this node wrote itself.
    pub also: Vec<i64>,
}

struct Disk {
    odb: Odb<'static>,
    folder: TempDir,
}

impl Objects {
    /// Holds nothing yet; pack files will go in a folder of their own under `scratch`.
    pub fn new(scratch: PathBuf) -> Self {
        Self(Arc::new(Shared { scratch, ..Shared::default() }))
    }

    pub(crate) fn read(&self, id: ObjectId) -> Result<Object> {
        if let Some(object) = self.0.memory.read().get(&id) {
            return Ok(object.clone());
        }
        if id == EMPTY_TREE {
            return Ok(Object { kind: ObjectType::Tree, data: Bytes::new() });
        }
        let missing = || format!("the git object {id} is not in this node's cache");
        let object = self.0.disk.get().with_context(missing)?.odb.read(oid(id)?).with_context(missing)?;
        Ok(Object { kind: object.kind(), data: Bytes::copy_from_slice(object.data()) })
    }

    pub(crate) fn contains(&self, id: ObjectId) -> Result<bool> {
        let id_on_disk = oid(id)?;
        let on_disk = |disk: &Disk| disk.odb.exists_ext(id_on_disk, OdbLookupFlags::NO_REFRESH);
        Ok(self.0.memory.read().contains_key(&id) || self.0.disk.get().is_some_and(on_disk))
    }

    pub(crate) fn in_memory(&self, id: ObjectId) -> bool {
        self.0.memory.read().contains_key(&id)
    }

    pub(crate) fn remember(&self, objects: impl IntoIterator<Item = (ObjectId, Object)>) {
        let mut memory = self.0.memory.write();
        for (id, object) in objects {
            let size = (object.data.len() + size_of::<(ObjectId, Object)>()) as u64;
            if memory.insert(id, object).is_none() {
                self.0.memory_bytes.fetch_add(size, SeqCst);
            }
        }
    }

    pub fn add_inline(&self, pack: &[u8]) -> Result<()> {
        self.remember(pack::decode(pack)?);
        Ok(())
    }

    /// Downloads a stored pack, unless `donor` has its files to share.
    pub async fn add_stored(&self, blobs: &Blobs, key: &BlobKey, donor: Option<&Objects>) -> Result<()> {
        let disk = self.disk()?;
        // libgit2 finds a pack by its index, so that comes last.
        for extension in ["pack", "idx"] {
            let name = format!("pack/pack-{}.{extension}", key.name());
            let path = disk.folder.path().join(&name);
            if path.exists() {
                continue;
            }
            let shared =
                donor.and_then(Objects::folder).is_some_and(|from| fs::hard_link(from.join(&name), &path).is_ok());
            if !shared {
                let partial = tempfile::NamedTempFile::new_in(disk.folder.path())?;
                blobs.download(key, extension, partial.reopen()?).await?;
                partial.persist(&path)?;
            }
            self.0.disk_bytes.fetch_add(path.metadata()?.len(), SeqCst);
        }
        Ok(disk.odb.refresh()?)
    }

    fn disk(&self) -> Result<&Disk> {
        if let Some(disk) = self.0.disk.get() {
            return Ok(disk);
        }
        let folder = scratch_folder(&self.0.scratch)?;
        fs::create_dir(folder.path().join("pack"))?;
        let odb = open_odb(folder.path())?;
        Ok(self.0.disk.get_or_init(|| Disk { odb, folder }))
    }

    pub(crate) fn folder(&self) -> Option<PathBuf> {
        self.0.disk.get().map(|disk| disk.folder.path().to_owned())
    }

    pub(crate) fn scratch(&self) -> Result<TempDir> {
        scratch_folder(&self.0.scratch)
    }

    /// False once something has deleted the cache's files.
    pub(crate) fn is_intact(&self) -> bool {
        self.0.disk.get().is_none_or(|disk| disk.folder.path().exists())
    }

    pub(crate) fn held(&self) -> Held {
        self.0.held.lock().clone()
    }

    /// Notes that every pack up to `through` is here, and pack `also`.
    pub(crate) fn hold(&self, through: i64, also: Option<i64>) {
        let mut held = self.0.held.lock();
        held.also.extend(also);
        let mut through = held.through.max(through);
        while held.also.contains(&(through + 1)) {
            through += 1;
        }
        held.also.retain(|number| *number > through);
        held.through = through;
    }

    /// Bytes in memory, and bytes on disk.
    pub(crate) fn size(&self) -> (u64, u64) {
        (self.0.memory_bytes.load(SeqCst), self.0.disk_bytes.load(SeqCst))
    }
}

fn scratch_folder(parent: &std::path::Path) -> Result<TempDir> {
    use std::os::unix::fs::PermissionsExt;
    let create = || {
        fs::create_dir_all(parent)?;
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir_in(parent)
    };
    create().with_context(|| format!("creating a folder in {}", parent.display()))
}

pub(crate) fn open_odb(folder: &std::path::Path) -> Result<Odb<'static>> {
    let odb = Odb::new()?;
    odb.add_disk_alternate(folder.to_str().context("the cache folder's path is not UTF-8")?)?;
    Ok(odb)
}
