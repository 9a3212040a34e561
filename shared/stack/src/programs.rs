//! Finds the servers' programs where distributions put them.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

pub(crate) struct Programs {
    /// The folder with `postgres` and `initdb`.
    pub postgres: PathBuf,
    pub rabbitmq: PathBuf,
    pub epmd: PathBuf,
    pub redis: PathBuf,
    /// Whom Postgres and Redis run as when root starts them.
    pub user: Option<(u32, u32)>,
}

impl Programs {
    /// A data folder opens only with the major version of Postgres that made it.
    pub fn find(postgres_version: &Option<String>) -> Result<Self> {
        let installed = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let mut versions: Vec<u32> = installed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        versions.sort_unstable();
        let versions = postgres_version.clone().into_iter().chain(versions.iter().rev().map(u32::to_string));
        let postgres = versions.map(|version| format!("/usr/lib/postgresql/{version}/bin/initdb").into());
        let postgres = first_of(postgres.chain(on_path("initdb"))).and_then(|initdb| Some(initdb.parent()?.to_owned()));
        // Debian's `/usr/sbin` wrapper would switch to the system-wide server's user.
        let rabbitmq =
            first_of(["/usr/lib/rabbitmq/bin/rabbitmq-server".into()].into_iter().chain(on_path("rabbitmq-server")));
        let (epmd, redis) =
            (first_of(on_path("epmd")), first_of(on_path("redis-server").chain(on_path("valkey-server"))));

        let packages = [
            (&postgres, "postgresql"),
            (&rabbitmq, "rabbitmq-server"),
            (&epmd, "erlang-base"),
            (&redis, "redis-server"),
        ];
        let missing: Vec<_> =
            packages.iter().filter(|(found, _)| found.is_none()).map(|(_, package)| *package).collect();
        let (Some(postgres), Some(rabbitmq), Some(epmd), Some(redis)) = (postgres, rabbitmq, epmd, redis) else {
            bail!("a server is not installed. On Debian or Ubuntu, run: apt-get install {}", missing.join(" "));
        };
        let user = rustix::process::geteuid().is_root().then(servers_user).transpose()?;
        Ok(Self { postgres, rabbitmq, epmd, redis, user })
    }

    /// Runs `program` as the servers' user, with `opened` readable as descriptor 3.
    ///
    /// That user may be unable to reach the data folder by its path, as when it lies in root's home.
    pub fn unprivileged(&self, program: &Path, opened: &Path) -> Command {
        let mut command = clean_command("/bin/sh");
        command.args(["-c", r#"exec 3<"$0" && exec "$@""#]).arg(opened);
        if let Some((user, group)) = self.user {
            command.args(["setpriv", &format!("--reuid={user}"), &format!("--regid={group}"), "--clear-groups"]);
        }
        command.arg(program);
        command
    }

    pub fn give_to_servers(&self, path: &Path) -> Result<()> {
        Ok(std::os::unix::fs::chown(path, self.user.map(|(user, _)| user), self.user.map(|(_, group)| group))?)
    }
}

/// Servers get none of this process's settings or keys.
pub(crate) fn clean_command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default()).env("LANG", "C.UTF-8").current_dir("/");
    command
}

fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().map(move |folder| folder.join(name))
}

fn first_of(mut paths: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    paths.find(|path| path.is_file())
}

fn servers_user() -> Result<(u32, u32)> {
    let users = fs::read_to_string("/etc/passwd")?;
    let ids = |name: &str| {
        let mut fields = users.lines().find(|line| line.split(':').next() == Some(name))?.split(':').skip(2);
        Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
    };
    ids("postgres").or(ids("nobody")).context("Postgres refuses to run as root, and there is no user `postgres`")
}
