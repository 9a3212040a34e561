//! Webhooks, sent only to listeners that the test opens, and verified by the specification's own library.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use tokio::{net::TcpListener, sync::watch};

use crate::prelude::*;

struct Endpoint {
    url: String,
    received: Arc<Mutex<Vec<(HeaderMap, String)>>>,
    /// While it is zero, requests get no answer.
    status: watch::Sender<u16>,
}

impl Endpoint {
    async fn answering(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let endpoint = Self { url, received: Arc::default(), status: watch::Sender::new(status) };
        let (received, mut status) = (endpoint.received.clone(), endpoint.status.subscribe());
        let answer = async move |headers, body| {
            received.lock().unwrap().push((headers, body));
            let status = status.wait_for(|status| *status != 0).await.map_or(500, |status| *status);
            (StatusCode::from_u16(status).unwrap(), [("location", "/")], "Noted")
        };
        tokio::spawn(axum::serve(listener, Router::new().route("/", post(answer))).into_future());
        endpoint
    }

    /// The `webhook-id` and body of each of the first `count` requests, which must be signed with `secret`.
    async fn verified(&self, secret: &Value, count: usize) -> Vec<(String, Value)> {
        until(&format!("{count} deliveries arrive"), || self.count() >= count).await;
        let verifier = standardwebhooks::Webhook::new(secret.as_str().unwrap()).unwrap();
        let read = |(headers, body): &(HeaderMap, String)| {
            verifier.verify(body.as_bytes(), headers).unwrap();
            assert!(verifier.verify(format!("{body} ").as_bytes(), headers).is_err());
            (headers["webhook-id"].to_str().unwrap().to_owned(), serde_json::from_str(body).unwrap())
        };
        self.received.lock().unwrap()[..count].iter().map(read).collect()
    }

    fn count(&self) -> usize {
        self.received.lock().unwrap().len()
    }
}

fn allowing_loopback() -> Setup {
    setup().online().roles(&["worker", "merger", "publisher"]).setting("PLAIT_EGRESS_ALLOW", "127.0.0.1/32")
}

/// The latest delivery, once it has been tried that often.
async fn tried(site: &Site, webhook: &Value, attempts: usize) -> Value {
    let latest = async || {
        site.ok("list_webhook_deliveries", json!({"webhookId": webhook["webhookId"]})).await["deliveries"][0].take()
    };
    eventually("a delivery is tried", async || {
        Some(latest().await).filter(|delivery| delivery["attempts"].as_array().map(Vec::len) == Some(attempts))
    })
    .await
}

#[tokio::test]
async fn each_event_arrives_signed_and_a_silent_endpoint_delays_no_other() {
    let cluster = allowing_loopback().start().await;
    let (site, all, silent, choosy) = (
        cluster.site(&[]).await,
        Endpoint::answering(204).await,
        Endpoint::answering(0).await,
        Endpoint::answering(200).await,
    );
    let unanswered = site.ok("create_webhook", json!({"url": silent.url})).await;
    let webhook = site.ok("create_webhook", json!({"url": all.url})).await;
    let chosen = site.ok("create_webhook", json!({"url": choosy.url, "events": ["site.published"]})).await;
    assert_eq!(site.no("create_webhook", json!({"url": all.url, "events": ["credits.low"]})).await, "invalid_input");
    assert_eq!(site.no("create_webhook", json!({"url": "file:///a"})).await, "invalid_input");

    cluster.site(&[]).await.write("elsewhere", "").await;
    site.publish().await;
    let (job, published) = (site.run(Script::writing("index.html", "")).await, site.publish().await);
    site.run(Script::writing("a.json", "{")).await;
    let mut bodies: Vec<_> = all.verified(&webhook["secret"], 6).await.into_iter().map(|(_, body)| body).collect();
    bodies.sort_by_key(|body| (body["type"].to_string(), body["timestamp"].to_string()));
    let types =
        ["changes.merged", "changes.unmerged", "site.publish_failed", "site.published", "turn.ended", "turn.ended"];
    assert_eq!(each(&json!(bodies), "type"), json!(types));
    assert!(
        bodies
            .iter()
            .all(|body| body["data"]["siteId"] == json!(site.id) && body["timestamp"].as_str().unwrap().ends_with('Z'))
    );
    assert_eq!(bodies[4]["data"]["jobId"], json!(job.job_id));
    assert_eq!(choosy.verified(&chosen["secret"], 1).await[0].1["data"]["url"], published["url"]);

    silent.status.send_replace(200);
    assert_eq!((silent.verified(&unanswered["secret"], 6).await.len(), all.count(), choosy.count()), (6, 6, 1));
}

#[tokio::test]
async fn a_failure_is_retried_for_over_a_day_logged_and_can_be_replayed() {
    let cluster = allowing_loopback().start().await;
    let (site, endpoint) = (cluster.site(&[]).await, Endpoint::answering(307).await);
    let webhook = site.ok("create_webhook", json!({"url": endpoint.url})).await;
    let id = json!({"webhookId": webhook["webhookId"]});
    site.ok("test_webhook", id.clone()).await;
    let (mut attempts, mut waited) = (1, 0.0);
    while tried(&site, &webhook, attempts).await["state"] == "pending" {
        let hurry = "UPDATE deliveries d SET retry_at = now() FROM deliveries old WHERE d.failures = $1 AND d.retry_at > now() + interval '7 s'
                     RETURNING extract(epoch FROM old.retry_at - now())::float8";
        waited +=
            cluster.sql.query_opt(hurry, &[&(attempts as i32)]).await.unwrap().map_or(0.0, |row| row.get::<_, f64>(0));
        attempts += 1;
    }
    assert!(waited > 24.0 * 3600.0, "{waited}");

    let rotated = site.ok("rotate_webhook_secret", id.clone()).await;
    let failed = tried(&site, &webhook, attempts).await;
    assert_eq!(json!([failed["attempts"][0]["status"], failed["attempts"][0]["detail"]]), json!([307, "Noted"]));
    endpoint.status.send_replace(200);
    site.ok("replay_webhook_delivery", json!({"webhookId": id["webhookId"], "deliveryId": failed["deliveryId"]})).await;
    assert_eq!(tried(&site, &webhook, attempts + 1).await["state"], "delivered");
    let sent = endpoint.verified(&webhook["secret"], attempts + 1).await;
    assert!(
        endpoint.count() == attempts + 1
            && sent.iter().all(|each| *each == sent[0])
            && sent[0].0 == failed["deliveryId"]
    );
    endpoint.received.lock().unwrap().drain(..attempts);
    endpoint.verified(&rotated["secret"], 1).await;

    endpoint.status.send_replace(410);
    site.write("a", "").await;
    assert_eq!(tried(&site, &webhook, 1).await["state"], "failed");
    assert_eq!(each(&site.ok("list_webhooks", json!({})).await["webhooks"], "isEnabled"), json!([false]));
    assert_eq!(cluster.site(&[]).await.no("list_webhook_deliveries", id).await, "not_found");
}

#[tokio::test]
async fn a_delivery_outlives_its_publisher() {
    let mut cluster = allowing_loopback().start().await;
    let (site, endpoint) = (cluster.site(&[]).await, Endpoint::answering(0).await);
    let webhook = site.ok("create_webhook", json!({"url": endpoint.url})).await;
    site.write("during", "").await;
    endpoint.verified(&webhook["secret"], 1).await;
    cluster.publishers[0].kill();
    site.write("meanwhile", "").await;
    endpoint.status.send_replace(200);
    cluster.add("publisher").await;
    let sent = endpoint.verified(&webhook["secret"], 3).await;
    assert!(
        sent[1..].contains(&sent[0]) && sent[1..].iter().any(|(_, body)| body["data"]["paths"] == json!(["meanwhile"]))
    );
}

#[tokio::test]
async fn a_private_address_is_not_dialled_by_number_or_by_name() {
    let cluster = setup().roles(&["publisher"]).start().await;
    let (site, endpoint) = (cluster.site(&[]).await, Endpoint::answering(200).await);
    for host in ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"] {
        let webhook = site.ok("create_webhook", json!({"url": endpoint.url.replace("127.0.0.1", host)})).await;
        site.ok("test_webhook", json!({"webhookId": webhook["webhookId"]})).await;
        assert_holds(&tried(&site, &webhook, 1).await.to_string(), &["the address is private"]);
    }
    assert_eq!(endpoint.count(), 0);
}

#[tokio::test]
async fn the_operator_hears_once_of_low_credits_and_once_of_none() {
    let cluster = allowing_loopback().charging(4.0).start().await;
    let (team, endpoint) = (cluster.team("pro", 100.0).await, Endpoint::answering(200).await);
    let webhook = cluster.client.ok("create_operator_webhook", json!({"url": endpoint.url})).await;
    for credits in [80, 14, 1] {
        team.ok("charge_credits", json!({"credits": credits, "description": "Email"})).await;
    }
    assert_eq!(
        endpoint.verified(&webhook["secret"], 1).await[0].1["data"],
        json!({"workspaceId": team.id, "balance": 6})
    );
    team.site().await.run(Script::of(look()).then(look())).await;
    assert_eq!(endpoint.verified(&webhook["secret"], 2).await[1].1["type"], "credits.used_up");
    let log = cluster.client.ok("list_operator_webhook_deliveries", json!({"webhookId": webhook["webhookId"]})).await;
    assert_eq!(each(&log["deliveries"], "event"), json!(["credits.used_up", "credits.low"]));
}
