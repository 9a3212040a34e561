//! This worker's dependency folders and download caches, each of one workspace, under one disk cap.

use std::{
    collections::HashMap,
    io::Read,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use plait_domain::{ObjectId, WorkspaceId, limits};
use plait_merge::packages::Inputs;
use plait_repo::blob_id;
use plait_sandbox::Sandbox;
use tokio::sync::OnceCell;

use crate::Unresolved;

/// So that a broken manifest or a dead registry does not hold up every command.
const FAILURE_KEPT: Duration = Duration::from_secs(120);
const ENTRIES: usize = 1000;

/// Deleted once nothing holds it.
pub(crate) struct Folder {
    pub path: PathBuf,
    bytes: AtomicU64,
}

pub(crate) struct Store {
    sandbox: Arc<Sandbox>,
    root: PathBuf,
    created: AtomicU64,
    shelf: Arc<Mutex<Shelf>>,
}

/// A workspace, and the hash of the inputs; none for its download cache.
type Key = (WorkspaceId, Option<ObjectId>);
type Slot = Arc<OnceCell<Result<Arc<Folder>, (Unresolved, Instant)>>>;

struct Shelf {
    cache_bytes: u64,
    entries: HashMap<Key, (Slot, Instant)>,
}

impl Store {
    pub fn new(sandbox: Arc<Sandbox>, root: PathBuf, cache_bytes: u64) -> Self {
        let shelf = Arc::new(Mutex::new(Shelf { cache_bytes, entries: HashMap::new() }));
        Self { sandbox, root, created: AtomicU64::new(0), shelf }
    }

    pub fn create(&self) -> Result<Folder> {
        let path = self.own_folder()?.join(format!("site-{}", self.created.fetch_add(1, Relaxed)));
        std::fs::create_dir(&path)?;
        self.sandbox.give(&path).map(|()| Folder { path, bytes: AtomicU64::new(0) })
    }

    /// No sandbox can write here.
    pub fn own_folder(&self) -> Result<PathBuf> {
        self.folder_of("ready")
    }

    pub fn folder_of(&self, owner: impl ToString) -> Result<PathBuf> {
        let path = self.root.join(owner.to_string());
        std::fs::create_dir_all(&path)?;
        self.sandbox.give(&path).map(|()| path)
    }

    pub fn downloads(&self, workspace: WorkspaceId) -> Result<Arc<Folder>> {
        let slot = self.slot((workspace, None));
        if !slot.initialized() {
            let mut folder = self.create()?;
            folder.move_into(&self.folder_of(workspace)?)?;
            let _ = slot.set(Ok(Arc::new(folder)));
        }
        slot.get().and_then(|folder| folder.clone().ok()).context("the download cache was not created")
    }

    /// Simultaneous callers share one install.
    pub async fn get_or_install(
        &self,
        workspace: WorkspaceId,
        inputs: &Inputs,
        install: impl Future<Output = Result<Folder>>,
    ) -> Result<Arc<Folder>> {
        let slot = self.slot(key(workspace, inputs)?);
        let mut fresh = None;
        let installing = async || match install.await {
            Ok(folder) => Ok(Ok(fresh.insert(Arc::new(folder)).clone())),
            Err(error) => error.downcast().map(|unresolved| Err((unresolved, Instant::now()))),
        };
        let installed = slot.get_or_try_init(installing).await?.clone();
        fresh.into_iter().for_each(|folder| self.measure(folder));
        Ok(installed.map_err(|(unresolved, _)| unresolved)?)
    }

    pub fn get(&self, workspace: WorkspaceId, inputs: &Inputs) -> Option<Arc<Folder>> {
        self.slot(key(workspace, inputs).ok()?).get()?.clone().ok()
    }

    pub fn keep(&self, workspace: WorkspaceId, inputs: &Inputs, folder: Folder) {
        if let Ok(key) = key(workspace, inputs) {
            let folder = Arc::new(folder);
            let _ = self.slot(key).set(Ok(folder.clone()));
            self.measure(folder);
        }
    }

    /// Finds the folder's size in the background, then evicts whatever no longer fits.
    /// The folder must be in its slot by now, or the eviction would not count it.
    pub fn measure(&self, folder: Arc<Folder>) {
        let shelf = self.shelf.clone();
        tokio::task::spawn_blocking(move || {
            folder.bytes.store(plait_sandbox::size_of_folder(&folder.path), Relaxed);
            shelf.lock().evict();
        });
    }

    fn slot(&self, key: Key) -> Slot {
        let mut shelf = self.shelf.lock();
        let (slot, used) = shelf.entries.entry(key).or_insert_with(|| (Slot::default(), Instant::now()));
        let is_stale = match slot.get() {
            Some(Ok(folder)) => !folder.path.exists(),
            Some(Err((_, failed))) => failed.elapsed() > FAILURE_KEPT,
            None => false,
        };
        if is_stale {
            *slot = Slot::default();
        }
        *used = Instant::now();
        slot.clone()
    }
}

/// The toolchain is not in the key, because the store lasts no longer than its process.
fn key(workspace: WorkspaceId, inputs: &Inputs) -> Result<Key> {
    let wanted = format!("{:?} {}", inputs.manager, serde_json::to_string(&inputs.wanted)?);
    Ok((workspace, Some(blob_id(&[wanted.as_bytes(), inputs.lock.as_deref().unwrap_or_default()].concat())?)))
}

impl Shelf {
    /// Least recently used first. A folder that a command is using lasts until that command ends.
    fn evict(&mut self) {
        let size = |slot: &Slot| {
            slot.get().and_then(|folder| folder.as_ref().ok()).map_or(0, |folder| folder.bytes.load(Relaxed))
        };
        let mut newest_first: Vec<_> =
            self.entries.iter().map(|(key, (slot, used))| (*used, *key, size(slot))).collect();
        newest_first.sort_unstable_by_key(|(used, ..)| std::cmp::Reverse(*used));
        let mut total: u64 = 0;
        for (rank, (_, key, size)) in newest_first.into_iter().enumerate() {
            total = total.saturating_add(size);
            if total > self.cache_bytes || rank >= ENTRIES {
                self.entries.remove(&key);
            }
        }
    }
}

impl Folder {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// npm replaces packages whole, so their files can be shared. Its index it rewrites in place.
    pub async fn link_packages_of(&self, other: &Folder) -> Result<()> {
        let mut copy = tokio::process::Command::new("cp");
        copy.args(["--archive", "--link"]).arg(other.path.join("node_modules")).arg(&self.path).kill_on_drop(true);
        anyhow::ensure!(copy.status().await?.success(), "linking the installed packages failed");
        let _ = std::fs::remove_file(self.path.join("node_modules/.package-lock.json"));
        Ok(())
    }

    pub fn move_into(&mut self, parent: &Path) -> Result<()> {
        let to = parent.join(self.name());
        std::fs::rename(&self.path, &to)?;
        self.path = to;
        Ok(())
    }

    /// A file that the package manager wrote. It ran on a site's inputs, so a link is not followed.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let file =
            std::fs::File::options().read(true).custom_flags(plait_sandbox::NO_FOLLOW).open(self.path.join(name));
        let mut content = Vec::new();
        file.map_err(|error| Unresolved(format!("the package manager wrote no {name}: {error}")))?
            .take(limits::FILE_BYTES as u64)
            .read_to_end(&mut content)?;
        Ok(content)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let path = std::mem::take(&mut self.path);
        std::thread::spawn(move || plait_sandbox::remove_folder(&path));
    }
}
