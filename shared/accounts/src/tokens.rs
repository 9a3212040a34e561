//! API tokens. Each acts as the member who made it, within its scopes.

use anyhow::{Result, ensure};
use plait_db::{Db, Row, Tx, params};
use plait_domain::{Permission, Scope, Teammate, TokenId, UserId, WorkspaceId, limits};
use plait_protocol::{
    Done, Refusal,
    accounts::{CreateToken, ListTokens, RevokeToken, Token, TokenCreated, TokenList},
    check_text,
};
use serde_json::json;

use crate::{access, audit, secrets, workspaces};

pub(crate) fn generate() -> Result<String> {
    Ok(format!("plait_{}", secrets::generate()?))
}

pub(crate) fn store(
    tx: &mut Tx,
    token: &str,
    user: UserId,
    workspace: Option<WorkspaceId>,
    name: String,
    scopes: Vec<Scope>,
) -> TokenId {
    let id = TokenId::generate();
    tx.write(
        "INSERT INTO tokens (hash, id, user_id, workspace_id, name, scopes, is_session)
         VALUES ($1, $2, $3, $4, $5, $6, false)",
        params![secrets::hash(token), id, user, workspace, name, scopes],
    );
    id
}

pub async fn create_token(db: &Db, teammate: Teammate, input: CreateToken) -> Result<TokenCreated> {
    let Teammate { caller, workspace, .. } = teammate;
    check_text("name", &input.name, limits::NAME_CHARS)?;
    let is_wanted = |scope: &Scope| match &input.scopes {
        Some(wanted) => wanted.contains(scope),
        None => *scope != Scope::SitesDelete && caller.scopes.contains(*scope),
    };
    let scopes: Vec<_> = Scope::ALL.into_iter().filter(is_wanted).collect();
    ensure!(scopes.iter().all(|scope| caller.scopes.contains(*scope)), Refusal::MissingScope);

    let mut tx = workspaces::lock_as(db, teammate).await?;
    let sql = "SELECT count(*) FROM tokens WHERE user_id = $1 AND workspace_id = $2";
    let (count, limit): (i64, _) =
        (tx.query_one(sql, &[&caller.user, &workspace]).await?.get(0), limits::TOKENS_PER_MEMBER);
    ensure!(count < limit, Refusal::TooMany { what: "tokens for one member", limit });
    let token = generate()?;
    let token_id = store(&mut tx, &token, caller.user, Some(workspace), input.name.clone(), scopes.clone());
    let detail = json!({"tokenId": token_id, "name": input.name, "scopes": scopes});
    audit::record(&mut tx, &caller, workspace, "token.created", detail);
    tx.commit().await?;
    Ok(TokenCreated { token_id, token })
}

/// Takes the workspace, the caller, whether they manage it, and whether they are the operator.
macro_rules! visible_tokens {
    () => {
        "SELECT * FROM tokens WHERE workspace_id = $1 AND (user_id = $2 OR $3)
         UNION ALL SELECT * FROM tokens WHERE user_id = $2 AND workspace_id IS NULL AND NOT is_session AND $4"
    };
}

pub async fn list_tokens(
    db: &Db,
    Teammate { caller, workspace, standing }: Teammate,
    _: ListTokens,
) -> Result<TokenList> {
    let sql = concat!(
        "SELECT t.id, t.name, u.name, t.scopes, t.workspace_id IS NULL, t.created_at, t.used_at FROM (",
        visible_tokens!(),
        ") t JOIN users u ON u.id = t.user_id ORDER BY t.id DESC"
    );
    let token = |row: &Row| Token {
        token_id: row.get(0),
        name: row.get(1),
        holder_name: row.get(2),
        scopes: row.get(3),
        is_operators: row.get(4),
        created_at: row.get(5),
        last_used_at: row.get(6),
    };
    let manages = standing.allows(Permission::ManageWorkspace);
    let rows = db.query(sql, &[&workspace, &caller.user, &manages, &caller.is_operator]).await?;
    Ok(TokenList { tokens: rows.iter().map(token).collect() })
}

pub async fn revoke_token(
    db: &Db,
    Teammate { caller, workspace, standing }: Teammate,
    input: RevokeToken,
) -> Result<Done> {
    let sql = concat!(
        "DELETE FROM tokens WHERE id = (SELECT id FROM (",
        visible_tokens!(),
        ") t WHERE id = $5) RETURNING user_id, name"
    );
    let (mut tx, manages) = (db.begin().await?, standing.allows(Permission::ManageWorkspace));
    let row = tx.query_opt(sql, &[&workspace, &caller.user, &manages, &caller.is_operator, &input.token_id]).await?;
    let row = row.ok_or(Refusal::NotFound("token"))?;
    let detail = json!({"tokenId": input.token_id, "name": row.get::<_, &str>(1)});
    audit::record(&mut tx, &caller, workspace, "token.revoked", detail);
    access::commit_change(db, tx, row.get(0)).await.map(|()| Done {})
}
