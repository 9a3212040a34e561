//! Bearer tokens. Only a token's hash is stored.

use anyhow::{Result, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use plait_db::{Db, Tx, params};
use plait_domain::{Caller, Membership, Scope, UserId, WorkspaceId, limits};
use plait_protocol::{
    Refusal,
    accounts::{CreateToken, TokenCreated},
    check_text,
};

/// A token is 256 random bits, so a slow hash would add nothing.
fn hash(token: &str) -> Vec<u8> {
    digest(&SHA256, token.as_bytes()).as_ref().to_vec()
}

pub fn generate_token() -> Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    Ok(format!("plait_{}", hex::encode(secret)))
}

pub(crate) fn store(
    tx: &mut Tx,
    token: &str,
    user: UserId,
    workspace: Option<WorkspaceId>,
    name: String,
    scopes: Vec<Scope>,
) {
    tx.write(
        "INSERT INTO tokens (hash, user_id, workspace_id, name, scopes) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (hash) DO NOTHING",
        params![hash(token), user, workspace, name, scopes],
    );
}

pub async fn authenticate(db: &Db, token: &str) -> Result<Caller> {
    let sql = "SELECT t.user_id, u.is_operator AND t.workspace_id IS NULL, t.scopes, m.workspace_id, m.id
               FROM tokens t
               JOIN users u ON u.id = t.user_id
               JOIN members m ON m.user_id = t.user_id AND m.workspace_id = coalesce(t.workspace_id, m.workspace_id)
               WHERE t.hash = $1
               ORDER BY m.id";
    let rows = db.query(sql, &[&hash(token)]).await?;
    let first = rows.first().ok_or(Refusal::Unauthorized)?;
    Ok(Caller {
        user: first.get(0),
        is_operator: first.get(1),
        scopes: first.get(2),
        memberships: rows.iter().map(|row| Membership { workspace: row.get(3), member: row.get(4) }).collect(),
    })
}

pub async fn create_token(db: &Db, caller: &Caller, input: CreateToken) -> Result<TokenCreated> {
    check_text("name", &input.name, limits::NAME_CHARS)?;
    let workspace = caller.membership(input.workspace_id).ok_or(Refusal::NotFound("workspace"))?.workspace;
    let mut scopes = caller.scopes.clone();
    match input.scopes {
        None => scopes.retain(|scope| *scope != Scope::SitesDelete),
        Some(wanted) => {
            ensure!(wanted.iter().all(|scope| scopes.contains(scope)), Refusal::MissingScope);
            scopes.retain(|scope| wanted.contains(scope));
        }
    }
    let token = generate_token()?;
    let mut tx = db.begin().await?;
    store(&mut tx, &token, caller.user, Some(workspace), input.name, scopes);
    tx.commit().await?;
    Ok(TokenCreated { token })
}
