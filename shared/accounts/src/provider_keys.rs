//! A workspace's own keys at model providers. No operation gives one back.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use plait_db::{Db, params};
use plait_domain::{Teammate, WorkspaceId};
use plait_protocol::{Done, Refusal};
use serde_json::json;

use crate::{Vault, audit};

const KEY_CHARS: std::ops::RangeInclusive<usize> = 12..=1000;

pub async fn set(
    db: &Db,
    vault: &Vault,
    Teammate { caller, workspace, .. }: Teammate,
    provider: String,
    key: Option<String>,
) -> Result<Done> {
    let mut tx = db.begin().await?;
    let action = if key.is_some() { "provider_key.set" } else { "provider_key.removed" };
    audit::record(&mut tx, &caller, workspace, action, json!({"provider": provider}));
    let Some(key) = key.as_deref().map(str::trim) else {
        tx.write("DELETE FROM provider_keys WHERE workspace_id = $1 AND provider = $2", params![workspace, provider]);
        return tx.commit().await.map(|()| Done {});
    };
    ensure!(
        KEY_CHARS.contains(&key.len()) && key.chars().all(|c| c.is_ascii_graphic()),
        Refusal::InvalidInput(format!(
            "`key` should be {} to {} ASCII characters with no spaces.",
            KEY_CHARS.start(),
            KEY_CHARS.end()
        ))
    );
    let sealed = vault.seal(&format!("{workspace} {provider}"), key)?;
    tx.write(
        "INSERT INTO provider_keys VALUES ($1, $2, $3, $4) ON CONFLICT (workspace_id, provider) DO UPDATE SET sealed = $3, ending = $4",
        params![workspace, provider, sealed, key[key.len() - 4..].to_owned()],
    );
    tx.commit().await.map(|()| Done {})
}

/// The last characters of each key, by provider.
pub async fn endings(db: &Db, workspace: WorkspaceId) -> Result<HashMap<String, String>> {
    let rows = db.query("SELECT provider, ending FROM provider_keys WHERE workspace_id = $1", &[&workspace]).await?;
    Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
}

/// By provider. `None` if one cannot be decrypted, as after the operator's secret key was changed.
pub async fn open(db: &Db, vault: &Vault, workspace: WorkspaceId) -> Result<Option<HashMap<String, String>>> {
    let rows = db.query("SELECT provider, sealed FROM provider_keys WHERE workspace_id = $1", &[&workspace]).await?;
    let open = |provider: String, sealed| {
        Some((provider.clone(), vault.open(&format!("{workspace} {provider}"), sealed).ok()?))
    };
    Ok(rows.iter().map(|row| open(row.get(0), row.get(1))).collect())
}
