//! The one binary: the servers' roles, and the commands that call them.

mod cli;
mod commands;
mod server;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::cli::{Admin, Cli, Command, SiteCommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    // Git reads a merge driver's 1 as a conflict.
    let failure = if matches!(command, Command::MergeFile(_)) { 2 } else { 1 };
    run(command).unwrap_or_else(|error| {
        eprintln!("plait: {}", commands::printable(&format!("{error:#}")));
        ExitCode::from(failure)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Up(options) => server::run(server::up(options)),
        Command::Serve(options) => server::run(server::serve(options)),
        Command::Admin(Admin::Bootstrap(services)) => server::run(server::bootstrap(services)),
        Command::Admin(Admin::SignInLink(options)) => server::run(server::sign_in_link(options)),
        Command::Call(options) => commands::run(commands::call(options)),
        Command::Site(SiteCommand::Import(options)) => commands::run(commands::import(options)),
        Command::Site(SiteCommand::Export(options)) => commands::run(commands::export(options)),
        Command::Chat(options) => commands::run(commands::chat(options)),
        Command::Demo(options) => commands::run(commands::demo(options)),
        Command::MergeFile(options) => commands::merge_file(options),
    }
}
