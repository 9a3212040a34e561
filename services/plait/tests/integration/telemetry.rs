//! Traces and metrics.

use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use tokio::net::TcpListener;

use crate::prelude::*;

const TRACE_ID: &[u8; 16] = b"one-whole-trace!";

/// Whether a span whose name starts with `name` belongs to the test's trace. In OTLP a span's
/// trace id comes a few short fields before its name.
fn has_span(exported: &[u8], name: &str) -> bool {
    let in_trace = exported.windows(TRACE_ID.len()).enumerate().filter(|(_, window)| window == TRACE_ID);
    in_trace
        .map(|(at, _)| &exported[at..exported.len().min(at + 80)])
        .any(|span| String::from_utf8_lossy(span).contains(name))
}

#[tokio::test]
async fn one_trace_runs_from_the_request_through_the_worker_to_the_merge() {
    let (listener, exported) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (endpoint, sink) = (format!("http://{}/traces", listener.local_addr().unwrap()), exported.clone());
    let collector = Router::new().route("/traces", post(async move |body: Bytes| sink.lock().unwrap().extend(body)));
    tokio::spawn(axum::serve(listener, collector).into_future());
    let cluster =
        setup().setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &endpoint).setting("OTEL_BSP_SCHEDULE_DELAY", "50");
    let cluster = cluster.start().await;

    let site = cluster.site(&[]).await;
    let trace_id: String = TRACE_ID.iter().map(|byte| format!("{byte:02x}")).collect();
    let send = http().post(format!("{}/api/v1/send_message", cluster.url)).bearer_auth(&cluster.token);
    let send = send.header("traceparent", format!("00-{trace_id}-00f067aa0ba902b7-01"));
    let text = cluster.model.message_for(Script::writing("a", "private words"));
    send.json(&site.message(&ChatKey::main(), &text)).send().await.unwrap();

    for name in [
        "POST /api/v1/send_message",
        "send turns",
        "process turns",
        "invoke_agent",
        "chat scripted",
        "execute_tool write_file",
        "send merges",
        "process merges",
        "land",
    ] {
        until(&format!("the span {name} is exported"), || has_span(&exported.lock().unwrap(), name)).await;
    }
    assert!(!String::from_utf8_lossy(&exported.lock().unwrap()).contains("private words"));
}

#[tokio::test]
async fn metrics_count_requests_tokens_and_landings() {
    let cluster = setup().in_one_process().start().await;
    let (site, url) = (cluster.site(&[]).await, &cluster.url);
    site.titled_chats::<1>().await;
    site.run(Script::writing("a", "")).await;

    for line in [
        r#"http_server_request_duration_seconds_count{http_response_status_code="200",http_route="send_message"} 1"#,
        r#"plait_tokens_total{gen_ai_provider_name="anthropic",gen_ai_token_type="input"} 2000"#,
        r#"plait_landing_duration_seconds_count{result="merged"} 1"#,
        "plait_turns_running 0",
    ] {
        let scrape = async || http().get(format!("{url}/metrics")).send().await.unwrap().text().await.unwrap();
        eventually(line, async || scrape().await.contains(line).then_some(())).await;
    }
}
