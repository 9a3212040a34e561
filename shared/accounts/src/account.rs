//! A person's name, email address and password.

use std::net::IpAddr;

use anyhow::{Context, Result};
use plait_db::{Db, Row, Tx, params};
use plait_domain::{Caller, UserId, limits};
use plait_protocol::{
    Done, Refusal,
    accounts::{Account, ChangePassword, GetAccount, Membership, UpdateAccount},
    check_text,
};
use serde_json::json;

use crate::{access, audit, passwords, sessions};

pub(crate) struct NewUser {
    pub name: String,
    pub email: Option<String>,
    pub password_hash: Option<String>,
}

impl NewUser {
    pub async fn with_password(name: &str, email: &str, password: String) -> Result<Self> {
        let (name, email) = (checked_name(name)?, Some(checked_email(email)?));
        Ok(Self { name, email, password_hash: Some(passwords::hash(password).await?) })
    }

    pub async fn insert(&self, tx: &mut Tx) -> Result<UserId> {
        let sql = "INSERT INTO users (id, name, email, password_hash) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (email) DO NOTHING RETURNING id";
        let row = tx.query_opt(sql, &[&UserId::generate(), &self.name, &self.email, &self.password_hash]).await?;
        Ok(row.ok_or(Refusal::EmailTaken)?.get(0))
    }
}

pub(crate) fn checked_name(name: &str) -> Result<String, Refusal> {
    check_text("name", name, limits::NAME_CHARS).map(|()| name.trim().to_owned())
}

pub(crate) fn checked_email(email: &str) -> Result<String, Refusal> {
    let email = email.trim();
    check_text("email", email, limits::EMAIL_CHARS)?;
    let has_parts = email.rsplit_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    match has_parts && !email.contains(|c: char| c.is_whitespace() || c.is_control() || "<>,".contains(c)) {
        true => Ok(email.to_lowercase()),
        false => Err(Refusal::InvalidInput("The email address should look like name@example.com.".to_owned())),
    }
}

pub async fn get_account(db: &Db, caller: Caller, _: GetAccount) -> Result<Account> {
    let sql = "SELECT name, email, password_hash IS NOT NULL, EXISTS (SELECT FROM identities WHERE user_id = $1)
               FROM users WHERE id = $1";
    let user = db.query_opt(sql, &[&caller.user]).await?.context("a caller has no account")?;
    let sql = "SELECT w.id, w.name, m.role FROM members m JOIN workspaces w ON w.id = m.workspace_id
               WHERE m.user_id = $1 AND NOT m.is_removed AND m.workspace_id = coalesce($2, m.workspace_id)
               ORDER BY m.id LIMIT 1000";
    let membership = |row: &Row| Membership { workspace_id: row.get(0), name: row.get(1), role: row.get(2) };
    Ok(Account {
        user_id: caller.user,
        name: user.get(0),
        email: user.get(1),
        is_operator: caller.is_operator,
        has_password: user.get(2),
        has_single_sign_on: user.get(3),
        workspaces: db.query(sql, &[&caller.user, &caller.workspace]).await?.iter().map(membership).collect(),
    })
}

pub async fn update_account(db: &Db, caller: Caller, from: IpAddr, input: UpdateAccount) -> Result<Done> {
    let name = input.name.as_deref().map(checked_name).transpose()?;
    let email = input.email.as_deref().map(checked_email).transpose()?;
    if email.is_some() {
        confirm_password(db, caller.user, from, input.password).await?;
    }
    let mut tx = db.begin().await?;
    audit::record_own(&mut tx, caller.user, None, "account.updated", json!({"name": name, "email": email}));
    let sql = "UPDATE users SET name = coalesce($2, name), email = coalesce($3, email) WHERE id = $1";
    tx.write(sql, params![caller.user, name, email]);
    match tx.commit().await {
        Err(error) if plait_db::is_unique_violation(&error) => Err(Refusal::EmailTaken.into()),
        committed => committed.map(|()| Done {}),
    }
}

pub async fn change_password(db: &Db, caller: Caller, from: IpAddr, input: ChangePassword) -> Result<Done> {
    confirm_password(db, caller.user, from, input.current_password).await?;
    let hash = passwords::hash(input.new_password).await?;
    let mut tx = db.begin().await?;
    set_password(&mut tx, caller.user, hash);
    sessions::end_others(&mut tx, caller.user, caller.token);
    audit::record_own(&mut tx, caller.user, None, "account.password_changed", json!({}));
    access::commit_change(db, tx, caller.user).await.map(|()| Done {})
}

/// Links that would sign the user in go with the old password.
pub(crate) fn set_password(tx: &mut Tx, user: UserId, hash: String) {
    tx.write("UPDATE users SET password_hash = $2 WHERE id = $1", params![user, hash]);
    tx.write("DELETE FROM links WHERE user_id = $1 AND kind <> 'invitation'", params![user]);
}

/// A browser left signed in must not be enough to take an account over.
pub(crate) async fn confirm_password(db: &Db, user: UserId, from: IpAddr, given: Option<String>) -> Result<()> {
    let row = db.query_opt("SELECT password_hash FROM users WHERE id = $1", &[&user]).await?;
    match row.and_then(|row| row.get(0)) {
        Some(stored) => passwords::verify(db, &user.to_string(), from, Some(stored), given.unwrap_or_default()).await,
        None => Ok(()),
    }
}
