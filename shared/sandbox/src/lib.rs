//! Runs a site's commands, which may be hostile, in a confined checkout of its tree.

mod checkout;
mod folder;
mod host;
mod output;
mod pool;
mod process;
mod read_back;
mod watchdog;

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
pub use folder::remove_folder;
pub use host::is_visible_to_commands;
use plait_domain::{ChatId, ObjectId, SiteId};
use plait_repo::Draft;
pub use process::Exit;
pub use read_back::LeftOut;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
pub use watchdog::Limits;

use crate::{host::Host, pool::Pool};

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
    /// Ignored files outlast a command only for the same chat.
    pub chat: ChatId,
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
        let limits = Limits { time: Duration::from_secs(30), ..sandbox.limits };
        let ran = process::run(&sandbox.host, &trial.path(), "echo ready", limits, &CancellationToken::new()).await;
        let (output, _) = ran.map_err(|error| host::explain(&error, folder))?;
        ensure!(output == "ready\n", "a trial command in the sandbox printed {output:?}");
        Ok(sandbox)
    }

    /// New objects go to `draft`. A stopped command's changes are kept like any other's.
    pub async fn run(&self, draft: &mut Draft, command: Command<'_>, stop: &CancellationToken) -> Result<Finished> {
        let Command { site, chat, tree, script } = command;
        let Some(_place) = stop.run_until_cancelled(self.places.acquire()).await.transpose()? else {
            return Ok(Finished { output: String::new(), exit: Exit::Stopped, tree, left_out: Vec::new() });
        };

        // On any failure the checkout is dropped, which deletes it: no half-made one returns to the pool.
        let pool = self.pool.clone();
        let checkout = draft.on_own_thread(move |draft| {
            let mut checkout = pool.take(site, chat)?;
            checkout.move_to(draft, tree, chat).context("checking the site out")?;
            Ok(checkout)
        });
        let mut checkout = checkout.await?;
        let (output, exit) = process::run(&self.host, &checkout.path(), script, self.limits, stop).await?;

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
