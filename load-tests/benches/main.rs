//! Times Plait beside its peers in one run, on loopback. `load-tests/run` builds and starts this.

mod edit_to_page;
mod fairness;
mod git;
mod landings;
mod measure;
mod packages;
mod publishing;
mod recovery;
mod sample_site;
mod serving;
mod shell;
mod streaming;
mod streams;
mod turn;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use plait_testkit::{OwnServers, Setup};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

#[derive(Parser)]
#[command(name = "load-tests/run")]
struct Cli {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// Cargo passes this to every benchmark.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Benchmark {
    /// A whole turn, beside fresh and reused git worktrees
    Turn(turn::Options),
    /// Merges on one busy site, beside git's plumbing
    Landings,
    /// A shell command, beside bubblewrap and git status
    Shell,
    /// A new copy's packages and add_package, beside npm and pnpm; uses the registry
    Packages,
    /// A quiet workspace's start delay, alone and during another's flood
    Fairness,
    /// The memory and delivery of 5,000 event streams on one API node
    Streams,
    /// The memory and token delay of 1,000 turns that stream at once on one worker
    Streaming,
    /// From an agent's edit to the changed page in Chromium, beside Vite alone; uses the registry
    EditToPage,
    /// Requests a second for a published site's files, beside nginx; needs nginx and wrk
    Serving,
    /// Starting a preview, a turn's check, publishing and webhooks, on small and large sites; uses the registry
    Publishing,
    /// How long work pauses after each kind of fault
    Recovery,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let benchmark = Cli::parse().benchmark;
    let binary = std::env::var("PLAIT_BINARY").context("start this with load-tests/run")?.leak();
    let mut servers = OwnServers::start().await;
    let setup = Setup::new(binary).on(&servers.stack.identity).setting("PLAIT_DATABASE_CONNECTIONS", "16");
    let setup = setup.setting("PLAIT_RATE_LIMIT", "100000");
    let descriptors = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: descriptors.maximum, ..descriptors })?;
    match benchmark {
        Benchmark::Turn(options) => turn::run(setup, options).await,
        Benchmark::Landings => landings::run(setup).await,
        Benchmark::Shell => shell::run(setup).await,
        Benchmark::Packages => packages::run(setup).await,
        Benchmark::Fairness => fairness::run(setup).await,
        Benchmark::Streams => streams::run(setup).await,
        Benchmark::Streaming => streaming::run(setup).await,
        Benchmark::EditToPage => edit_to_page::run(setup).await,
        Benchmark::Serving => serving::run(setup).await,
        Benchmark::Publishing => publishing::run(setup).await,
        Benchmark::Recovery => recovery::run(setup, &mut servers).await,
    }
}
