//! Signing in through the OpenID provider. The flow's state is a cookie, so any node can finish it.

use anyhow::{Result, bail, ensure};
use plait_db::{Db, params};
use plait_domain::{Caller, UserId};
use plait_protocol::{
    Done, Refusal,
    accounts::DisconnectSingleSignOn,
    sign_in::{BeginSingleSignOn, Link, ReadLink},
};
use serde_json::json;

use crate::{
    Provider, access,
    account::{self, NewUser, checked_email, checked_name},
    audit, invitations, links,
    provider::Challenge,
    secrets,
    sessions::{self, Session, Visitor},
    workspaces,
};

/// Returns where to send the browser, and the cookie that it must bring back.
pub async fn begin(
    db: &Db,
    provider: &Provider,
    callback: &str,
    visitor: Visitor,
    input: BeginSingleSignOn,
) -> Result<(String, String)> {
    if let Some(user) = visitor.user {
        account::confirm_password(db, user, visitor.address, input.password).await?;
    }
    if let Some(code) = &input.invitation {
        invited_email(db, code).await?;
    }
    let challenge =
        Challenge { state: secrets::generate()?, nonce: secrets::generate()?, verifier: secrets::generate()? };
    let url = provider.authorization_url(callback, &challenge).await.map_err(report)?;
    let (user, invitation) = (visitor.user.map(|user| user.to_string()), input.invitation);
    let Challenge { state, nonce, verifier } = challenge;
    Ok((url, [state, nonce, verifier, user.unwrap_or_default(), invitation.unwrap_or_default()].join(".")))
}

/// What the browser brings back from the provider.
pub struct Answer<'a> {
    pub cookie: &'a str,
    pub state: &'a str,
    pub code: String,
}

pub async fn finish(
    db: &Db,
    provider: &Provider,
    callback: &str,
    visitor: Visitor,
    answer: Answer<'_>,
) -> Result<Session> {
    let [state, nonce, verifier, began_as, invitation] = answer.cookie.split('.').collect::<Vec<_>>()[..] else {
        bail!(Refusal::SingleSignOnFailed)
    };
    let is_same_user = began_as == visitor.user.map(|user| user.to_string()).unwrap_or_default();
    ensure!(state == answer.state && is_same_user, Refusal::SingleSignOnFailed);
    let invitation = Some(invitation).filter(|code| !code.is_empty());
    let invited = match invitation {
        Some(code) => invited_email(db, code).await?,
        None => None,
    };
    let challenge = Challenge { state: state.to_owned(), nonce: nonce.to_owned(), verifier: verifier.to_owned() };
    let identity = provider.identity(callback, challenge, answer.code).await.map_err(report)?;

    let (mut tx, issuer) = (db.begin().await?, &provider.settings.issuer);
    let sql = "SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2";
    let known: Option<UserId> = tx.query_opt(sql, &[issuer, &identity.subject]).await?.map(|row| row.get(0));
    let user = match (known, visitor.user) {
        (Some(known), Some(signed_in)) if known != signed_in => bail!(Refusal::IdentityTaken),
        (Some(user), _) | (_, Some(user)) => user,
        (None, None) => {
            ensure!(invitation.is_some() || provider.settings.opens_sign_up, Refusal::SignUpClosed);
            let email = invited.or(identity.email.and_then(|email| checked_email(&email).ok()));
            let name = [identity.name, email.clone()].into_iter().find_map(|name| checked_name(&name?).ok());
            let new = NewUser { name: name.unwrap_or_else(|| "New member".to_owned()), email, password_hash: None };
            let user = new.insert(&mut tx).await?;
            if invitation.is_none() {
                workspaces::insert_personal(&mut tx, &new.name, user);
            }
            user
        }
    };
    if known.is_none() {
        audit::record_own(&mut tx, user, None, "account.provider_connected", json!({"issuer": issuer}));
        tx.write("INSERT INTO identities VALUES ($1, $2, $3)", params![issuer.clone(), identity.subject, user]);
    }
    if let Some(code) = invitation {
        invitations::accept(&mut tx, code, user).await?;
    }
    let session = sessions::begin(&mut tx, user, visitor, "single_sign_on")?;
    access::commit_change(db, tx, user).await.map(|()| session)
}

pub async fn disconnect(db: &Db, Caller { user, .. }: Caller, _: DisconnectSingleSignOn) -> Result<Done> {
    let mut tx = db.begin().await?;
    let sql = "SELECT FROM users WHERE id = $1 AND email IS NOT NULL AND password_hash IS NOT NULL";
    tx.query_opt(sql, &[&user])
        .await?
        .ok_or(Refusal::NotApplicable("an account with an email address and a password"))?;
    tx.write("DELETE FROM identities WHERE user_id = $1", params![user]);
    audit::record_own(&mut tx, user, None, "account.provider_disconnected", json!({}));
    tx.commit().await.map(|()| Done {})
}

async fn invited_email(db: &Db, code: &str) -> Result<Option<String>> {
    match links::read_link(db, ReadLink { code: code.to_owned() }).await? {
        Link::Invitation { email, .. } => Ok(email),
        _ => bail!(Refusal::NotFound("invitation")),
    }
}

fn report(error: anyhow::Error) -> Refusal {
    tracing::warn!("single sign-on failed: {error:#}");
    Refusal::SingleSignOnFailed
}
