//! Runs a site's commands, which may be hostile, in a confined checkout of its tree.

mod checkout;
mod folder;
mod host;
mod output;
mod pool;
mod process;
mod read_back;
mod socket;
mod stage;
mod watchdog;

use std::{os::unix::fs::PermissionsExt, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
pub use folder::remove_folder;
pub use host::is_visible_to_commands;
use plait_domain::{ObjectId, SiteId, TurnId};
use plait_repo::Draft;
pub use process::{Exit, Extras};
pub use read_back::LeftOut;
pub use socket::{Socket, listen_at};
pub use stage::{Program, Stage};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
pub use watchdog::{Limits, size_of_folder};

use crate::{host::Host, pool::Pool, process::Invocation};

/// The flag that keeps `open` from following a link.
pub const NO_FOLLOW: i32 = rustix::fs::OFlags::NOFOLLOW.bits() as i32;

pub struct Sandbox {
    host: Host,
    pool: Arc<Pool>,
    limits: Limits,
    places: Semaphore,
}

pub struct Settings {
    /// Idle checkouts are removed beyond this size.
    pub cache_bytes: u64,
    pub commands_at_once: usize,
    pub limits: Limits,
}

pub struct Command<'a> {
    pub site: SiteId,
    /// The first turn of the chat's history. Ignored files outlast a command only for the same one.
    pub owner: TurnId,
    pub extras: &'a Extras,
    pub tree: ObjectId,
    pub script: &'a str,
}

pub struct Finished {
    /// Standard output and error together, with the middle of a long one left out.
    pub output: String,
    pub exit: Exit,
    pub tree: ObjectId,
    pub left_out: Vec<LeftOut>,
}

impl Sandbox {
    /// Runs one trial command. The error says what is missing and how to mend it.
    pub async fn start(folder: &Path, settings: Settings) -> Result<Self> {
        let host = Host::inspect()?;
        let pool = Arc::new(Pool::new(folder.to_owned(), settings.cache_bytes, host.user));
        let sandbox = Self { host, pool, limits: settings.limits, places: Semaphore::new(settings.commands_at_once) };

        let trial = sandbox.pool.create()?;
        let ran = sandbox
            .run_in(&trial.path(), &trial.path(), "echo ready", &Extras::default(), Duration::from_secs(30))
            .await;
        let (output, _) = ran.map_err(|error| host::explain(&error, folder))?;
        ensure!(output == "ready\n", "a trial command in the sandbox printed {output:?}");
        Ok(sandbox)
    }

    /// Runs a command in a plain folder, of which only `measured` counts towards the disk limit.
    pub async fn run_in(
        &self,
        folder: &Path,
        measured: &Path,
        script: &str,
        extras: &Extras,
        time: Duration,
    ) -> Result<(String, Exit)> {
        let invocation = Invocation { folder, measured, script, extras, limits: Limits { time, ..self.limits } };
        process::run(&self.host, &invocation, &mut |_| {}, &CancellationToken::new()).await
    }

    pub fn user_id(&self) -> u32 {
        self.host.user.unwrap_or(rustix::process::geteuid().as_raw())
    }

    /// Where programs in the sandbox find Chromium, if this machine has it.
    pub fn browser(&self) -> Option<&Path> {
        self.host.browser.as_deref()
    }

    /// Makes a file or folder private to the user that commands run as.
    pub fn give(&self, path: &Path) -> Result<()> {
        std::fs::set_permissions(path, PermissionsExt::from_mode(if path.is_dir() { 0o700 } else { 0o644 }))?;
        Ok(std::os::unix::fs::chown(path, self.host.user, self.host.user)?)
    }

    /// New objects go to `draft`. A stopped command's changes are kept like any other's.
    pub async fn run(&self, draft: &mut Draft, command: Command<'_>, stop: &CancellationToken) -> Result<Finished> {
        let Command { site, owner, extras, tree, script } = command;
        let Some(_place) = stop.run_until_cancelled(self.places.acquire()).await.transpose()? else {
            return Ok(Finished { output: String::new(), exit: Exit::Stopped, tree, left_out: Vec::new() });
        };

        // On any failure the checkout is dropped, which deletes it: no half-made one returns to the pool.
        let pool = self.pool.clone();
        let has_packages = extras.node_modules.is_some();
        let checkout = draft.on_own_thread(move |draft| {
            let mut checkout = pool.take(site, owner)?;
            checkout.hand_to(owner)?;
            checkout.move_to(draft, tree).context("checking the site out")?;
            if has_packages {
                checkout.make_mount_point("node_modules")?;
            }
            Ok(checkout)
        });
        let mut checkout = checkout.await?;
        let folder = &checkout.path();
        let invocation = Invocation { folder, measured: folder, script, extras, limits: self.limits };
        let (output, exit) = process::run(&self.host, &invocation, &mut |_| {}, stop).await?;

        let pool = self.pool.clone();
        let read_back = draft.on_own_thread(move |draft| {
            let changes = checkout.read_back(draft).context("reading the command's changes")?;
            pool.give_back(site, checkout);
            Ok(changes)
        });
        let (tree, left_out) = read_back.await?;
        Ok(Finished { output, exit, tree, left_out })
    }
}
