//! This process's own folder in the machine's cache.

use std::{
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::cli::user_folder;

const LOCK: &str = "plait.lock";

/// Removed when dropped; after a kill, by the next process to start.
pub struct CacheFolder {
    pub path: PathBuf,
    _lock: File,
}

impl CacheFolder {
    pub fn create(chosen: Option<&Path>) -> Result<Self> {
        // Root's commands run as another user, to whom root's home is closed.
        let usual = match rustix::process::geteuid().is_root() {
            true => Some("/var/cache/plait".into()),
            false => user_folder("XDG_CACHE_HOME", ".cache"),
        };
        let parent = chosen.map(Path::to_owned).or(usual).context("there is no home folder; set PLAIT_CACHE_DIR")?;
        Self::create_in(&parent).with_context(|| format!("cannot cache in {}; set PLAIT_CACHE_DIR", parent.display()))
    }

    fn create_in(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        let parent = parent.canonicalize()?;
        ensure!(!plait_sandbox::is_visible_to_commands(&parent), "sandboxed commands can read that folder");
        let abandoned = |folder: &PathBuf| File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        let left: Vec<_> = fs::read_dir(&parent)?.flatten().map(|entry| entry.path()).filter(abandoned).collect();
        std::thread::spawn(move || left.iter().for_each(|folder| plait_sandbox::remove_folder(folder)));

        let mut folder = tempfile::Builder::new();
        let path = folder.prefix("node-").permissions(fs::Permissions::from_mode(0o711)).tempdir_in(&parent)?.keep();
        // Locked before it has its name, so that a process starting beside this one never finds it free.
        let lock = tempfile::NamedTempFile::new_in(&path)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(path.join(LOCK))?, path })
    }
}

impl Drop for CacheFolder {
    fn drop(&mut self) {
        plait_sandbox::remove_folder(&self.path);
    }
}
