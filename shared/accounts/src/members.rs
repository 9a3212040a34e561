//! A workspace's members and their roles.

use anyhow::{Result, ensure};
use plait_db::{Db, Row, Tx, params};
use plait_domain::{Actor, Caller, MemberId, Role, Teammate, UserId};
use plait_protocol::{
    Done, Refusal,
    team::{ListMembers, Member, MemberList, SetMemberRole, SetSiteRole, SiteRole},
};
use serde_json::json;

use crate::{access, audit, workspaces};

pub async fn list_members(db: &Db, teammate: Teammate, _: ListMembers) -> Result<MemberList> {
    let sql = "SELECT m.id, u.id, u.name, u.email, m.role, m.deletes_projects,
                   ARRAY(SELECT site_id FROM site_roles WHERE member_id = m.id ORDER BY site_id),
                   ARRAY(SELECT role FROM site_roles WHERE member_id = m.id ORDER BY site_id)
               FROM members m JOIN users u ON u.id = m.user_id
               WHERE m.workspace_id = $1 AND NOT m.is_removed ORDER BY m.id";
    let member = |row: &Row| {
        let site_roles = row.get::<_, Vec<_>>(6).into_iter().zip(row.get::<_, Vec<_>>(7));
        Member {
            member_id: row.get(0),
            user_id: row.get(1),
            name: row.get(2),
            email: row.get(3),
            role: row.get(4),
            deletes_projects: row.get(5),
            site_roles: site_roles.map(|(site_id, role)| SiteRole { site_id, role }).collect(),
        }
    };
    Ok(MemberList { members: db.query(sql, &[&teammate.workspace]).await?.iter().map(member).collect() })
}

pub async fn set_member_role(db: &Db, teammate: Teammate, input: SetMemberRole) -> Result<Done> {
    let SetMemberRole { member_id, role, deletes_projects, .. } = input;
    let (mut tx, found) = lock_member(db, teammate, Some(member_id)).await?;
    change_role(&mut tx, teammate, &found, role, deletes_projects).await?;
    let detail = json!({"memberId": member_id, "name": found.name, "role": role, "deletesProjects": deletes_projects});
    audit::record(&mut tx, &teammate.caller, teammate.workspace, "member.role_changed", detail);
    access::commit_change(db, tx, found.user).await.map(|()| Done {})
}

pub async fn set_site_role(db: &Db, actor: Actor, SetSiteRole { member_id, role, .. }: SetSiteRole) -> Result<Done> {
    role.into_iter().try_for_each(check_site_role)?;
    check_scopes_for(role, &actor.caller)?;
    let (mut tx, found) = lock_member(db, actor.in_workspace(), Some(member_id)).await?;
    tx.write("DELETE FROM site_roles WHERE member_id = $1 AND site_id = $2", params![member_id, actor.site]);
    if let Some(role) = role {
        tx.write("INSERT INTO site_roles VALUES ($1, $2, $3)", params![member_id, actor.site, role]);
    }
    let detail = json!({"memberId": member_id, "name": found.name, "siteId": actor.site, "role": role});
    audit::record(&mut tx, &actor.caller, actor.workspace, "member.site_role_changed", detail);
    access::commit_change(db, tx, found.user).await.map(|()| Done {})
}

/// Removes `member`, or else the caller, and says who that was.
pub async fn remove(db: &Db, teammate: Teammate, member: Option<MemberId>) -> Result<MemberId> {
    let (mut tx, found) = lock_member(db, teammate, member).await?;
    change_role(&mut tx, teammate, &found, None, false).await?;
    tx.write("UPDATE members SET is_removed = true WHERE id = $1", params![found.id]);
    tx.write("DELETE FROM site_roles WHERE member_id = $1", params![found.id]);
    tx.write("DELETE FROM tokens WHERE user_id = $1 AND workspace_id = $2", params![found.user, teammate.workspace]);
    let detail = json!({"memberId": found.id, "name": found.name});
    audit::record(&mut tx, &teammate.caller, teammate.workspace, "member.removed", detail);
    access::commit_change(db, tx, found.user).await.map(|()| found.id)
}

pub(crate) fn check_site_role(role: Role) -> Result<(), Refusal> {
    let too_high = || Refusal::InvalidInput("A role on one site is `viewer`, `content_editor` or `editor`.".to_owned());
    (role <= Role::Editor).then_some(()).ok_or_else(too_high)
}

pub(crate) fn check_scopes_for(role: Option<Role>, caller: &Caller) -> Result<(), Refusal> {
    let has_all = role.iter().flat_map(|role| role.scopes()).all(|scope| caller.scopes.contains(*scope));
    has_all.then_some(()).ok_or(Refusal::ScopesBelowRole)
}

/// Where nobody is an owner yet, the operator decides who will be.
pub(crate) async fn may_make_owners(tx: &mut Tx, Teammate { caller, workspace, standing }: Teammate) -> Result<bool> {
    let sql = "SELECT FROM members WHERE workspace_id = $1 AND role = 'owner' LIMIT 1";
    Ok(standing.in_workspace == Some(Role::Owner)
        || caller.is_operator && tx.query_opt(sql, &[&workspace]).await?.is_none())
}

struct Found {
    id: MemberId,
    user: UserId,
    name: String,
    role: Option<Role>,
}

async fn lock_member(db: &Db, teammate: Teammate, member: Option<MemberId>) -> Result<(Tx, Found)> {
    let mut tx = workspaces::lock_as(db, teammate).await?;
    let sql = "SELECT m.id, m.user_id, u.name, m.role FROM members m JOIN users u ON u.id = m.user_id
               WHERE m.workspace_id = $1 AND NOT m.is_removed AND coalesce(m.id = $2, m.user_id = $3)";
    let row = tx.query_opt(sql, &[&teammate.workspace, &member, &teammate.caller.user]).await?;
    let row = row.ok_or(Refusal::NotFound("member"))?;
    Ok((tx, Found { id: row.get(0), user: row.get(1), name: row.get(2), role: row.get(3) }))
}

async fn change_role(
    tx: &mut Tx,
    by: Teammate,
    member: &Found,
    role: Option<Role>,
    deletes_projects: bool,
) -> Result<()> {
    ensure!(member.role.max(role) < Some(Role::Owner) || may_make_owners(tx, by).await?, Refusal::OwnersOnly);
    check_scopes_for(role.filter(|_| role > member.role || deletes_projects), &by.caller)?;
    if role < member.role {
        // The operator, as the only admin, stands in for an owner who has yet to accept.
        let sql = "SELECT FROM members WHERE workspace_id = $1 AND role >= $3 AND id <> $2 LIMIT 1";
        let has_successor = tx.query_opt(sql, &[&by.workspace, &member.id, &member.role]).await?.is_some();
        ensure!(member.role < Some(Role::Admin) || has_successor, Refusal::LastOwner);
        // Or they could keep an invitation, and take their old role back with it.
        tx.write("DELETE FROM links WHERE user_id = $1 AND workspace_id = $2", params![member.user, by.workspace]);
    }
    tx.write(
        "UPDATE members SET role = $2, deletes_projects = $3 WHERE id = $1",
        params![member.id, role, deletes_projects],
    );
    Ok(())
}
