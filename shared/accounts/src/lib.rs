//! People, how they sign in, the workspaces that they belong to, and what they may do there.

pub mod access;
pub mod account;
pub mod audit;
pub mod invitations;
pub mod links;
pub mod members;
mod passwords;
mod provider;
pub mod provider_keys;
pub mod secrets;
pub mod sessions;
pub mod single_sign_on;
pub mod tokens;
mod vault;
pub mod workspaces;

use anyhow::Result;
pub use passwords::network_of;
use plait_db::Db;
pub use provider::{Provider, ProviderSettings};
pub use vault::Vault;

/// Deletes the sessions, links and counts of guesses whose time is up.
pub async fn forget_expired(db: &Db) -> Result<()> {
    let sql = "WITH sessions AS (DELETE FROM tokens WHERE expires_at < now()),
                   links AS (DELETE FROM links WHERE expires_at < now())
               DELETE FROM guesses WHERE expires_at < now()";
    db.query(sql, &[]).await.map(drop)
}
