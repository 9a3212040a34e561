//! Browser sessions, and beginning one with a password.

use std::net::IpAddr;

use anyhow::{Result, ensure};
use plait_db::{Db, Tx, params};
use plait_domain::{Scope, TokenId, UserId, limits};
use plait_protocol::{
    Refusal,
    sign_in::{SignIn, SignUp},
};
use serde_json::json;

use crate::{
    access::{self, Credential},
    account::{self, NewUser},
    audit, passwords, secrets, workspaces,
};

/// A session that goes unused for this long ends.
pub(crate) const IDLE_DAYS: i32 = 30;

pub struct Session {
    pub user: UserId,
    /// For the cookie.
    pub secret: String,
}

/// Who is at the other end of a request that needs no credential.
#[derive(Clone, Copy)]
pub struct Visitor {
    pub address: IpAddr,
    /// The account that the browser is already signed in to.
    pub user: Option<UserId>,
}

pub(crate) fn begin(tx: &mut Tx, user: UserId, visitor: Visitor, method: &str) -> Result<Session> {
    let secret = secrets::generate()?;
    tx.write(
        "DELETE FROM tokens WHERE id IN
             (SELECT id FROM tokens WHERE user_id = $1 AND is_session ORDER BY used_at DESC OFFSET $2)",
        params![user, limits::SESSIONS_PER_USER - 1],
    );
    tx.write(
        "INSERT INTO tokens (hash, id, user_id, name, scopes, is_session, used_at, expires_at)
         VALUES ($1, $2, $3, '', $4, true, now(), now() + make_interval(days => $5))",
        params![secrets::hash(&secret), TokenId::generate(), user, Scope::ALL.to_vec(), IDLE_DAYS],
    );
    audit::record_own(tx, user, None, "account.signed_in", json!({"method": method, "address": visitor.address}));
    Ok(Session { user, secret })
}

pub(crate) fn end_others(tx: &mut Tx, user: UserId, kept: TokenId) {
    tx.write("DELETE FROM tokens WHERE user_id = $1 AND is_session AND id <> $2", params![user, kept]);
}

pub async fn sign_in(db: &Db, visitor: Visitor, input: SignIn) -> Result<Session> {
    let email = account::checked_email(&input.email)?;
    let user = db.query_opt("SELECT id, password_hash FROM users WHERE email = $1", &[&email]).await?;
    let stored: Option<String> = user.as_ref().and_then(|row| row.get(1));
    passwords::verify(db, &email, visitor.address, stored.clone(), input.password).await?;

    // A change of password ends every session, so one that was being checked meanwhile must not begin after it.
    let mut tx = db.begin().await?;
    let sql = "SELECT id FROM users WHERE email = $1 AND password_hash = $2 FOR NO KEY UPDATE";
    let user = tx.query_opt(sql, &[&email, &stored]).await?.ok_or(Refusal::WrongPassword)?.get(0);
    let session = begin(&mut tx, user, visitor, "password")?;
    tx.commit().await.map(|()| session)
}

pub async fn sign_up(db: &Db, visitor: Visitor, is_open: bool, input: SignUp) -> Result<Session> {
    ensure!(is_open, Refusal::SignUpClosed);
    let new = NewUser::with_password(&input.name, &input.email, input.password).await?;
    let mut tx = db.begin().await?;
    let user = new.insert(&mut tx).await?;
    workspaces::insert_personal(&mut tx, &new.name, user);
    let session = begin(&mut tx, user, visitor, "sign_up")?;
    tx.commit().await.map(|()| session)
}

pub async fn sign_out(db: &Db, session: &Credential) -> Result<()> {
    let mut tx = db.begin().await?;
    let sql = "DELETE FROM tokens WHERE hash = $1 AND is_session RETURNING user_id";
    match tx.query_opt(sql, &[&session.hash]).await? {
        Some(row) => access::commit_change(db, tx, row.get(0)).await,
        None => Ok(()),
    }
}
