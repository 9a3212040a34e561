//! A thousand turns on one worker, each streaming 20 tokens a second to a client that watches its site.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures_util::{FutureExt, future::try_join_all};
use parking_lot::Mutex;
use plait_domain::JobStatus;
use plait_scripted_model::{Conversation, Gate, Reply};
use plait_testkit::{Setup, Stream, http, until};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::mpsc::{Receiver, channel},
};

use crate::measure::{Cost, percentile};

const SITES: usize = 250;
const TURNS: usize = SITES * 4;
const TOKEN: &str = "word ";
const TOKENS: usize = 600;
const PAUSE: Duration = Duration::from_millis(50);

/// A chat's tokens: when the model sent each, and how many have arrived.
struct Flow {
    sent: Receiver<Instant>,
    arrived: usize,
}

pub async fn run(setup: Setup) -> Result<()> {
    let (listener, gate) = (TcpListener::bind("127.0.0.1:0").await?, Gate::default());
    let setup = setup.setting("PLAIT_MODEL_BASE_URL", &format!("http://{}", listener.local_addr()?));
    let (replies, request_bytes) = (Arc::new(Mutex::new(Vec::<Reply>::new())), Arc::new(Mutex::new(Vec::new())));
    let (scripted, sizes) = (replies.clone(), request_bytes.clone());
    let script = move |request: &Conversation| {
        let Some((number, _)) = request.latest(|text| text.parse::<usize>().ok()) else { return Reply::say("Done.") };
        sizes.lock().push(request.bytes.len() as f64);
        scripted.lock()[number].clone()
    };
    tokio::spawn(plait_scripted_model::serve(listener, Arc::new(script)));
    let cluster = setup.setting("PLAIT_WORKER_TURNS", &TURNS.to_string()).start().await;
    let (team, http) = (cluster.team("enterprise", 1e6).await, http());

    let (mut sites, mut watching) = (Vec::new(), Vec::new());
    for _ in 0..SITES {
        let site = team.site().await;
        let (chats, mut flows) = (site.titled_chats::<4>().await, HashMap::new());
        for chat in &chats {
            let (times, sent) = channel(TOKENS);
            replies.lock().push(Reply::say(TOKEN.repeat(TOKENS)).paced(PAUSE).timed(times).held_by(&gate));
            flows.insert(chat.to_string(), Flow { sent, arrived: 0 });
        }
        let request = http.get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
        watching.push(tokio::spawn(watch(Stream::of(request.send().await?), flows)));
        sites.push((site, chats));
    }

    let (idle, mut jobs) = (cluster.workers[0].resident_kilobytes(), Vec::new());
    for (site, chats) in &sites {
        for chat in chats {
            jobs.push((site, site.client.call(site.message(chat, &jobs.len().to_string())).await?));
        }
    }
    until("every turn streams", || request_bytes.lock().len() == TURNS).await;
    let all_began = Instant::now();
    let full_load = until("a turn has sent its last token", || gate.arrivals() > 0);
    let cost = Cost::of(1, full_load.map(Ok)).await?;
    let first_ended = Instant::now();
    let each = (cluster.workers[0].resident_kilobytes() - idle) / TURNS as f64;
    ensure!(first_ended - all_began > Duration::from_secs(10), "the turns hardly ran at the same time");

    let mut delays = Vec::new();
    for tokens in try_join_all(watching).await? {
        let in_full_load = tokens?.into_iter().filter(|(sent, _)| (all_began..first_ended).contains(sent));
        delays.extend(in_full_load.map(|(sent, arrived)| (arrived - sent).as_secs_f64() * 1000.0));
    }
    gate.open();
    for (site, job) in &jobs {
        ensure!(site.ended(job).await.status == JobStatus::Finished, "a turn did not finish");
    }

    let rate = delays.len() as f64 / (first_ended - all_began).as_secs_f64();
    let [median, worst] = [0.5, 0.99].map(|share| percentile(delays.clone(), share));
    let context = percentile(request_bytes.lock().clone(), 0.5) / 1024.0;
    println!("| Turns | Tokens a second | KB a turn | Of which context | ms to the client: median | p99 |");
    println!(
        "|--:|--:|--:|--:|--:|--:|\n| {TURNS} | {rate:.0} | {each:.0} | {context:.0} | {median:.1} | {worst:.1} |\n"
    );
    for (program, cpu) in &cost.cpu {
        println!("{program}: {:.2} cores", cpu / cost.wall);
    }
    Ok(())
}

/// When each token was sent and when it arrived. Fails if one is missing or out of order.
async fn watch(mut stream: Stream, mut flows: HashMap<String, Flow>) -> Result<Vec<(Instant, Instant)>> {
    let mut tokens = Vec::new();
    while tokens.len() < flows.len() * TOKENS {
        let event: Value = stream.next().await.context("a stream ended")?;
        if event["type"] != "text.delta" {
            continue;
        }
        let flow = event["chatId"].as_str().and_then(|chat| flows.get_mut(chat)).context("a stray delta")?;
        ensure!(event["offset"] == flow.arrived * TOKEN.len(), "a token was missed or repeated");
        for _ in event["text"].as_str().unwrap_or_default().matches(TOKEN) {
            flow.arrived += 1;
            tokens.push((flow.sent.try_recv()?, Instant::now()));
        }
    }
    Ok(tokens)
}
