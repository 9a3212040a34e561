//! Runs a site's own programs: its dev server, its scripts and its build, and a browser on what they serve.

mod build;
mod door;
mod html;
mod inspect;
mod manifest;
mod plain;
mod scripts;
mod server;
mod toolbox;

use std::{path::PathBuf, sync::Arc};

pub use build::{Build, Output};
pub use door::Door;
pub use inspect::{Fault, Inspection, Itinerary, Purpose, Viewport};
use plait_domain::{ObjectId, WorkspaceId};
use plait_packages::Packages;
use plait_repo::Draft;
use plait_sandbox::Sandbox;
pub use scripts::{Check, Checked};
pub use server::Server;
use tokio::sync::Semaphore;

/// Each takes about a core and half a gigabyte.
const CHECKS_AT_ONCE: usize = 4;

pub struct Workshop {
    /// Without a working sandbox, only sites of plain files can be served and published.
    pub confined: Option<Confined>,
    folder: PathBuf,
    /// By [`Purpose`].
    places: [Semaphore; 3],
}

pub struct Confined {
    pub sandbox: Arc<Sandbox>,
    pub packages: Packages,
}

/// One version of a site.
#[derive(Clone)]
pub struct Source {
    pub workspace: WorkspaceId,
    pub objects: Draft,
    pub tree: ObjectId,
}

/// What is wrong with the site, in words for its people. Any other error is this node's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Broken(pub String);

impl Workshop {
    pub fn new(folder: PathBuf, confined: Option<Confined>) -> Self {
        Self { confined, folder, places: [CHECKS_AT_ONCE; 3].map(Semaphore::new) }
    }

    pub fn has_browser(&self) -> bool {
        self.confined.as_ref().is_some_and(|confined| confined.sandbox.browser().is_some())
    }

    fn confined(&self) -> Result<&Confined, Broken> {
        let cause =
            "This server's sandbox does not work, so the site's programs cannot run. The operator's log says why.";
        self.confined.as_ref().ok_or_else(|| Broken(cause.to_owned()))
    }
}
