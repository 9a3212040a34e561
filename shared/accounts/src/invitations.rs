//! Links that give a role in a workspace, or on one of its sites.

use anyhow::{Result, ensure};
use plait_db::{Db, Row, Tx, params};
use plait_domain::{Caller, LinkId, MemberId, Role, SiteId, Teammate, UserId, WorkspaceId, limits};
use plait_protocol::{
    Done, Refusal,
    team::{CreateInvitation, Invitation, InvitationCreated, InvitationList, ListInvitations, RevokeInvitation},
};
use serde_json::json;

use crate::{account, audit, links, members, secrets, workspaces};

const GOOD_FOR_DAYS: i32 = 7;

pub async fn create_invitation(
    db: &Db,
    public_url: &str,
    teammate: Teammate,
    input: CreateInvitation,
) -> Result<InvitationCreated> {
    let Teammate { caller, workspace, .. } = teammate;
    members::check_scopes_for(Some(input.role), &caller)?;
    let mut tx = workspaces::lock_as(db, teammate).await?;
    ensure!(input.role < Role::Owner || members::may_make_owners(&mut tx, teammate).await?, Refusal::OwnersOnly);
    ensure!(
        !input.deletes_projects || input.site_id.is_none() && input.role >= Role::Editor,
        Refusal::InvalidInput("`deletesProjects` is for an editor of the whole workspace.".to_owned())
    );
    if let Some(site) = input.site_id {
        members::check_site_role(input.role)?;
        let found = tx.query_opt("SELECT FROM sites WHERE id = $1 AND workspace_id = $2", &[&site, &workspace]).await?;
        found.ok_or(Refusal::NotFound("site"))?;
    }
    let sql = "SELECT count(*) FROM links WHERE workspace_id = $1 AND expires_at > now()";
    let (count, limit): (i64, _) = (tx.query_one(sql, &[&workspace]).await?.get(0), limits::INVITATIONS_PER_WORKSPACE);
    ensure!(count < limit, Refusal::TooMany { what: "open invitations", limit });
    let created = insert(&mut tx, public_url, &caller, workspace, input)?;
    tx.commit().await.map(|()| created)
}

pub(crate) fn insert(
    tx: &mut Tx,
    public_url: &str,
    caller: &Caller,
    workspace: WorkspaceId,
    CreateInvitation { role, site_id, email, deletes_projects, .. }: CreateInvitation,
) -> Result<InvitationCreated> {
    let (id, code) = (LinkId::generate(), secrets::generate()?);
    let email = email.as_deref().map(account::checked_email).transpose()?;
    let detail = json!({"invitationId": id, "role": role, "siteId": site_id, "email": email});
    audit::record(tx, caller, workspace, "invitation.created", detail);
    tx.write(
        "INSERT INTO links (hash, id, kind, user_id, workspace_id, site_id, role, deletes_projects, email, expires_at)
         VALUES ($1, $2, 'invitation', $3, $4, $5, $6, $7, $8, now() + make_interval(days => $9))",
        params![
            secrets::hash(&code),
            id,
            caller.user,
            workspace,
            site_id,
            role,
            deletes_projects,
            email,
            GOOD_FOR_DAYS
        ],
    );
    Ok(InvitationCreated { invitation_id: id, url: links::url(public_url, &code) })
}

pub async fn list_invitations(db: &Db, teammate: Teammate, _: ListInvitations) -> Result<InvitationList> {
    let sql = "SELECT id, role, site_id, email, deletes_projects, expires_at FROM links
               WHERE workspace_id = $1 AND expires_at > now() ORDER BY id DESC";
    let invitation = |row: &Row| Invitation {
        invitation_id: row.get(0),
        role: row.get(1),
        site_id: row.get(2),
        email: row.get(3),
        deletes_projects: row.get(4),
        expires_at: row.get(5),
    };
    Ok(InvitationList { invitations: db.query(sql, &[&teammate.workspace]).await?.iter().map(invitation).collect() })
}

pub async fn revoke_invitation(
    db: &Db,
    Teammate { caller, workspace, .. }: Teammate,
    input: RevokeInvitation,
) -> Result<Done> {
    let mut tx = db.begin().await?;
    let sql = "DELETE FROM links WHERE id = $1 AND workspace_id = $2 RETURNING id";
    tx.query_opt(sql, &[&input.invitation_id, &workspace]).await?.ok_or(Refusal::NotFound("invitation"))?;
    audit::record(&mut tx, &caller, workspace, "invitation.revoked", json!({"invitationId": input.invitation_id}));
    tx.commit().await.map(|()| Done {})
}

/// Uses the invitation up. It never lowers a role that `user` already has.
pub(crate) async fn accept(tx: &mut Tx, code: &str, user: UserId) -> Result<()> {
    let hash = secrets::hash(code);
    let sql = "SELECT id FROM workspaces WHERE id = (SELECT workspace_id FROM links WHERE hash = $1) FOR NO KEY UPDATE";
    let workspace: WorkspaceId = tx.query_opt(sql, &[&hash]).await?.ok_or(Refusal::DeadLink)?.get(0);
    let sql = "DELETE FROM links WHERE hash = $1 AND expires_at > now()
               RETURNING id, role, site_id, deletes_projects,
                   email IS NULL OR email IS NOT DISTINCT FROM (SELECT email FROM users WHERE id = $2),
                   (SELECT count(*) FROM members WHERE workspace_id = $3 AND user_id <> $2 AND NOT is_removed)";
    let link = tx.query_opt(sql, &[&hash, &user, &workspace]).await?.ok_or(Refusal::DeadLink)?;
    let (role, site, limit): (Role, Option<SiteId>, _) = (link.get(1), link.get(2), limits::MEMBERS_PER_WORKSPACE);
    ensure!(link.get::<_, bool>(4), Refusal::WrongAccount);
    ensure!(link.get::<_, i64>(5) < limit, Refusal::TooMany { what: "members in one workspace", limit });

    let sql = "INSERT INTO members AS m (id, workspace_id, user_id, role, deletes_projects) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (user_id, workspace_id) DO UPDATE SET is_removed = false, role = greatest(m.role, excluded.role),
                   deletes_projects = m.deletes_projects OR excluded.deletes_projects
               RETURNING id";
    let (in_workspace, deletes_projects) = (site.is_none().then_some(role), link.get::<_, bool>(3));
    let member =
        tx.query_one(sql, &[&MemberId::generate(), &workspace, &user, &in_workspace, &deletes_projects]).await?;
    let member: MemberId = member.get(0);
    if let Some(site) = site {
        let sql = "INSERT INTO site_roles AS r VALUES ($1, $2, $3)
                   ON CONFLICT (member_id, site_id) DO UPDATE SET role = greatest(r.role, excluded.role)";
        tx.write(sql, params![member, site, role]);
    }
    let detail = json!({"memberId": member, "invitationId": link.get::<_, LinkId>(0), "role": role, "siteId": site});
    audit::record_own(tx, user, Some(workspace), "member.joined", detail);
    Ok(())
}
