//! The command line's subcommands. Each one's options stand beside its code.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};

use crate::{commands, server};

#[derive(Parser)]
#[command(name = "plait", version, about)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a private Postgres, RabbitMQ and Redis, and run Plait on them
    Up(server::Up),
    /// Run roles against the services that the environment names
    Serve(server::Serve),
    /// Watch three chats change one site at once, on the scripted model
    Demo(commands::Demo),
    /// Send a message, and watch its turn until it has merged
    Chat(commands::Chat),
    /// Move a site in or out as a folder
    #[command(subcommand)]
    Site(SiteCommand),
    /// Call one operation and print its answer
    Call(commands::Call),
    /// Merge one file as the merge queue would, for use as a git merge driver
    MergeFile(commands::MergeFile),
    /// Work on the database directly
    #[command(subcommand)]
    Admin(Admin),
}

#[derive(Subcommand)]
pub enum SiteCommand {
    /// Create a site from a folder, and print its id
    Import(commands::Import),
    /// Write a site's merged files to a new folder
    Export(commands::Export),
}

#[derive(Subcommand)]
pub enum Admin {
    /// Prepare the database for `plait serve`, and print a new operator token
    Bootstrap(server::Services),
    /// Print a link that signs somebody in once
    SignInLink(server::SignInLink),
}

#[derive(Args)]
pub struct DataFolder {
    /// The folder of `plait up` [default: ~/.local/share/plait]
    #[arg(long = "data", env = "PLAIT_DATA", value_name = "DIR")]
    pub chosen: Option<PathBuf>,
}

impl DataFolder {
    pub fn path(&self) -> Result<PathBuf> {
        let usual = || user_folder("XDG_DATA_HOME", ".local/share");
        self.chosen.clone().or_else(usual).context("there is no home folder; choose one with --data")
    }
}

/// Plait's folder under an XDG base folder.
pub fn user_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    let base = std::env::var_os(variable).map(PathBuf::from).filter(|base| base.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(in_home)))?.join("plait"))
}
