//! One-time links: reading one, using one, and making those that sign somebody in.

use anyhow::{Result, bail};
use plait_db::{Db, Tx, params};
use plait_domain::{Caller, LinkId, UserId};
use plait_protocol::{
    Refusal,
    accounts::ResetPassword,
    sign_in::{Address, Link, ReadLink, UseLink},
};
use postgres_types::{FromSql, ToSql};
use serde_json::json;

use crate::{
    access,
    account::{self, NewUser},
    audit, invitations, passwords, secrets,
    sessions::{self, Session, Visitor},
};

#[derive(Clone, Copy, Debug, ToSql, FromSql)]
#[postgres(name = "link_kind", rename_all = "snake_case")]
enum Kind {
    Invitation,
    SignIn,
    PasswordReset,
}

/// The code is in the fragment, which browsers send to no server and put in no `Referer`.
pub(crate) fn url(public_url: &str, code: &str) -> String {
    format!("{public_url}/link#{code}")
}

/// Signs in the account with `email`, or else the operator's. It replaces any earlier such link.
pub async fn sign_in_link(db: &Db, public_url: &str, email: Option<&str>) -> Result<String> {
    let mut tx = db.begin().await?;
    let user = match email {
        Some(email) => user_with(&mut tx, email).await?,
        None => {
            let row = tx.query_opt("SELECT id FROM users WHERE is_operator ORDER BY id LIMIT 1", &[]).await?;
            row.ok_or(Refusal::NotFound("operator"))?.get(0)
        }
    };
    let code = replace_link(&mut tx, user, Kind::SignIn)?;
    tx.commit().await.map(|()| url(public_url, &code))
}

pub async fn reset_password(db: &Db, public_url: &str, caller: Caller, input: ResetPassword) -> Result<Address> {
    let mut tx = db.begin().await?;
    let user = user_with(&mut tx, &input.email).await?;
    let code = replace_link(&mut tx, user, Kind::PasswordReset)?;
    audit::record_own(&mut tx, user, None, "account.reset_offered", json!({"operatorId": caller.user}));
    tx.commit().await.map(|()| Address { url: url(public_url, &code) })
}

async fn user_with(tx: &mut Tx, email: &str) -> Result<UserId> {
    let row = tx.query_opt("SELECT id FROM users WHERE email = $1", &[&account::checked_email(email)?]).await?;
    Ok(row.ok_or(Refusal::NotFound("account"))?.get(0))
}

fn replace_link(tx: &mut Tx, user: UserId, kind: Kind) -> Result<String> {
    let code = secrets::generate()?;
    tx.write("DELETE FROM links WHERE user_id = $1 AND kind = $2", params![user, kind]);
    tx.write(
        "INSERT INTO links (hash, id, kind, user_id, expires_at) VALUES ($1, $2, $3, $4, now() + interval '1 day')",
        params![secrets::hash(&code), LinkId::generate(), kind, user],
    );
    Ok(code)
}

pub async fn read_link(db: &Db, input: ReadLink) -> Result<Link> {
    let sql = "SELECT l.kind, u.name, u.email, w.name, s.name, l.role, l.email
               FROM links l JOIN users u ON u.id = l.user_id
               LEFT JOIN workspaces w ON w.id = l.workspace_id LEFT JOIN sites s ON s.id = l.site_id
               WHERE l.hash = $1 AND l.expires_at > now()";
    let row = db.query_opt(sql, &[&secrets::hash(&input.code)]).await?.ok_or(Refusal::DeadLink)?;
    Ok(match row.get(0) {
        Kind::SignIn => Link::SignIn { name: row.get(1) },
        Kind::PasswordReset => Link::PasswordReset { name: row.get(1), email: row.get(2) },
        Kind::Invitation => {
            Link::Invitation { workspace_name: row.get(3), site_name: row.get(4), role: row.get(5), email: row.get(6) }
        }
    })
}

/// A refusal leaves the link as good as it was.
pub async fn use_link(db: &Db, visitor: Visitor, UseLink { code, name, email, password }: UseLink) -> Result<Session> {
    let required = |field: &str, value: Option<String>| {
        value.ok_or(Refusal::InvalidInput(format!("This link needs a `{field}`.")))
    };
    let new_password = match read_link(db, ReadLink { code: code.clone() }).await? {
        Link::SignIn { .. } => None,
        Link::PasswordReset { .. } => Some(passwords::hash(required("password", password)?).await?),
        Link::Invitation { email: invited, .. } => {
            let (mut tx, user) = match visitor.user {
                Some(user) => (db.begin().await?, user),
                None => {
                    let (name, email) = (required("name", name)?, required("email", email.or(invited))?);
                    let new = NewUser::with_password(&name, &email, required("password", password)?).await?;
                    let mut tx = db.begin().await?;
                    let user = new.insert(&mut tx).await?;
                    (tx, user)
                }
            };
            invitations::accept(&mut tx, &code, user).await?;
            let session = sessions::begin(&mut tx, user, visitor, "invitation")?;
            return access::commit_change(db, tx, user).await.map(|()| session);
        }
    };

    let mut tx = db.begin().await?;
    let sql = "DELETE FROM links WHERE hash = $1 RETURNING user_id";
    let Some(user) = tx.query_opt(sql, &[&secrets::hash(&code)]).await?.map(|row| row.get(0)) else {
        bail!(Refusal::DeadLink)
    };
    if let Some(hash) = new_password {
        // A reset follows a lost or stolen account, so every other way into it goes.
        account::set_password(&mut tx, user, hash);
        tx.write("DELETE FROM tokens WHERE user_id = $1", params![user]);
        tx.write("DELETE FROM links WHERE user_id = $1", params![user]);
        tx.write("DELETE FROM identities WHERE user_id = $1", params![user]);
        audit::record_own(&mut tx, user, None, "account.password_reset", json!({}));
    }
    let session = sessions::begin(&mut tx, user, visitor, "link")?;
    access::commit_change(db, tx, user).await.map(|()| session)
}
