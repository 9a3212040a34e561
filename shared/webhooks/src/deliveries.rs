//! A webhook's log, its test event, and replays.

use anyhow::Result;
use chrono::{SecondsFormat, Utc};
use plait_broker::{Queue, Work};
use plait_db::{Db, Json, Row};
use plait_domain::{DeliveryId, WebhookId};
use plait_protocol::{
    Refusal,
    webhooks::{Delivery, DeliveryList, DeliveryState, WebhookEvent},
};
use plait_sites::Platform;
use serde_json::json;

use crate::{Owner, endpoints::NO_WEBHOOK};

const PAGE: usize = 50;

macro_rules! columns {
    () => {
        "d.id, d.event, d.state, d.body, d.created_at, d.retry_at, d.attempts"
    };
}

fn delivery_in(row: &Row) -> Delivery {
    let state = row.get(2);
    Delivery {
        delivery_id: row.get(0),
        event: row.get(1),
        state,
        body: row.get(3),
        created_at: row.get(4),
        next_attempt_at: (state == DeliveryState::Pending).then(|| row.get(5)),
        attempts: row.get::<_, Vec<Json<_>>>(6).into_iter().map(|attempt| attempt.0).collect(),
    }
}

pub async fn list(db: &Db, owner: Owner, webhook: WebhookId, before: Option<DeliveryId>) -> Result<DeliveryList> {
    db.query_opt("SELECT FROM webhooks WHERE site_id = $1 AND id = $2", &[&owner.id(), &webhook])
        .await?
        .ok_or(NO_WEBHOOK)?;
    let sql = concat!(
        "SELECT ",
        columns!(),
        " FROM deliveries d WHERE webhook_id = $1 AND number < CASE WHEN $2::uuid IS NULL THEN $4
              ELSE (SELECT number FROM deliveries WHERE id = $2 AND webhook_id = $1) END
          ORDER BY number DESC LIMIT $3"
    );
    let rows = db.query(sql, &[&webhook, &before, &(PAGE as i64 + 1), &i64::MAX]).await?;
    Ok(DeliveryList { has_more: rows.len() > PAGE, deliveries: rows.iter().take(PAGE).map(delivery_in).collect() })
}

pub async fn send_test(platform: &Platform, owner: Owner, webhook: WebhookId) -> Result<Delivery> {
    let timestamp = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
    let body = json!({"type": WebhookEvent::Test, "timestamp": timestamp, "data": {"webhookId": webhook}}).to_string();
    let sql = concat!(
        "INSERT INTO deliveries AS d (webhook_id, event, body)
         SELECT id, 'webhook.test', $3 FROM webhooks WHERE site_id = $1 AND id = $2 RETURNING ",
        columns!()
    );
    let row = platform.db.query_opt(sql, &[&owner.id(), &webhook, &body]).await?;
    Ok(handed_out(platform, owner, &row.ok_or(NO_WEBHOOK)?))
}

pub async fn replay(platform: &Platform, owner: Owner, webhook: WebhookId, delivery: DeliveryId) -> Result<Delivery> {
    let sql = concat!(
        "UPDATE deliveries d SET state = 'pending', retry_at = now(), failures = 0, epoch = epoch + 1, is_replay = true
         WHERE id = $3 AND webhook_id = (SELECT id FROM webhooks WHERE site_id = $1 AND id = $2) RETURNING ",
        columns!()
    );
    let row = platform.db.query_opt(sql, &[&owner.id(), &webhook, &delivery]).await?;
    Ok(handed_out(platform, owner, &row.ok_or(Refusal::NotFound("delivery"))?))
}

fn handed_out(platform: &Platform, owner: Owner, row: &Row) -> Delivery {
    platform.broker.send(Work { queue: Queue::Webhooks, site: owner.id(), trace_parent: None });
    delivery_in(row)
}
