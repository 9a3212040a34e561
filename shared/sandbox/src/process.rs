//! One command under bubblewrap, from its start until every process of it is gone.

use std::{
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    net::unix::pipe,
    process::Command,
};
use tokio_util::sync::CancellationToken;

use crate::{
    host::Host,
    output::Output,
    watchdog::{self, Limits},
};

const PATH: &str = "/opt/node/bin:/usr/local/bin:/usr/bin:/bin";
const ENVIRONMENT: [(&str, &str); 6] =
    [("HOME", "/tmp"), ("LANG", "C.UTF-8"), ("TERM", "dumb"), ("CI", "1"), ("NO_COLOR", "1"), ("USER", "site")];

/// The namespace's first process. When it exits, the kernel ends every other process in the namespace before
/// reporting that exit, so nothing can still be writing when the files are read back.
/// It also closes whatever descriptors Plait inherited, which bubblewrap would pass on.
const FIRST_PROCESS: &str = r#"exec </dev/null 2>&1
for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}<&-; done
ulimit -c 0 -d "$2" -f "$3" -u "$4" || exit
if (($# > 4)); then "${@:5}" bash -c "$1"; else (eval "set --; unset fd; $1"); fi; exit"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Stopped,
    /// Ended for passing the named limit.
    OverLimit(&'static str),
}

/// What a command gets beyond its folder and the toolchain.
#[derive(Default)]
pub struct Extras {
    /// Shown read-only as the site's `node_modules`.
    pub node_modules: Option<PathBuf>,
    /// Host folders, and where they appear.
    pub read_only: Vec<(PathBuf, &'static str)>,
    pub writable: Vec<(PathBuf, &'static str)>,
    pub environment: Vec<(&'static str, String)>,
    /// Passed as `npm_config_NAME`, which npm and pnpm both read.
    pub npm_settings: Vec<(&'static str, String)>,
    pub first_on_path: Option<&'static str>,
    /// A program that starts the command.
    pub launcher: &'static [&'static str],
}

pub(crate) struct Invocation<'a> {
    /// Appears as `/site`.
    pub folder: &'a Path,
    /// Counts towards the disk limit.
    pub measured: &'a Path,
    pub script: &'a str,
    pub extras: &'a Extras,
    pub limits: Limits,
}

/// Call from an async thread: `--die-with-parent` follows the thread, and those of the blocking pool retire.
pub(crate) async fn run(
    host: &Host,
    invocation: &Invocation<'_>,
    on_output: &mut (dyn FnMut(&[u8]) + Send),
    stop: &CancellationToken,
) -> Result<(String, Exit)> {
    let Invocation { measured, limits, .. } = *invocation;
    let (info, info_writer) = std::io::pipe()?;
    let mut child = command(host, invocation).stdin(info_writer).spawn().context("starting bubblewrap")?;
    let mut stdout = child.stdout.take().context("no pipe for the output")?;
    let mut stderr = child.stderr.take().context("no pipe for errors")?;
    let first = first_process(info.into()).await?;

    let mut output = Output::default();
    let watching = async {
        match &first {
            Some((pid, _)) => watchdog::until_over_limit(*pid, measured, limits).await,
            None => std::future::pending().await,
        }
    };
    let collecting = async {
        let mut chunk = vec![0; 64 << 10];
        while output.total <= limits.output_bytes {
            match stdout.read(&mut chunk).await? {
                0 => return child.wait().await.map(|status| Exit::Code(status.code().unwrap_or(-1))),
                length => {
                    output.push(&chunk[..length]);
                    on_output(&chunk[..length]);
                }
            }
        }
        Ok(Exit::OverLimit("output"))
    };
    let exit = tokio::select! {
        exit = collecting => exit?,
        limit = watching => Exit::OverLimit(limit),
        () = stop.cancelled() => Exit::Stopped,
    };
    if !matches!(exit, Exit::Code(_)) {
        match &first {
            // It may have ended by itself just now.
            Some((_, handle)) => drop(pidfd_send_signal(handle, Signal::KILL)),
            None => child.start_kill()?,
        }
        child.wait().await?;
    }

    // The command's own errors went to standard output, so anything here is bubblewrap's.
    let mut complaint = Vec::new();
    (&mut stderr).take(4096).read_to_end(&mut complaint).await?;
    if !complaint.is_empty() && output.total == 0 && exit == Exit::Code(1) {
        bail!("{}", String::from_utf8_lossy(&complaint).trim().trim_end_matches('.'));
    }
    Ok((output.into_text(), exit))
}

fn command(host: &Host, Invocation { folder, script, extras, limits, .. }: &Invocation) -> Command {
    let mut command = Command::new(&host.launcher[0]);
    command.args(&host.launcher[1..]).env_clear().envs(ENVIRONMENT).current_dir("/");
    command.env("PATH", extras.first_on_path.map_or(PATH.to_owned(), |first| format!("{first}:{PATH}")));
    command.envs(extras.environment.iter().cloned());
    command.envs(extras.npm_settings.iter().map(|(name, value)| (format!("npm_config_{name}"), value)));
    command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "site"]);
    // Standard input carries the report, because passing any other descriptor makes spawning copy this process.
    command.args(["--die-with-parent", "--new-session", "--as-pid-1", "--info-fd", "0"]).args(&host.toolchain);
    let scratch = limits.scratch_bytes.to_string();
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    command.args(["--size", &scratch, "--tmpfs", "/tmp", "--size", &scratch, "--tmpfs", "/dev/shm"]);
    command.arg("--bind").arg(folder).args(["/site", "--chdir", "/site"]);
    let packages = extras.node_modules.iter().map(|from| (from, "/site/node_modules"));
    for (from, to) in packages.chain(extras.read_only.iter().map(|(from, to)| (from, *to))) {
        command.arg("--ro-bind").arg(from).arg(to);
    }
    for (from, to) in &extras.writable {
        command.arg("--bind").arg(from).arg(to);
    }
    command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--", "bash", "-c", FIRST_PROCESS, "bash", script]);
    // An address-space limit would break Node, so the data segment is limited instead.
    let rlimits = [limits.memory_bytes >> 10, limits.disk_bytes >> 10, limits.processes.into()];
    command.args(rlimits.map(|limit| limit.to_string())).args(extras.launcher);
    // Its own group keeps a terminal's Ctrl-C, meant for Plait, from looking like the command's exit.
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).kill_on_drop(true);
    command
}

/// The namespace's first process, unless it has ended or never began.
async fn first_process(info: OwnedFd) -> Result<Option<(Pid, OwnedFd)>> {
    let mut report = Vec::new();
    BufReader::new(pipe::Receiver::from_owned_fd(info)?).read_until(b'}', &mut report).await?;
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap_or_default();
    let pid = report["child-pid"].as_i64().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
    Ok(pid.and_then(|pid| Some((pid, pidfd_open(pid, PidfdFlags::empty()).ok()?))))
}
