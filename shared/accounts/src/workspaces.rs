//! Creating workspaces, and the operator who may.

use anyhow::{Result, ensure};
use plait_db::{Db, Tx, params};
use plait_domain::{Caller, MemberId, Role, Scope, Teammate, UserId, WorkspaceId};
use plait_protocol::{
    Done, Refusal,
    team::{CreateInvitation, CreateWorkspace, RenameWorkspace, WorkspaceCreated},
};
use serde_json::json;

use crate::{account::checked_name, audit, invitations, tokens};

const DEFAULT_PLAN: &str = "free";

pub async fn create_workspace(
    db: &Db,
    public_url: &str,
    caller: Caller,
    input: CreateWorkspace,
) -> Result<WorkspaceCreated> {
    let (name, plan) = (checked_name(&input.name)?, input.plan.as_deref().unwrap_or(DEFAULT_PLAN));
    let mut tx = db.begin().await?;
    hold_plan(&mut tx, plan).await?;
    let role = if input.owner_email.is_some() { Role::Admin } else { Role::Owner };
    let workspace_id = insert(&mut tx, &name, plan, input.metered.unwrap_or(true), caller.user, role);
    audit::record(&mut tx, &caller, workspace_id, "workspace.created", json!({"name": name, "plan": plan}));
    let mut invite_url = None;
    if let email @ Some(_) = input.owner_email {
        let owner =
            CreateInvitation { workspace_id: None, role: Role::Owner, site_id: None, email, deletes_projects: false };
        invite_url = Some(invitations::insert(&mut tx, public_url, &caller, workspace_id, owner)?.url);
    }
    tx.commit().await?;
    Ok(WorkspaceCreated { workspace_id, invite_url })
}

pub async fn rename_workspace(
    db: &Db,
    Teammate { caller, workspace, .. }: Teammate,
    input: RenameWorkspace,
) -> Result<Done> {
    let (name, mut tx) = (checked_name(&input.name)?, db.begin().await?);
    audit::record(&mut tx, &caller, workspace, "workspace.renamed", json!({"name": name}));
    tx.write("UPDATE workspaces SET name = $2 WHERE id = $1", params![workspace, name]);
    tx.commit().await.map(|()| Done {})
}

/// Makes a token for the operator, with every scope. An empty database also gets the operator and a workspace.
pub async fn new_operator_token(db: &Db) -> Result<String> {
    let mut tx = db.begin().await?;
    tx.write("LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE", params![]);
    let operator = match tx.query_opt("SELECT id FROM users WHERE is_operator ORDER BY id LIMIT 1", &[]).await? {
        Some(row) => row.get(0),
        None => {
            let user = UserId::generate();
            tx.write("INSERT INTO users (id, name, is_operator) VALUES ($1, 'Operator', true)", params![user]);
            insert(&mut tx, "Home", "enterprise", false, user, Role::Owner);
            user
        }
    };
    let token = tokens::generate()?;
    tokens::store(&mut tx, &token, operator, None, "Operator".to_owned(), Scope::ALL.to_vec());
    tx.commit().await.map(|()| token)
}

/// Keeps the plan from being redefined until the transaction ends. Take this before a workspace's lock.
pub async fn hold_plan(tx: &mut Tx, plan: &str) -> Result<()> {
    let sql = "SELECT FROM plans WHERE name = $1 FOR SHARE";
    if plan.contains('\0') || tx.query_opt(sql, &[&plan]).await?.is_none() {
        let names: String = tx.query_one("SELECT string_agg(name, ', ' ORDER BY name) FROM plans", &[]).await?.get(0);
        return Err(Refusal::InvalidInput(format!("`plan` should be one of: {names}.")).into());
    }
    Ok(())
}

pub async fn lock(tx: &mut Tx, workspace: WorkspaceId) -> Result<()> {
    let found = tx.query_opt("SELECT FROM workspaces WHERE id = $1 FOR NO KEY UPDATE", &[&workspace]).await?;
    Ok(found.map(drop).ok_or(Refusal::NotFound("workspace"))?)
}

/// Refuses a member who was removed or lowered while their request waited for the lock.
pub(crate) async fn lock_as(db: &Db, Teammate { caller, workspace, standing }: Teammate) -> Result<Tx> {
    let mut tx = db.begin().await?;
    lock(&mut tx, workspace).await?;
    let sql = "SELECT role FROM members WHERE user_id = $1 AND workspace_id = $2 AND NOT is_removed";
    let member = tx.query_opt(sql, &[&caller.user, &workspace]).await?.ok_or(Refusal::NotFound("workspace"))?;
    ensure!(member.get::<_, Option<Role>>(0) >= standing.in_workspace, Refusal::RoleTooLow);
    Ok(tx)
}

/// For somebody who signs up with no invitation.
pub(crate) fn insert_personal(tx: &mut Tx, name: &str, owner: UserId) {
    insert(tx, name, DEFAULT_PLAN, true, owner, Role::Owner);
}

fn insert(tx: &mut Tx, name: &str, plan: &str, is_metered: bool, founder: UserId, role: Role) -> WorkspaceId {
    let workspace = WorkspaceId::generate();
    tx.write(
        "INSERT INTO workspaces (id, name, plan) VALUES ($1, $2, $3)",
        params![workspace, name.to_owned(), plan.to_owned()],
    );
    if is_metered {
        tx.write("INSERT INTO balances (workspace_id) VALUES ($1)", params![workspace]);
    }
    let sql = "INSERT INTO members (id, workspace_id, user_id, role) VALUES ($1, $2, $3, $4)";
    tx.write(sql, params![MemberId::generate(), workspace, founder, role]);
    workspace
}
