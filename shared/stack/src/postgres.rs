//! The private Postgres.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use tokio_postgres::NoTls;

use crate::{Identity, Server, Stack, write_private};

pub(crate) fn version_in(folder: &Path) -> Option<String> {
    Some(fs::read_to_string(folder.join("postgres/data/PG_VERSION")).ok()?.trim().to_owned())
}

pub(crate) async fn command(stack: &Stack) -> Result<Command> {
    let folder = stack.folder_of(Server::Postgres)?;
    stack.programs.give_to_servers(&folder)?;
    let program = |name: &str| stack.programs.unprivileged(&stack.programs.postgres.join(name), &folder);

    // Made under another name, so that a run killed halfway leaves nothing that looks finished.
    if !folder.join("data").exists() {
        let _ = fs::remove_dir_all(folder.join("unfinished"));
        write_private(&folder.join("password"), &stack.identity.postgres_password)?;
        stack.programs.give_to_servers(&folder.join("password"))?;
        let mut initdb = tokio::process::Command::from(program("initdb"));
        initdb.args(["-D", "/proc/self/fd/3/unfinished", "--pwfile=/proc/self/fd/3/password", "--username=plait"]);
        let made =
            initdb.args(["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]).kill_on_drop(true).output().await?;
        ensure!(made.status.success(), "initdb failed: {}", String::from_utf8_lossy(&made.stderr));
        fs::remove_file(folder.join("password"))?;
        fs::rename(folder.join("unfinished"), folder.join("data"))?;
    }
    // The folder's lock says that no server uses it, whereas the id in this file may be a stranger's by now.
    let _ = fs::remove_file(folder.join("data/postmaster.pid"));

    let mut postgres = program("postgres");
    postgres.args(["-D", "/proc/self/fd/3/data", "-h", "127.0.0.1", "-p", &stack.identity.ports.postgres.to_string()]);
    postgres.args(["--unix_socket_directories=", "--max_connections=300", "--log_checkpoints=off"]);
    Ok(postgres)
}

/// Also creates the database `plait` if it is missing.
pub(crate) async fn answers(identity: &Identity) -> Result<()> {
    let (client, connection) = tokio_postgres::connect(&identity.database_url("postgres"), NoTls).await?;
    tokio::spawn(connection);
    if client.query_opt("SELECT FROM pg_database WHERE datname = 'plait'", &[]).await?.is_none() {
        client.batch_execute("CREATE DATABASE plait").await?;
    }
    Ok(())
}
