//! The operator's plans, and moving a workspace between them.

use anyhow::{Result, ensure};
use plait_accounts::{audit, workspaces};
use plait_db::{Db, Row, Tx, params};
use plait_domain::{Caller, PlanLimits, Role, Teammate, WorkspaceId, limits};
use plait_protocol::{
    Refusal,
    credits::{DefinePlan, ListPlans, Plan, PlanList, SetPlan},
    team::Workspace,
};
use serde_json::json;

/// From a row that starts with the columns of `plans`.
pub(crate) fn plan_in(row: &Row) -> Plan {
    let limits = PlanLimits {
        open_chats: row.get(1),
        running_chats: row.get(2),
        sites: row.get(3),
        stored_bytes: row.get(4),
        previews: row.get(5),
        builds: row.get(6),
    };
    Plan { plan: row.get(0), limits }
}

/// The plan of the workspace `$1`; then its name, whether it is metered, and its sites' number and size.
pub(crate) const PLAN_AND_USE: &str =
    "SELECT p.name, p.open_chats, p.running_chats, p.sites, p.stored_bytes, p.previews,
        p.builds, w.name AS workspace, EXISTS (SELECT FROM balances WHERE workspace_id = $1) AS is_metered, used.*
    FROM workspaces w JOIN plans p ON p.name = w.plan,
        (SELECT count(*) AS site_count, coalesce(sum(stored_bytes), 0)::bigint AS used_bytes
         FROM sites WHERE workspace_id = $1) used
    WHERE w.id = $1";

pub async fn list_plans(db: &Db, _: ListPlans) -> Result<PlanList> {
    let sql = "SELECT name, open_chats, running_chats, sites, stored_bytes, previews, builds FROM plans
               ORDER BY open_chats, sites, name";
    Ok(PlanList { plans: db.query(sql, &[]).await?.iter().map(plan_in).collect() })
}

/// `billing_url` may hold `{workspaceId}`.
pub async fn get_workspace(db: &Db, billing_url: Option<&str>, teammate: Teammate) -> Result<Workspace> {
    let Teammate { workspace, standing, .. } = teammate;
    let row = db.query_opt(PLAN_AND_USE, &[&workspace]).await?.ok_or(Refusal::NotFound("workspace"))?;
    let (Plan { plan, limits }, role) = (plan_in(&row), standing.in_workspace);
    let billing_url = billing_url.filter(|_| role == Some(Role::Owner));
    Ok(Workspace {
        workspace_id: workspace,
        name: row.get("workspace"),
        plan,
        limits,
        metered: row.get("is_metered"),
        role,
        sites: role.map(|_| row.get("site_count")),
        stored_bytes: role.map(|_| row.get("used_bytes")),
        permissions: standing.permissions(),
        billing_url: billing_url.map(|url| url.replace("{workspaceId}", &workspace.to_string())),
    })
}

/// Marks the sites whose terms have changed; their queues have yet to act on that.
pub async fn set_plan(db: &Db, caller: Caller, SetPlan { workspace_id, plan }: SetPlan) -> Result<()> {
    let mut tx = db.begin().await?;
    workspaces::hold_plan(&mut tx, &plan).await?;
    workspaces::lock(&mut tx, workspace_id).await?;
    let sql = "UPDATE workspaces SET plan = $2 WHERE id = $1 AND plan <> $2 RETURNING id";
    if tx.query_opt(sql, &[&workspace_id, &plan]).await?.is_some() {
        audit::record(&mut tx, &caller, workspace_id, "plan.changed", json!({"plan": plan}));
        copy_terms(&mut tx, vec![workspace_id]);
    }
    tx.commit().await
}

/// Marks the sites whose terms have changed, as [`set_plan`] does.
pub async fn define_plan(db: &Db, caller: Caller, DefinePlan { plan, limits: wanted }: DefinePlan) -> Result<()> {
    check(&plan, wanted).map_err(Refusal::InvalidInput)?;
    let mut tx = db.begin().await?;
    tx.write(
        "INSERT INTO plans VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name) DO UPDATE
         SET open_chats = $2, running_chats = $3, sites = $4, stored_bytes = $5, previews = $6, builds = $7",
        params![
            plan.clone(),
            wanted.open_chats,
            wanted.running_chats,
            wanted.sites,
            wanted.stored_bytes,
            wanted.previews,
            wanted.builds
        ],
    );
    audit::record_own(&mut tx, caller.user, None, "plan.defined", json!({"plan": plan, "limits": wanted}));
    let count: i64 = tx.query_one("SELECT count(*) FROM plans", &[]).await?.get(0);
    ensure!(count <= limits::PLANS, Refusal::TooMany { what: "plans", limit: limits::PLANS });
    let on_it = tx.query("SELECT id FROM workspaces WHERE plan = $1 ORDER BY id FOR NO KEY UPDATE", &[&plan]).await?;
    copy_terms(&mut tx, on_it.iter().map(|row| row.get(0)).collect());
    tx.commit().await
}

fn check(name: &str, wanted: PlanLimits) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    let counts = [wanted.sites, wanted.previews, wanted.builds].map(|limit| limit.map(i64::from));
    if !(1..=limits::PLAN_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_plain) {
        Err(format!(
            "`plan` should be 1 to {} lower-case letters, digits, hyphens and underscores.",
            limits::PLAN_NAME_CHARS
        ))
    } else if !(1..=limits::OPEN_CHATS_PER_SITE).contains(&wanted.open_chats) {
        Err(format!("`openChats` should be 1 to {}.", limits::OPEN_CHATS_PER_SITE))
    } else if !(1..=wanted.open_chats.min(limits::RUNNING_CHATS_PER_SITE)).contains(&wanted.running_chats) {
        Err(format!("`runningChats` should be 1 to {}, and no more than `openChats`.", limits::RUNNING_CHATS_PER_SITE))
    } else if counts.into_iter().chain([wanted.stored_bytes]).flatten().any(|limit| limit < 0) {
        Err("A limit cannot be negative.".to_owned())
    } else if [wanted.previews, wanted.builds].contains(&Some(0)) {
        Err("`previews` and `builds` should be at least 1.".to_owned())
    } else {
        Ok(())
    }
}

/// The caller holds the workspaces' locks, so nobody else takes several of their sites' locks at once.
fn copy_terms(tx: &mut Tx, workspaces: Vec<WorkspaceId>) {
    tx.write(
        "WITH terms AS (
             SELECT s.id, p.open_chats, p.running_chats, p.stored_bytes,
                 coalesce(row_number() OVER (PARTITION BY w.id ORDER BY s.id) > p.sites, false) AS is_locked
             FROM workspaces w JOIN plans p ON p.name = w.plan JOIN sites s ON s.workspace_id = w.id
             WHERE w.id = ANY($1)
         )
         UPDATE sites s SET open_chats = t.open_chats, running_chats = t.running_chats,
             workspace_bytes = t.stored_bytes, is_locked = t.is_locked, has_new_terms = true
         FROM terms t
         WHERE s.id = t.id AND (s.open_chats, s.running_chats, s.workspace_bytes, s.is_locked)
             IS DISTINCT FROM (t.open_chats, t.running_chats, t.stored_bytes, t.is_locked)",
        params![workspaces],
    );
}
