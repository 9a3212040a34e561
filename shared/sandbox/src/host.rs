//! What the sandbox takes from this machine: its programs, its toolchain and an unprivileged user.

use std::{
    env,
    ffi::OsString,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};

/// Owns nothing else on the machine, and is not the user that `plait up` runs servers as.
const UNPRIVILEGED_ID: u32 = 65_530;

/// The only host paths that a command can read. The rest of `/usr` may hold an operator's own data.
const TOOLCHAIN: [&str; 19] = [
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/chromium.d",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/var/cache/fontconfig",
];

pub(crate) struct Host {
    /// The program and arguments that start bubblewrap.
    pub launcher: Vec<OsString>,
    /// Bubblewrap's arguments for the toolchain.
    pub toolchain: Vec<OsString>,
    /// Whom commands run as, when that is not this process's own user.
    pub user: Option<u32>,
    pub browser: Option<PathBuf>,
}

impl Host {
    pub fn inspect() -> Result<Self> {
        let user = rustix::process::geteuid().is_root().then_some(UNPRIVILEGED_ID);
        let mut launcher: Vec<OsString> = Vec::new();
        if let Some(id) = user {
            // Started by root, bubblewrap would map the command to root.
            launcher
                .push(find_program("setpriv").context("setpriv is missing; install the package util-linux")?.into());
            launcher.extend(
                [format!("--reuid={id}"), format!("--regid={id}"), "--clear-groups".to_owned()].map(Into::into),
            );
        }
        launcher.push(find_program("bwrap").context("bwrap is missing; install the package bubblewrap")?.into());

        let mut toolchain: Vec<OsString> = Vec::new();
        for path in TOOLCHAIN {
            match std::fs::read_link(path) {
                Ok(target) if !path.starts_with("/etc") => {
                    toolchain.extend(["--symlink".into(), target.into(), path.into()])
                }
                _ if Path::new(path).exists() => toolchain.extend(["--ro-bind", path, path].map(Into::into)),
                _ => {}
            }
        }
        if let Some(node) = separate_node(user.is_some()) {
            let npm = node.with_file_name("../lib/node_modules/npm");
            toolchain.extend(["--ro-bind".into(), node.into(), "/opt/node/bin/node".into()]);
            if npm.exists() {
                toolchain.extend(["--ro-bind".into(), npm.into(), "/opt/node/npm".into()]);
                toolchain.extend(["--symlink", "/opt/node/npm/bin/npm-cli.js", "/opt/node/bin/npm"].map(Into::into));
            }
        }
        let browser = browser();
        if let Some(folder) = browser.as_deref().and_then(Path::parent).filter(|folder| !is_visible_to_commands(folder))
        {
            toolchain.extend(["--ro-bind".into(), folder.into(), folder.into()]);
        }
        Ok(Self { launcher, toolchain, user, browser })
    }
}

/// Whether sandboxed commands could read `folder`, which must then hold nothing private.
pub fn is_visible_to_commands(folder: &Path) -> bool {
    TOOLCHAIN.iter().any(|visible| folder.starts_with(visible))
}

fn find_program(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Google's own package lies in a folder of its own under `/opt`. A snap cannot start in the sandbox.
fn browser() -> Option<PathBuf> {
    let found = ["chromium", "google-chrome"].into_iter().filter_map(|name| find_program(name)?.canonicalize().ok());
    found
        .filter(|path| !path.ends_with("snap"))
        .find(|path| is_visible_to_commands(path) || path.starts_with("/opt/google"))
}

/// Node from a version manager lies outside the system's folders. Only it and its npm are shown,
/// since its folder may be someone's `~/bin`.
fn separate_node(as_other_user: bool) -> Option<PathBuf> {
    let node = find_program("node")?.canonicalize().ok().filter(|node| !is_visible_to_commands(node))?;
    let open_to_all = |path: &Path| path.metadata().is_ok_and(|about| about.permissions().mode() & 0o001 != 0);
    if as_other_user && !node.ancestors().all(open_to_all) {
        tracing::warn!("commands cannot use {}: its folder is closed to other users", node.display());
        return None;
    }
    Some(node)
}

/// Adds the usual remedy to bubblewrap's complaint.
pub(crate) fn explain(error: &anyhow::Error, cache: &Path) -> anyhow::Error {
    let complaint = format!("{error:#}");
    let remedy = if complaint.contains("Unknown option") {
        "Install bubblewrap 0.8 or newer.".to_owned()
    } else if complaint.contains(&*cache.to_string_lossy()) {
        "Set PLAIT_CACHE_DIR to a folder whose parents every user may enter.".to_owned()
    } else {
        "Allow unprivileged user namespaces. On Ubuntu, run `sysctl kernel.apparmor_restrict_unprivileged_userns=0` \
         or give bwrap an AppArmor profile with `userns`; in a container, lift its seccomp profile and unmask /proc."
            .to_owned()
    };
    anyhow!("{complaint}. {remedy}")
}
