//! The one check of a request's token and role, in one statement.
//! A workspace or a site that the caller cannot reach looks like one that does not exist.

use anyhow::{Result, ensure};
use plait_db::{Db, Params, Row, Tx, params};
use plait_domain::{
    Actor, Caller, Permission, Rule, Scope, Scopes, SiteId, Standing, Teammate, TokenId, UserId, WorkspaceId,
};
use plait_protocol::Refusal;

use crate::{secrets, sessions::IDLE_DAYS};

/// What a request presents.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Credential {
    pub(crate) hash: Vec<u8>,
    is_session: bool,
}

impl Credential {
    pub fn token(secret: &str) -> Self {
        Self { hash: secrets::hash(secret), is_session: false }
    }

    pub fn session(secret: &str) -> Self {
        Self { hash: secrets::hash(secret), is_session: true }
    }
}

/// Takes the credential's two parts. Its row starts with what [`checked`] reads.
macro_rules! caller_query {
    ($columns:literal, $joins:literal) => {
        concat!(
            "SELECT t.user_id, t.id, t.scopes, t.workspace_id, u.is_operator,
                 coalesce(t.used_at < now() - interval '1 hour', true)",
            $columns,
            " FROM tokens t JOIN users u ON u.id = t.user_id ",
            $joins,
            " WHERE t.hash = $1 AND t.is_session = $2 AND coalesce(t.expires_at > now(), true)"
        )
    };
}

pub async fn identify(db: &Db, credential: &Credential, rule: Rule) -> Result<Caller> {
    let (caller, _) = checked(db, credential, rule.scope, caller_query!("", ""), &[]).await?;
    match rule.permission {
        permission if permission.is_granted_to(&caller) => Ok(caller),
        Permission::Operator => Err(Refusal::OperatorOnly.into()),
        _ => Err(Refusal::SessionOnly.into()),
    }
}

/// With no `workspace`, the token's own, or else the caller's first.
pub async fn in_workspace(
    db: &Db,
    credential: &Credential,
    rule: Rule,
    workspace: Option<WorkspaceId>,
) -> Result<Teammate> {
    let sql = caller_query!(
        ", w.id, m.id IS NOT NULL, m.role, m.deletes_projects",
        "LEFT JOIN workspaces w ON w.id = coalesce($3, t.workspace_id,
                 (SELECT workspace_id FROM members WHERE user_id = t.user_id AND NOT is_removed ORDER BY id LIMIT 1))
             AND w.id = coalesce(t.workspace_id, w.id)
         LEFT JOIN members m ON m.user_id = t.user_id AND m.workspace_id = w.id AND NOT m.is_removed"
    );
    let (caller, row) = checked(db, credential, rule.scope, sql, &[&workspace]).await?;
    let (is_member, is_granted) = (row.get(7), rule.permission.is_granted_to(&caller));
    let workspace = row.get::<_, Option<_>>(6).filter(|_| is_member || is_granted);
    let workspace = workspace.ok_or(Refusal::NotFound("workspace"))?;
    let deletes_projects = is_member && row.get(9);
    let standing = Standing { in_workspace: row.get(8), deletes_projects, ..Standing::default() };
    ensure!(is_granted || standing.allows(rule.permission), Refusal::RoleTooLow);
    Ok(Teammate { caller, workspace, standing })
}

pub async fn on_site(db: &Db, credential: &Credential, rule: Rule, site: SiteId) -> Result<Actor> {
    let sql = caller_query!(
        ", s.workspace_id, m.id, m.role, r.role, m.deletes_projects, s.viewers_read_chats",
        "LEFT JOIN sites s ON s.id = $3 AND s.workspace_id = coalesce(t.workspace_id, s.workspace_id)
         LEFT JOIN members m ON m.user_id = t.user_id AND m.workspace_id = s.workspace_id AND NOT m.is_removed
         LEFT JOIN site_roles r ON r.member_id = m.id AND r.site_id = $3"
    );
    let (caller, row) = checked(db, credential, rule.scope, sql, &[&site]).await?;
    let (in_workspace, on_site) = (row.get::<_, Option<_>>(8), row.get(9));
    ensure!(in_workspace.or(on_site).is_some(), Refusal::NotFound("site"));
    let standing = Standing { in_workspace, on_site, deletes_projects: row.get(10), viewers_read_chats: row.get(11) };
    ensure!(standing.allows(rule.permission), Refusal::RoleTooLow);
    Ok(Actor { caller, site, workspace: row.get(6), member: row.get(7), standing })
}

/// Whether a token or session that was once let in to `site` can still see it.
pub async fn still_sees(db: &Db, token: TokenId, site: SiteId) -> Result<bool> {
    let Some(row) = db.query_opt("SELECT hash, is_session FROM tokens WHERE id = $1", &[&token]).await? else {
        return Ok(false);
    };
    let rule = Rule { permission: Permission::ViewSite, scope: Some(Scope::SitesRead) };
    match on_site(db, &Credential { hash: row.get(0), is_session: row.get(1) }, rule, site).await {
        Err(error) if !error.is::<Refusal>() => Err(error),
        checked => Ok(checked.is_ok()),
    }
}

async fn checked(
    db: &Db,
    Credential { hash, is_session }: &Credential,
    scope: Option<Scope>,
    sql: &'static str,
    more: Params<'_>,
) -> Result<(Caller, Row)> {
    let own: Params = &[hash, is_session];
    let row = db.query_opt(sql, &[own, more].concat()).await?.ok_or(Refusal::Unauthorized)?;
    let workspace: Option<WorkspaceId> = row.get(3);
    let caller = Caller {
        user: row.get(0),
        token: row.get(1),
        scopes: Scopes::of(&row.get::<_, Vec<_>>(2)),
        workspace,
        is_operator: row.get(4) && workspace.is_none(),
        is_session: *is_session,
    };
    if row.get(5) {
        let sql = "UPDATE tokens SET used_at = now(),
                       expires_at = CASE WHEN is_session THEN now() + make_interval(days => $2) END
                   WHERE hash = $1 AND coalesce(used_at < now() - interval '1 hour', true)";
        db.query(sql, &[hash, &IDLE_DAYS]).await?;
    }
    ensure!(scope.is_none_or(|scope| caller.scopes.contains(scope)), Refusal::MissingScope);
    Ok((caller, row))
}

/// Commits a change that may have taken something from `user`, and has their event streams check again.
pub(crate) async fn commit_change(db: &Db, mut tx: Tx, user: UserId) -> Result<()> {
    tx.write("UPDATE users SET access_version = access_version + 1 WHERE id = $1", params![user]);
    tx.commit().await?;
    db.live().announce_access_change(user).await;
    Ok(())
}

/// A number for each user that changes whenever they may have lost access to something.
pub async fn versions(db: &Db, users: &[UserId]) -> Result<Vec<(UserId, i64)>> {
    let rows = db.query("SELECT id, access_version FROM users WHERE id = ANY($1)", &[&users]).await?;
    Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
}
