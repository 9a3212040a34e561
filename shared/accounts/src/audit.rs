//! Who changed access, plans and credits, and who removed what. An entry commits with its change.

use anyhow::Result;
use plait_db::{Db, Json, Row, Tx, params};
use plait_domain::{Caller, Teammate, TokenId, UserId, WorkspaceId};
use plait_protocol::{
    accounts::ListAccountLog,
    team::{AuditEntry, AuditLog, ListAuditLog},
};
use serde_json::Value;

const PAGE: usize = 200;

pub fn record(tx: &mut Tx, caller: &Caller, workspace: WorkspaceId, action: &'static str, detail: Value) {
    insert(tx, Some(workspace), caller.user, Some(caller.token).filter(|_| !caller.is_session), action, detail);
}

/// For what a user does without a token: to their own account, or, with a `workspace`, to join one.
pub fn record_own(tx: &mut Tx, user: UserId, workspace: Option<WorkspaceId>, action: &'static str, detail: Value) {
    insert(tx, workspace, user, None, action, detail);
}

fn insert(
    tx: &mut Tx,
    workspace: Option<WorkspaceId>,
    user: UserId,
    token: Option<TokenId>,
    action: &'static str,
    detail: Value,
) {
    let sql = "INSERT INTO audit_log (workspace_id, user_id, token_id, action, detail) VALUES ($1, $2, $3, $4, $5)";
    tx.write(sql, params![workspace, user, token, action, Json(detail)]);
}

macro_rules! entries {
    ($condition:literal) => {
        concat!(
            "SELECT a.number, a.created_at, a.user_id, u.name, a.token_id, a.action, a.detail
             FROM audit_log a JOIN users u ON u.id = a.user_id WHERE ",
            $condition,
            " AND a.number < $2 ORDER BY a.number DESC LIMIT $3"
        )
    };
}

pub async fn list_audit_log(db: &Db, teammate: Teammate, input: ListAuditLog) -> Result<AuditLog> {
    let (sql, before) = (entries!("a.workspace_id = $1"), input.before.unwrap_or(i64::MAX));
    Ok(page(&db.query(sql, &[&teammate.workspace, &before, &(PAGE as i64 + 1)]).await?))
}

pub async fn list_account_log(db: &Db, caller: Caller, input: ListAccountLog) -> Result<AuditLog> {
    let (sql, before) = (entries!("a.user_id = $1 AND a.workspace_id IS NULL"), input.before.unwrap_or(i64::MAX));
    Ok(page(&db.query(sql, &[&caller.user, &before, &(PAGE as i64 + 1)]).await?))
}

fn page(rows: &[Row]) -> AuditLog {
    let entry = |row: &Row| AuditEntry {
        entry_id: row.get(0),
        at: row.get(1),
        user_id: row.get(2),
        user_name: row.get(3),
        token_id: row.get(4),
        action: row.get(5),
        detail: row.get(6),
    };
    AuditLog { entries: rows.iter().take(PAGE).map(entry).collect(), has_older: rows.len() > PAGE }
}
