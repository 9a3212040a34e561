//! A private Postgres, RabbitMQ and Redis under one folder, on loopback, from the system's packages.

mod identity;
mod postgres;
mod process;
mod programs;
mod rabbitmq;
mod redis;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
pub use identity::{Identity, write_private};
use tokio::time::{sleep, timeout};

use crate::{process::Process, programs::Programs};

const START_TIMEOUT: Duration = Duration::from_secs(120);
const POLL_PERIOD: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Server {
    /// Erlang's port mapper, which RabbitMQ would otherwise start as a daemon on every interface.
    Epmd,
    RabbitMq,
    Postgres,
    Redis,
}

/// Dropping it kills the servers; [`Stack::shut_down`] lets them finish first.
pub struct Stack {
    folder: PathBuf,
    programs: Programs,
    pub identity: Identity,
    running: BTreeMap<Server, Process>,
    _lock: File,
}

impl Server {
    const ALL: [Server; 4] = [Self::Epmd, Self::RabbitMq, Self::Postgres, Self::Redis];

    fn name(self) -> &'static str {
        match self {
            Self::Epmd => "epmd",
            Self::RabbitMq => "rabbitmq",
            Self::Postgres => "postgres",
            Self::Redis => "redis",
        }
    }
}

/// A data folder that no other process is using.
pub struct LockedFolder {
    pub path: PathBuf,
    lock: File,
}

impl LockedFolder {
    pub fn acquire(folder: &Path) -> Result<Self> {
        create_private_folder(folder)?;
        let path = folder.canonicalize()?;
        let lock = File::create(path.join("lock")).with_context(|| format!("writing in {}", path.display()))?;
        if lock.try_lock().is_err() {
            bail!("{} is in use by another `plait up`. Stop that one, or choose a folder with --data.", path.display());
        }
        Ok(Self { path, lock })
    }
}

impl Stack {
    /// Stops any server that a killed run left in the folder.
    pub async fn open(LockedFolder { path: folder, lock }: LockedFolder) -> Result<Self> {
        let programs = Programs::find(&postgres::version_in(&folder))?;
        let left = Server::ALL.into_iter().filter_map(|server| Some((server, Process::left_behind(&folder, server)?)));
        let running: BTreeMap<_, _> = left.collect();
        if !running.is_empty() {
            tracing::info!("stopping the servers that an earlier run left behind");
            stop_all(running).await;
        }
        let identity = Identity::load_or_create(&folder)?;
        Ok(Self { folder, programs, identity, running: BTreeMap::new(), _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts each server that is not running, and waits until all of them answer.
    pub async fn start(&mut self) -> Result<()> {
        self.running.retain(|server, process| {
            process.is_alive() || {
                tracing::warn!("{} has stopped; starting it again", server.name());
                false
            }
        });
        let missing: Vec<Server> =
            Server::ALL.into_iter().filter(|server| !self.running.contains_key(server)).collect();
        for server in &missing {
            let command = match server {
                Server::Epmd => rabbitmq::epmd(self),
                Server::RabbitMq => rabbitmq::command(self)?,
                Server::Postgres => postgres::command(self).await?,
                Server::Redis => redis::command(self)?,
            };
            self.running.insert(*server, Process::spawn(&self.folder, *server, command)?);
            if *server == Server::Epmd {
                self.wait_until_ready(*server).await?;
            }
        }
        for server in missing.into_iter().rev() {
            self.wait_until_ready(server).await?;
        }
        Ok(())
    }

    /// Restarts servers that exit. Never returns.
    pub async fn supervise(&mut self) {
        loop {
            sleep(Duration::from_secs(1)).await;
            if let Err(error) = self.start().await {
                tracing::error!("{error:#}");
            }
        }
    }

    pub async fn stop(&mut self, server: Server) {
        stop_all(self.running.remove_entry(&server)).await;
    }

    /// Kills a server and deletes everything that it stored.
    pub async fn wipe(&mut self, server: Server) -> Result<()> {
        if let Some(mut process) = self.running.remove(&server) {
            process.kill().await;
        }
        Ok(fs::remove_dir_all(self.folder.join(server.name()))?)
    }

    pub async fn shut_down(&mut self) {
        stop_all(std::mem::take(&mut self.running)).await;
    }

    async fn wait_until_ready(&mut self, server: Server) -> Result<()> {
        let started = Instant::now();
        loop {
            let asking = async {
                match server {
                    Server::Epmd => rabbitmq::epmd_answers(&self.identity).await,
                    Server::RabbitMq => rabbitmq::answers(&self.identity).await,
                    Server::Postgres => postgres::answers(&self.identity).await,
                    Server::Redis => redis::answers(&self.identity).await,
                }
            };
            let Err(error) = timeout(Duration::from_secs(10), asking).await.unwrap_or_else(|late| Err(late.into()))
            else {
                return Ok(());
            };
            if started.elapsed() > START_TIMEOUT || !self.running.get_mut(&server).is_some_and(Process::is_alive) {
                let log = process::log_path(&self.folder, server);
                let text = fs::read(&log).unwrap_or_default();
                let ending = String::from_utf8_lossy(&text[text.len().saturating_sub(1500)..]);
                bail!("{} did not start ({error:#}). {} ends:\n{ending}", server.name(), log.display());
            }
            sleep(POLL_PERIOD).await;
        }
    }

    /// The server's own folder, which only this user may enter.
    fn folder_of(&self, server: Server) -> Result<PathBuf> {
        let folder = self.folder.join(server.name());
        create_private_folder(&folder).map(|()| folder)
    }
}

async fn stop_all(servers: impl IntoIterator<Item = (Server, Process)>) {
    futures_util::future::join_all(servers.into_iter().map(|(_, process)| process.stop())).await;
}

pub fn create_private_folder(folder: &Path) -> Result<()> {
    let create = || {
        folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
    };
    create().with_context(|| format!("creating {}", folder.display()))
}
