//! The limits that no rlimit can state: totals over all of a command's processes and files.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use rustix::{fs::FileType, process::Pid};
use tokio::{
    task::spawn_blocking,
    time::{sleep, timeout},
};

use crate::folder::Folder;

const CHECK_PERIOD: Duration = Duration::from_millis(250);
const LONGEST_PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
    pub processes: u32,
    pub output_bytes: u64,
    /// The checkout, with ignored files.
    pub disk_bytes: u64,
    /// Each of `/tmp` and `/dev/shm`.
    pub scratch_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(120),
            memory_bytes: 2 << 30,
            processes: 256,
            output_bytes: 256 << 20,
            disk_bytes: 2 << 30,
            scratch_bytes: 256 << 20,
        }
    }
}

/// Resolves with the name of the first limit that the command passes.
pub(crate) async fn until_over_limit(first_process: Pid, checkout: &Path, limits: Limits) -> &'static str {
    let watching = async {
        let (mut pause, born) = (CHECK_PERIOD, Instant::now());
        loop {
            sleep(pause).await;
            let (started, checkout) = (Instant::now(), checkout.to_owned());
            let measuring = spawn_blocking(move || (memory_use(first_process), size_of_folder(&checkout)));
            match measuring.await.unwrap_or_default() {
                (memory, _) if memory > limits.memory_bytes => return "memory",
                (_, disk) if disk > limits.disk_bytes => return "disk",
                // Measuring a large checkout must not take a core from the command, nor wear out a machine
                // with many idle dev servers.
                _ => pause = (born.elapsed() / 500).clamp(CHECK_PERIOD, LONGEST_PERIOD).max(started.elapsed() * 4),
            }
        }
    };
    timeout(limits.time, watching).await.unwrap_or("time")
}

/// Resident bytes of `process` and its descendants. Orphans are adopted by the namespace's first process.
fn memory_use(process: Pid) -> u64 {
    let mut pages = 0;
    let mut pending = vec![process.as_raw_nonzero().to_string()];
    while let Some(pid) = pending.pop() {
        let sizes = fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
        pages += sizes.split(' ').nth(1).and_then(|resident| resident.parse().ok()).unwrap_or(0);
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
        }
    }
    pages * rustix::param::page_size() as u64
}

pub fn size_of_folder(path: &Path) -> u64 {
    Folder::open(path).map_or(0, |root| disk_use(&root, 0))
}

/// Folders nested too deeply to measure count as over any limit.
pub(crate) fn disk_use(folder: &Folder, depth: usize) -> u64 {
    if depth > 2 * plait_domain::limits::PATH_DEPTH {
        return u64::MAX;
    }
    let names = folder.names().unwrap_or_default();
    names.iter().map(|name| disk_use_of(folder, name, depth)).fold(0, u64::saturating_add)
}

pub(crate) fn disk_use_of(folder: &Folder, name: &std::ffi::CStr, depth: usize) -> u64 {
    let Ok(about) = folder.about(name) else { return 0 };
    let inside = (about.kind == FileType::Directory).then(|| folder.enter(name).ok()).flatten();
    about.disk_use().saturating_add(inside.map_or(0, |inside| disk_use(&inside, depth + 1)))
}
