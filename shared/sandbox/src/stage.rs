//! A checkout for one program of the site's own, such as its dev server or its build. Nothing is read back into a tree.

use std::{ffi::CString, io, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use plait_domain::{ObjectId, SitePath};
use plait_repo::Draft;
use rustix::fs::FileType;
use tokio_util::sync::CancellationToken;

use crate::{
    Exit, Extras, Limits, Sandbox,
    checkout::{self, Checkout, SITE},
    folder::Folder,
    process::{self, Invocation},
};

/// A program that was killed by dropping it takes a moment to stop writing.
const DYING: Duration = Duration::from_millis(200);

/// Deleted once every clone is dropped.
#[derive(Clone)]
pub struct Stage(Arc<Shared>);

struct Shared {
    container: PathBuf,
    owner: Option<u32>,
    checkout: Arc<Mutex<Checkout>>,
}

pub struct Program<'a> {
    pub script: &'a str,
    pub extras: &'a Extras,
    pub limits: Limits,
}

impl Sandbox {
    /// Empty at first.
    pub fn stage(&self) -> Result<Stage> {
        let checkout = self.pool.create()?;
        let (container, owner) = (checkout.container.clone(), checkout.owner);
        Ok(Stage(Arc::new(Shared { container, owner, checkout: Arc::new(Mutex::new(checkout)) })))
    }

    /// Dropping this ends the program.
    pub async fn run_on(
        &self,
        stage: &Stage,
        Program { script, extras, limits }: Program<'_>,
        on_output: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<(String, Exit)> {
        {
            let mut checkout = stage.0.checkout.lock();
            checkout.is_watched = true;
            if extras.node_modules.is_some() {
                checkout.make_mount_point("node_modules")?;
            }
        }
        let (folder, measured) = (&stage.0.container.join(SITE), &stage.0.container);
        let invocation = Invocation { folder, measured, script, extras, limits };
        process::run(&self.host, &invocation, on_output, &CancellationToken::new()).await
    }
}

impl Stage {
    /// Writes the files that differ, also while a program runs.
    pub async fn show(&self, objects: &Draft, tree: ObjectId) -> Result<()> {
        let (checkout, objects) = (self.0.checkout.clone(), objects.clone());
        tokio::task::spawn_blocking(move || checkout.lock().move_to(&objects, tree))
            .await?
            .context("checking the site out")
    }

    /// Makes a folder beside the site's, for the program to write in. It counts towards the disk limit.
    pub fn side_folder(&self, name: &str) -> Result<PathBuf> {
        Folder::open(&self.0.container)?.enter_or_create(name, self.0.owner)?;
        Ok(self.0.container.join(name))
    }

    /// A regular file that the program left, once it has ended.
    pub fn read(&self, path: &SitePath, most_bytes: u64) -> Option<Vec<u8>> {
        let (folder, name) = (self.enter(path.ancestors().last().as_ref()).ok()?, CString::new(path.name()).ok()?);
        let about = folder.about(&name).ok()?;
        (about.kind == FileType::RegularFile && about.size <= most_bytes).then(|| folder.read(&name, &about).ok())?
    }

    /// Whether the program made or rewrote this regular file.
    pub fn was_written(&self, path: &SitePath) -> bool {
        let now = self.enter(path.ancestors().last().as_ref()).and_then(|folder| folder.about(path.name()));
        let before = self.0.checkout.lock().index.get(path).map(|tracked| tracked.about);
        now.is_ok_and(|now| now.kind == FileType::RegularFile && Some(now) != before)
    }

    /// The regular files below `folder` that `is_wanted` takes, by their paths from there. It stops once it has found
    /// more than `most`, and finds none if `folder` is not a real folder.
    pub fn list(
        &self,
        folder: Option<&SitePath>,
        is_wanted: &dyn Fn(&SitePath) -> bool,
        most: usize,
    ) -> Result<Vec<SitePath>> {
        let mut found = Vec::new();
        if let Ok(root) = self.enter(folder) {
            list_into(&mut found, &root, None, is_wanted, most)?;
        }
        Ok(found)
    }

    fn enter(&self, folder: Option<&SitePath>) -> io::Result<Folder> {
        checkout::enter(&Folder::open(&self.0.container)?, folder)
    }
}

fn list_into(
    found: &mut Vec<SitePath>,
    folder: &Folder,
    path: Option<&SitePath>,
    is_wanted: &dyn Fn(&SitePath) -> bool,
    most: usize,
) -> Result<()> {
    for name in folder.names()? {
        // A name that no site could hold is passed over, which also bounds the depth.
        let child = name.to_str().ok().and_then(|name| SitePath::child(path, name).ok());
        let Some(child) = child.filter(|child| is_wanted(child) && found.len() <= most) else { continue };
        match folder.about(&name)? {
            about if about.kind == FileType::RegularFile => found.push(child),
            about if about.kind == FileType::Directory => {
                list_into(found, &folder.force_open(&name)?, Some(&child), is_wanted, most)?
            }
            _ => {}
        }
    }
    Ok(())
}

impl Drop for Shared {
    fn drop(&mut self) {
        let checkout = self.checkout.clone();
        std::thread::spawn(move || drop((std::thread::sleep(DYING), checkout)));
    }
}
