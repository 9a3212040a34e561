//! Creating workspaces, and the operator who may.

use anyhow::{Result, ensure};
use plait_db::{Db, Tx, params};
use plait_domain::{Caller, MemberId, Scope, UserId, WorkspaceId, limits};
use plait_protocol::{
    Refusal,
    accounts::{CreateWorkspace, WorkspaceCreated},
    check_text,
};

use crate::tokens;

pub async fn create_workspace(db: &Db, caller: &Caller, input: CreateWorkspace) -> Result<WorkspaceCreated> {
    ensure!(caller.is_operator, Refusal::OperatorOnly);
    check_text("name", &input.name, limits::NAME_CHARS)?;
    let mut tx = db.begin().await?;
    let workspace_id = insert_workspace(&mut tx, input.name, caller.user);
    tx.commit().await?;
    Ok(WorkspaceCreated { workspace_id })
}

/// Makes `token` the operator's, with every scope. An empty database also gets the operator and a workspace.
pub async fn ensure_operator(db: &Db, token: &str) -> Result<()> {
    let mut tx = db.begin().await?;
    tx.write("LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE", params![]);
    let operator = match tx.query_opt("SELECT id FROM users WHERE is_operator ORDER BY id LIMIT 1", &[]).await? {
        Some(row) => row.get(0),
        None => {
            let user = UserId::generate();
            tx.write("INSERT INTO users (id, name, is_operator) VALUES ($1, 'Operator', true)", params![user]);
            insert_workspace(&mut tx, "Home".to_owned(), user);
            user
        }
    };
    tokens::store(&mut tx, token, operator, None, "Operator".to_owned(), Scope::ALL.to_vec());
    tx.commit().await
}

fn insert_workspace(tx: &mut Tx, name: String, founder: UserId) -> WorkspaceId {
    let workspace = WorkspaceId::generate();
    tx.write("INSERT INTO workspaces (id, name) VALUES ($1, $2)", params![workspace, name]);
    let sql = "INSERT INTO members (id, workspace_id, user_id) VALUES ($1, $2, $3)";
    tx.write(sql, params![MemberId::generate(), workspace, founder]);
    workspace
}
