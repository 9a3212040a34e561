//! Making and changing webhooks.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_db::{Db, Row, params};
use plait_domain::{Actor, WebhookId, limits};
use plait_protocol::{
    Done, Refusal, check_text,
    webhooks::{Webhook, WebhookEvent, WebhookList, WebhookSecret},
};
use plait_sites::Platform;
use serde_json::json;
use url::Url;

use crate::{Owner, signature};

pub(crate) const NO_WEBHOOK: Refusal = Refusal::NotFound("webhook");
const COUNT: &str = "SELECT count(*) FROM webhooks WHERE site_id = $1";
const INSERT: &str = "INSERT INTO webhooks (id, site_id, url, events, secret) VALUES ($1, $2, $3, $4, $5)";

/// What is `None` stays as it is.
pub struct Change {
    pub url: Option<String>,
    pub events: Option<Vec<WebhookEvent>>,
    pub is_enabled: Option<bool>,
}

/// With no `actor`, it is the operator's.
pub async fn create(
    platform: &Platform,
    actor: Option<Actor>,
    url: String,
    events: Option<Vec<WebhookEvent>>,
) -> Result<WebhookSecret> {
    let owner = Owner::of(actor);
    let (url, events) = (checked_url(&url)?, checked_events(owner, events.unwrap_or(offered_to(owner).to_vec()))?);
    let (webhook_id, secret) = (WebhookId::generate(), signature::new_secret()?);
    let (address, sealed) = (url.to_string(), platform.vault.seal(&webhook_id.to_string(), &secret)?);
    match actor {
        None => drop(platform.db.query(INSERT, &[&webhook_id, &owner.id(), &address, &events, &sealed]).await?),
        Some(actor) => {
            let mut tx = plait_sites::lock_with_room(&platform.db, actor.site, "webhooks", COUNT).await?;
            tx.write(INSERT, params![webhook_id, actor.site, address, events, sealed]);
            let detail = json!({"siteId": actor.site, "host": url.host_str()});
            audit::record(&mut tx, &actor.caller, actor.workspace, "webhook.created", detail);
            tx.site.online.has_webhooks = true;
            tx.commit().await?;
        }
    }
    Ok(WebhookSecret { webhook_id, secret })
}

pub async fn list(db: &Db, owner: Owner) -> Result<WebhookList> {
    let sql = "SELECT id, url, events, is_enabled, created_at FROM webhooks WHERE site_id = $1 ORDER BY id";
    Ok(WebhookList { webhooks: db.query(sql, &[&owner.id()]).await?.iter().map(webhook_in).collect() })
}

/// With no `actor`, it is the operator's.
pub async fn update(
    db: &Db,
    actor: Option<Actor>,
    webhook: WebhookId,
    Change { url, events, is_enabled }: Change,
) -> Result<Webhook> {
    let (owner, url) = (Owner::of(actor), url.as_deref().map(checked_url).transpose()?);
    let mut tx = db.begin().await?;
    if let Some((actor, url)) = actor.zip(url.as_ref()) {
        audit::record(
            &mut tx,
            &actor.caller,
            actor.workspace,
            "webhook.moved",
            json!({"siteId": actor.site, "host": url.host_str()}),
        );
    }
    let url = url.map(String::from);
    let events = events.map(|events| checked_events(owner, events)).transpose()?;
    let sql = "UPDATE webhooks SET url = coalesce($3, url), events = coalesce($4, events), is_enabled = coalesce($5, is_enabled)
               WHERE site_id = $1 AND id = $2 RETURNING id, url, events, is_enabled, created_at";
    let row = tx.query_opt(sql, &[&owner.id(), &webhook, &url, &events, &is_enabled]).await?.ok_or(NO_WEBHOOK)?;
    tx.commit().await.map(|()| webhook_in(&row))
}

pub async fn delete(db: &Db, owner: Owner, webhook: WebhookId) -> Result<Done> {
    let sql = "WITH deleted AS (DELETE FROM webhooks WHERE site_id = $1 AND id = $2 RETURNING id),
                   theirs AS (DELETE FROM deliveries WHERE webhook_id = (SELECT id FROM deleted))
               SELECT FROM deleted";
    Ok(db.query_opt(sql, &[&owner.id(), &webhook]).await?.map(|_| Done {}).ok_or(NO_WEBHOOK)?)
}

pub async fn rotate_secret(platform: &Platform, owner: Owner, webhook_id: WebhookId) -> Result<WebhookSecret> {
    let secret = signature::new_secret()?;
    let sealed = platform.vault.seal(&webhook_id.to_string(), &secret)?;
    let sql = "UPDATE webhooks SET secret = $3, old_secret = secret, rotated_at = now() WHERE site_id = $1 AND id = $2 RETURNING id";
    platform.db.query_opt(sql, &[&owner.id(), &webhook_id, &sealed]).await?.ok_or(NO_WEBHOOK)?;
    Ok(WebhookSecret { webhook_id, secret })
}

fn webhook_in(row: &Row) -> Webhook {
    Webhook {
        webhook_id: row.get(0),
        url: row.get(1),
        events: row.get(2),
        is_enabled: row.get(3),
        created_at: row.get(4),
    }
}

/// Whether its address may be dialled is decided at each attempt, since a name can come to mean another.
fn checked_url(url: &str) -> Result<Url, Refusal> {
    check_text("url", url, limits::URL_CHARS)?;
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or(Refusal::InvalidInput("`url` should be an address that starts with https:// or http://.".to_owned()))
}

fn offered_to(owner: Owner) -> &'static [WebhookEvent] {
    if let Owner::Operator = owner { WebhookEvent::OF_THE_OPERATOR } else { WebhookEvent::OF_SITES }
}

fn checked_events(owner: Owner, chosen: Vec<WebhookEvent>) -> Result<Vec<WebhookEvent>> {
    let offered = offered_to(owner);
    let is_valid = !chosen.is_empty() && chosen.iter().all(|event| offered.contains(event));
    ensure!(is_valid, Refusal::InvalidInput(format!("`events` should hold one or more of {}.", json!(offered))));
    Ok(offered.iter().copied().filter(|event| chosen.contains(event)).collect())
}
