//! The commands that call a running Plait.

mod call;
mod chat;
mod demo;
mod folders;
mod merge_file;
mod narration;

use std::{collections::HashMap, env, process::ExitCode};

use anyhow::{Context, Result};
pub use call::{Call, call};
pub use chat::{Chat, chat};
pub use demo::{Demo, demo};
pub use folders::{Export, Import, export, import};
pub use merge_file::{MergeFile, merge_file};
pub use narration::printable;
use plait_client::Client;

use crate::cli::DataFolder;

pub const ENV_FILE: &str = "plait.env";

pub fn run(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(command)
}

/// The server that `PLAIT_URL` names, or else the one that `plait up` runs in the data folder.
fn connect(data: &DataFolder) -> Result<Client> {
    // A folder's token is never sent to an address that came from elsewhere.
    if let (Ok(url), None) = (env::var("PLAIT_URL"), &data.chosen) {
        return Client::new(&url, &env::var("PLAIT_TOKEN").context("PLAIT_URL is set, but PLAIT_TOKEN is not")?);
    }
    let path = data.path()?.join(ENV_FILE);
    let missing =
        || format!("no Plait is described in {}. Run `plait up`, or set PLAIT_URL and PLAIT_TOKEN", path.display());
    let text = std::fs::read_to_string(&path).with_context(missing)?;
    let variables: HashMap<&str, &str> = text.lines().filter_map(|line| line.split_once('=')).collect();
    let (url, token) = variables.get("PLAIT_URL").zip(variables.get("PLAIT_TOKEN")).with_context(missing)?;
    Client::new(url, env::var("PLAIT_TOKEN").ok().filter(|_| data.chosen.is_none()).as_deref().unwrap_or(token))
}

/// An argument's text, or standard input when it is `-`.
fn argument_or_stdin(argument: String) -> Result<String> {
    if argument == "-" {
        std::io::read_to_string(std::io::stdin()).context("reading standard input")
    } else {
        Ok(argument)
    }
}
