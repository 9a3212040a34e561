//! One server's process, and the record by which a later run recognises it.

use std::{
    fs::{self, File},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::time::sleep;

use crate::{POLL_PERIOD, Server};

const STOP_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Process {
    server: Server,
    pid: Pid,
    /// Tells this process from a later one with the same id.
    birth: Option<String>,
    record: PathBuf,
    child: Option<Child>,
}

pub(crate) fn log_path(folder: &Path, server: Server) -> PathBuf {
    folder.join("logs").join(server.name()).with_extension("log")
}

fn record_path(folder: &Path, server: Server) -> PathBuf {
    folder.join(server.name()).with_extension("pid")
}

/// The boot and the moment in it at which a living process started.
fn birth_of(pid: Pid) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    // A process whose first thread has exited keeps its ports until the others have too.
    let has_exited = fields[0] == "Z" && *fields.get(17)? == "1";
    (!has_exited).then_some(format!("{} {}", boot.trim(), fields.get(19)?))
}

impl Process {
    pub fn spawn(folder: &Path, server: Server, mut command: Command) -> Result<Self> {
        crate::create_private_folder(&folder.join("logs"))?;
        let log = File::options().create(true).append(true).open(log_path(folder, server))?;
        // Its own group keeps Ctrl-C from reaching it before the roles have stopped.
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).process_group(0);
        let child = command.spawn().with_context(|| format!("starting {}", server.name()))?;
        let pid = Pid::from_child(&child);
        let process =
            Self { server, pid, birth: birth_of(pid), record: record_path(folder, server), child: Some(child) };
        fs::write(
            &process.record,
            format!("{} {}", pid.as_raw_nonzero(), process.birth.as_deref().unwrap_or_default()),
        )?;
        Ok(process)
    }

    pub fn left_behind(folder: &Path, server: Server) -> Option<Self> {
        let record = record_path(folder, server);
        let text = fs::read_to_string(&record).ok()?;
        let (pid, birth) = text.split_once(' ')?;
        let pid = Pid::from_raw(pid.parse().ok()?)?;
        let mut process = Self { server, pid, birth: Some(birth.to_owned()), record, child: None };
        process.is_alive().then_some(process)
    }

    pub fn is_alive(&mut self) -> bool {
        match &mut self.child {
            Some(child) => matches!(child.try_wait(), Ok(None)),
            None => birth_of(self.pid) == self.birth,
        }
    }

    pub async fn stop(mut self) {
        // On SIGTERM Postgres would wait for its clients to leave.
        self.signal(if self.server == Server::Postgres { Signal::INT } else { Signal::TERM });
        self.wait().await;
        self.kill().await;
    }

    pub async fn kill(&mut self) {
        if self.is_alive() {
            let _ = kill_process_group(self.pid, Signal::KILL);
            self.wait().await;
        }
    }

    fn signal(&mut self, signal: Signal) {
        if self.is_alive() {
            let _ = kill_process(self.pid, signal);
        }
    }

    async fn wait(&mut self) {
        let started = Instant::now();
        while self.is_alive() && started.elapsed() < STOP_TIMEOUT {
            sleep(POLL_PERIOD).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SIGQUIT makes Postgres take its other processes and its shared memory with it.
        self.signal(if self.server == Server::Postgres { Signal::QUIT } else { Signal::KILL });
        if let Some(child) = &mut self.child {
            let _ = child.wait();
        }
        let _ = fs::remove_file(&self.record);
    }
}
