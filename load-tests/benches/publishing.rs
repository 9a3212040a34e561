//! What people wait for around previews and publishing, through the API. There is no peer for these.

use std::time::Instant;

use anyhow::{Result, ensure};
use axum::{Router, routing::post};
use plait_domain::{JobStatus, MergePhase};
use plait_protocol::Event;
use plait_testkit::{Call, Script, Setup, Site, in_time};
use serde_json::json;
use tokio::{net::TcpListener, sync::mpsc};

use crate::{measure::percentile, sample_site::SampleSite};

const ROUNDS: usize = 3;
const DELIVERIES: usize = 1000;

async fn median_seconds(mut work: impl AsyncFnMut(usize) -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for round in 0..ROUNDS {
        let started = Instant::now();
        work(round).await?;
        times.push(started.elapsed().as_secs_f64());
    }
    Ok(percentile(times, 0.5))
}

async fn row(name: &str, site: &Site) -> Result<()> {
    // Each node installs the packages once.
    site.preview().await.sees("/", "/__plait/page.js").await;
    site.go_online().await;
    let starting = median_seconds(async |_| {
        site.ok("restart_preview", json!({})).await;
        site.preview().await.sees("/", "/__plait/page.js").await;
        Ok(())
    });
    let starting = starting.await?;
    let checking = median_seconds(async |round| {
        ensure!(site.run(Script::writing("note.txt", &round.to_string())).await.status == JobStatus::Finished);
        Ok(())
    });
    let checking = checking.await?;
    let is_check =
        |event: &&Event| matches!(event, Event::TurnUpdated(job) if job.merge_phase == Some(MergePhase::Checking));
    ensure!(site.history().await.iter().filter(is_check).count() == ROUNDS, "a turn was not checked");
    let publishing = median_seconds(async |_| {
        ensure!(site.go_online().await.status("/").await == 200);
        Ok(())
    });
    println!("| {name} | {starting:.2} | {checking:.2} | {:.2} |", publishing.await?);
    Ok(())
}

pub async fn run(setup: Setup) -> Result<()> {
    let cluster = setup.online().setting("PLAIT_EGRESS_ALLOW", "127.0.0.1/32").start().await;
    println!(
        "| Site | Preview's first page: s | A turn with its check: s | Publish to first page: s |\n|---|--:|--:|--:|"
    );
    for template in ["html", "react", "astro"] {
        row(&format!("The {template} template"), &cluster.site_from(json!(template)).await).await?;
    }
    for files in [2000, 20_000] {
        let mut sample = SampleSite::with_files(files);
        sample.files.iter_mut().for_each(|(path, _)| *path += ".js");
        sample.files.push(("index.html".to_owned(), "<h1>Home</h1>".to_owned()));
        row(&format!("{files} plain files"), &sample.create_in(&cluster).await).await?;
    }

    let (listener, (arrival, mut arrivals)) = (TcpListener::bind("127.0.0.1:0").await?, mpsc::channel(DELIVERIES));
    let site = cluster.site(&[]).await;
    site.ok("create_webhook", json!({"url": format!("http://{}/", listener.local_addr()?)})).await;
    let note = async move || _ = arrival.send(Instant::now()).await;
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(note))).into_future());
    let mut delays = Vec::new();
    for number in 0..DELIVERIES {
        let started = Instant::now();
        site.write("counter", &number.to_string()).await;
        delays.extend(in_time("a delivery", arrivals.recv()).await.map(|at| (at - started).as_secs_f64() * 1000.0));
    }
    let [median, p99] = [0.5, 0.99].map(|share| percentile(delays.clone(), share));
    println!("\nFrom write_file to its webhook: {median:.1} ms, and {p99:.1} ms at the 99th percentile");
    Ok(())
}
