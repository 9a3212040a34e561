//! The commands that work on the database directly, for an operator who has no token or session yet.

use anyhow::Result;
use clap::Args;
use plait_accounts::{links, workspaces};

use super::{Services, api_settings::origin};

#[derive(Args)]
pub struct SignInLink {
    /// The account to sign in [default: the operator's]
    #[arg(long)]
    email: Option<String>,
    /// Where people reach Plait
    #[arg(long, env = "PLAIT_URL", value_parser = origin)]
    url: String,
    #[command(flatten)]
    services: Services,
}

pub async fn bootstrap(services: Services) -> Result<()> {
    let (db, ..) = services.connect(1).await?;
    println!("{}", workspaces::new_operator_token(&db).await?);
    Ok(())
}

pub async fn sign_in_link(SignInLink { email, url, services }: SignInLink) -> Result<()> {
    let (db, ..) = services.connect(1).await?;
    println!("{}", links::sign_in_link(&db, &url, email.as_deref()).await?);
    Ok(())
}
