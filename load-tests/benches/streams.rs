//! Thousands of event streams on one API node, each present in a chat, while its site emits numbered events.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::{join_all, try_join_all};
use plait_testkit::{Call, Setup, Stream, http};
use serde_json::json;
use tokio::time::sleep;

use crate::measure::percentile;

const STREAMS: usize = 5000;
const EVENTS_PER_SITE: usize = 50;
const DELIVERIES_PER_SECOND: usize = 10_000;

pub async fn run(setup: Setup) -> Result<()> {
    println!("| Sites | Streams | KB a stream | Events missed | ms from the request to the client: median | p99 |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for sites in [1, 500] {
        measure(setup.clone(), sites).await?;
    }
    Ok(())
}

async fn measure(setup: Setup, site_count: usize) -> Result<()> {
    let cluster = setup.roles(&[]).start().await;
    let (http, mut sites, mut streams) = (http(), Vec::new(), Vec::new());
    for _ in 0..site_count {
        sites.push(cluster.site(&[]).await);
    }
    let idle = cluster.api.resident_kilobytes();
    for batch in 0..STREAMS / 50 {
        let open = (0..50).map(|number| {
            let url = format!(
                "{}/api/v1/sites/{}/events?chatId=main",
                cluster.url,
                sites[(batch * 50 + number) % site_count].id
            );
            http.get(url).bearer_auth(&cluster.token).send()
        });
        streams.extend(try_join_all(open).await?.into_iter().map(Stream::of));
    }

    // Each title says which event it is, and when it was sent.
    let began = Instant::now();
    let reading = join_all(streams.into_iter().map(|mut stream| {
        tokio::spawn(async move {
            let mut delays = Vec::new();
            while delays.len() < EVENTS_PER_SITE {
                let event = stream.until(|event| event["type"] == "chat.renamed").await.pop().unwrap_or_default();
                let title = event["title"].as_str().and_then(|title| title.strip_prefix(&format!("{} ", delays.len())));
                let sent: f64 = title.ok_or_else(|| anyhow::anyhow!("an event was missed or repeated"))?.parse()?;
                delays.push((began.elapsed().as_secs_f64() - sent) * 1000.0);
            }
            anyhow::Ok((delays, stream))
        })
    }));
    let pause = Duration::from_secs_f64(STREAMS as f64 / DELIVERIES_PER_SECOND as f64);
    let writing = join_all((0..).zip(&sites).map(async |(place, site)| {
        sleep(pause * place / site_count as u32).await;
        for number in 0..EVENTS_PER_SITE {
            site.ok("rename_chat", json!({"title": format!("{number} {}", began.elapsed().as_secs_f64())})).await;
            sleep(pause).await;
        }
    }));
    let (read, _) = tokio::join!(reading, writing);
    let each = (cluster.api.resident_kilobytes() - idle) / STREAMS as f64;
    let mut delays = Vec::new();
    for stream in read {
        delays.extend(stream??.0);
    }
    let missed = STREAMS * EVENTS_PER_SITE - delays.len();
    ensure!(missed == 0, "{missed} events were missed");
    let [median, worst] = [0.5, 0.99].map(|share| percentile(delays.clone(), share));
    println!("| {site_count} | {STREAMS} | {each:.1} | {missed} | {median:.1} | {worst:.1} |");
    Ok(())
}
