//! Sends what is due, and decides when a failure is tried again.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use chrono::Utc;
use futures_util::future::join_all;
use plait_db::{Db, Json, Row};
use plait_domain::{DeliveryId, WebhookId, text};
use plait_egress::Egress;
use plait_protocol::webhooks::{DeliveryAttempt, DeliveryState};
use plait_sites::Platform;
use reqwest::{Response, StatusCode, header};
use tokio::time::sleep;

use crate::signature;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
/// Seconds from each failure to the next attempt; about a day and a half in all.
const PAUSES: [u64; 10] = [5, 30, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, 12 * HOUR];
const ANSWER_TIME: Duration = Duration::from_secs(15);
const LEASE: Duration = Duration::from_secs(6);
const AT_ONCE_PER_ENDPOINT: i64 = 8;
const LOGGED_BYTES: usize = 300;

/// It steps from one webhook to the next in the index, so a dead endpoint's backlog costs nothing.
pub async fn endpoints_with_work(db: &Db) -> Result<Vec<WebhookId>> {
    let sql = "WITH RECURSIVE earliest AS (
                   (SELECT webhook_id, retry_at FROM deliveries WHERE state = 'pending' ORDER BY 1, 2 LIMIT 1)
                   UNION ALL
                   SELECT next.* FROM earliest e, LATERAL (
                       SELECT webhook_id, retry_at FROM deliveries WHERE state = 'pending' AND webhook_id > e.webhook_id
                       ORDER BY 1, 2 LIMIT 1
                   ) next
               )
               SELECT webhook_id FROM earliest WHERE retry_at <= now() ORDER BY retry_at";
    Ok(db.query(sql, &[]).await?.iter().map(|row| row.get(0)).collect())
}

pub async fn forget_old(db: &Db) -> Result<()> {
    let sql = "DELETE FROM deliveries WHERE id IN (
                   SELECT id FROM deliveries WHERE created_at < now() - interval '30 days' AND state <> 'pending' LIMIT 10000
               )";
    db.query(sql, &[]).await.map(drop)
}

/// Sends the next few of one webhook's deliveries side by side.
pub async fn deliver_due(platform: &Platform, egress: &Egress, webhook: WebhookId) -> Result<()> {
    let claim = "WITH claimed AS (
                     UPDATE deliveries SET retry_at = now() + make_interval(secs => $2), epoch = epoch + 1
                     WHERE id IN (SELECT id FROM deliveries WHERE webhook_id = $1 AND state = 'pending' AND retry_at <= now()
                                  ORDER BY retry_at, number LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED)
                     RETURNING *
                 )
                 SELECT d.id, d.epoch, d.failures, d.body, w.url, w.secret,
                     CASE WHEN w.rotated_at > now() - interval '1 day' THEN w.old_secret END AS old_secret,
                     coalesce(w.is_enabled OR d.is_replay OR d.event = 'webhook.test', false) AND w.id IS NOT NULL AS is_wanted
                 FROM claimed d LEFT JOIN webhooks w ON w.id = d.webhook_id ORDER BY d.number";
    let claimed = platform.db.query(claim, &[&webhook, &LEASE.as_secs_f64(), &AT_ONCE_PER_ENDPOINT]).await?;
    join_all(claimed.iter().map(|row| attempt(platform, egress, webhook, row))).await.into_iter().collect()
}

async fn attempt(platform: &Platform, egress: &Egress, webhook: WebhookId, row: &Row) -> Result<()> {
    let (id, epoch, is_wanted): (DeliveryId, i32, bool) = (row.get("id"), row.get("epoch"), row.get("is_wanted"));
    let (at, started) = (Utc::now(), Instant::now());
    let sending = async {
        anyhow::ensure!(is_wanted, "the webhook is switched off");
        let mut response = send(platform, egress, webhook, row).await?;
        let (status, asked_pause) = (response.status(), retry_after(&response));
        let start = response.chunk().await.ok().flatten().unwrap_or_default();
        Ok((Some(status), asked_pause, String::from_utf8_lossy(&start[..start.len().min(LOGGED_BYTES)]).into_owned()))
    };
    let (status, asked_pause, detail) = tokio::select! {
        sent = sending => sent.unwrap_or_else(|error| (None, 0, error.root_cause().to_string())),
        () = keep_leased(&platform.db, id, epoch) => return Ok(()),
    };

    let is_gone = status == Some(StatusCode::GONE);
    let pause = PAUSES.get(row.get::<_, i32>("failures") as usize).filter(|_| is_wanted && !is_gone);
    let state = match pause {
        _ if status.is_some_and(|status| status.is_success()) => DeliveryState::Delivered,
        Some(_) => DeliveryState::Pending,
        None => DeliveryState::Failed,
    };
    let pause = asked_pause.max(*pause.unwrap_or(&0)) as f64 * (1.0 + fastrand::f64() / 5.0);
    let (milliseconds, detail) =
        (started.elapsed().as_millis() as u64, text::head(&detail, LOGGED_BYTES).replace('\0', ""));
    let logged = Json(DeliveryAttempt { at, milliseconds, status: status.map(u16::from), detail });
    let sql = "WITH gone AS (UPDATE webhooks SET is_enabled = false WHERE id = $6 AND $7)
               UPDATE deliveries SET state = $3, retry_at = now() + make_interval(secs => $4), failures = failures + 1,
                   epoch = epoch + 1,
                   attempts = attempts[greatest(cardinality(attempts) - 18, 1):] || $5::jsonb
               WHERE id = $1 AND epoch = $2";
    platform.db.query(sql, &[&id, &epoch, &state, &pause, &logged, &webhook, &is_gone]).await.map(drop)
}

async fn send(platform: &Platform, egress: &Egress, webhook: WebhookId, row: &Row) -> Result<Response> {
    let (id, timestamp, body) =
        (row.get::<_, DeliveryId>("id").to_string(), Utc::now().timestamp(), row.get::<_, String>("body"));
    let open = |sealed: Option<Vec<u8>>| platform.vault.open(&webhook.to_string(), sealed?).ok();
    let secret = open(row.get("secret")).ok_or(anyhow!("the webhook's secret can no longer be read; rotate it"))?;
    let secrets = [secret].into_iter().chain(open(row.get("old_secret")));
    let signatures =
        secrets.map(|secret| signature::sign(&secret, &id, timestamp, &body)).collect::<Result<Vec<_>>>()?;
    let request = egress
        .post(row.get::<_, &str>("url").parse()?)?
        .timeout(ANSWER_TIME)
        .header(header::CONTENT_TYPE, "application/json");
    let request = request
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", signatures.join(" "));
    Ok(request.body(body).send().await?)
}

fn retry_after(response: &Response) -> u64 {
    let seconds = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    seconds.unwrap_or(0).min(12 * HOUR)
}

/// Returns once the delivery was replayed, or taken by another publisher.
async fn keep_leased(db: &Db, delivery: DeliveryId, epoch: i32) {
    let renew =
        "UPDATE deliveries SET retry_at = now() + make_interval(secs => $3) WHERE id = $1 AND epoch = $2 RETURNING id";
    loop {
        sleep(LEASE / 3).await;
        if let Ok(None) = db.query_opt(renew, &[&delivery, &epoch, &LEASE.as_secs_f64()]).await {
            return;
        }
    }
}
