//! The commands that run roles.

mod admin;
mod api_settings;
mod cache_folder;
mod listeners;
mod node;
mod settings;
mod site_settings;
mod up;

use std::process::ExitCode;

pub use admin::{SignInLink, bootstrap, sign_in_link};
use anyhow::Result;
use clap::Args;
use rustix::{
    fs::Mode,
    process::{Resource, Rlimit, getrlimit, setrlimit, umask},
};
pub use settings::Services;
use tokio::signal::unix::{SignalKind, signal};
pub use up::{Up, up};

use self::{
    listeners::Listeners,
    node::{Node, Role},
    settings::NodeSettings,
};

#[derive(Args)]
pub struct Serve {
    #[arg(required = true, value_delimiter = ',')]
    roles: Vec<Role>,
    #[command(flatten)]
    services: Services,
    #[command(flatten)]
    settings: NodeSettings,
}

pub fn run(command: impl Future<Output = Result<()>>) -> Result<ExitCode> {
    // Whatever is private gets its mode explicitly; the rest must stay open to the sandbox's user.
    umask(Mode::from(0o022));
    // Each stream and model request is a descriptor, and the usual soft limit is 1,024.
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: current.max(Some(maximum.unwrap_or(u64::MAX).min(1 << 16))), maximum },
    );

    let _telemetry = plait_telemetry::start()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    result.map(|()| ExitCode::SUCCESS)
}

pub async fn serve(Serve { roles, services, settings }: Serve) -> Result<()> {
    let serving = async {
        let listeners = Listeners::open(&roles, &settings).await?;
        let listening = listeners.edge.as_ref().map(|edge| edge.local_addr()).transpose()?;
        let mut node = Node::start(&roles, listeners, &services, &settings).await?;
        let names: Vec<_> = roles.iter().map(|role| format!("{role:?}").to_lowercase()).collect();
        listening.into_iter().for_each(|address| println!("The edge is listening on {address}"));
        let address = node.url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default();
        println!("Serving {}{address}", names.join(", "));
        node.until_failure().await
    };
    until_signalled(serving).await
}

async fn until_signalled(work: impl Future<Output = Result<()>>) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tokio::select! {
        ended = work => ended,
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    }
}
