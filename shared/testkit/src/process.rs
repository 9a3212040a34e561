//! One `plait` process, which a test can kill, freeze and read the output of.

use std::{
    fs::File,
    process::{Child, Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::eventually;

/// Killed when dropped. If the test is failing, its output is printed then.
pub struct Process {
    child: Child,
    name: String,
    output: NamedTempFile,
}

impl Process {
    /// Of the test's environment, the process gets only what finds programs and the npm registry.
    pub fn spawn(binary: &str, arguments: &[&str], settings: &[(String, String)]) -> Self {
        let output = NamedTempFile::new().unwrap();
        let log = File::options().append(true).open(output.path()).unwrap();
        // It must not outlive an aborted test run.
        let mut command = Command::new("setpriv");
        command.args(["--pdeathsig", "TERM", binary]).args(arguments);
        let is_passed_on = |name: &str| {
            ["PATH", "HOME", "NODE_EXTRA_CA_CERTS"].contains(&name) || name.to_lowercase() == "npm_config_registry"
        };
        command
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| is_passed_on(name)))
            .envs(settings.iter().cloned());
        let child = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Self { child, name: arguments.join(" "), output }
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output.path()).unwrap()).into_owned()
    }

    /// Waits for a line that holds `text`, and returns the rest of it.
    pub async fn says(&mut self, text: &str) -> String {
        eventually(&format!("`plait {}` says {text:?}", self.name), async || {
            let has_exited = self.child.try_wait().unwrap().is_some();
            let rest = self.output().split_once(text).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(rest.is_some() || !has_exited, "`plait {}` exited without saying {text:?}", self.name);
            rest
        })
        .await
    }

    pub async fn edge_port(&mut self) -> u16 {
        self.says("The edge is listening on 127.0.0.1:").await.parse().unwrap()
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually(&format!("`plait {}` exits", self.name), async || self.child.try_wait().unwrap()).await
    }

    pub fn resident_kilobytes(&self) -> f64 {
        self.kilobytes("VmRSS:")
    }

    pub fn peak_kilobytes(&self) -> f64 {
        self.kilobytes("VmHWM:")
    }

    fn kilobytes(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        status.split_once(field).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn freeze(&self) {
        self.signal(Signal::STOP);
    }

    pub fn wake(&self) {
        self.signal(Signal::CONT);
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|exit| exit.is_none()) {
            // `plait up` has servers to stop.
            self.signal(if self.name.starts_with("up") { Signal::TERM } else { Signal::KILL });
            let _ = self.child.wait();
        }
        if std::thread::panicking() {
            println!("--- plait {} ---\n{}", self.name, self.output());
        }
    }
}
