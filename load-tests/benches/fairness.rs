//! One workspace floods the turn queue from hundreds of sites while another sends a message now and then.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use plait_domain::{ChatKey, JobStatus};
use plait_scripted_model::{Conversation, Reply};
use plait_testkit::{Setup, Site, until};
use tokio::{net::TcpListener, time::sleep};

use crate::measure::percentile;

const PLACES: usize = 32;
const FLOOD_SITES: usize = 400;
const QUIET_TURNS: usize = 200;

#[derive(Default)]
struct Starts {
    of_flood: usize,
    /// With how many of the flood's had started by then.
    of_quiet: Option<(Instant, usize)>,
}

pub async fn run(setup: Setup) -> Result<()> {
    let (listener, starts) = (TcpListener::bind("127.0.0.1:0").await?, Arc::new(Mutex::new(Starts::default())));
    let setup = setup.setting("PLAIT_MODEL_BASE_URL", &format!("http://{}", listener.local_addr()?));
    let seen = starts.clone();
    let script = move |request: &Conversation| {
        let mut starts = seen.lock();
        if request.latest(|text| (text == "Quiet").then_some(())).is_some() {
            starts.of_quiet = Some((Instant::now(), starts.of_flood));
            return Reply::say("Done.");
        }
        starts.of_flood += 1;
        Reply::say("Done.")
            .paced(Duration::from_millis(fastrand::Rng::with_seed(starts.of_flood as u64).u64(500..1500)))
    };
    tokio::spawn(plait_scripted_model::serve(listener, Arc::new(script)));
    let cluster = setup.setting("PLAIT_WORKER_TURNS", &PLACES.to_string()).start().await;

    let quiet = cluster.team("pro", 1e6).await.site().await;
    quiet.titled_chats::<1>().await;
    println!(
        "| The quiet workspace | ms to the first model request: median | p99 | Flood turns started meanwhile: median | most |"
    );
    println!("|---|--:|--:|--:|--:|");
    sample("Alone", &quiet, &starts).await?;

    let (flooder, mut sites) = (cluster.team("enterprise", 1e6).await, Vec::new());
    for _ in 0..FLOOD_SITES {
        let site = flooder.site().await;
        sites.push((site.titled_chats::<4>().await, site));
    }
    for (chats, site) in &sites {
        for chat in chats.iter().chain(chats) {
            site.client.call(site.message(chat, "Flood")).await?;
        }
    }
    until("the worker is full", || starts.lock().of_flood >= PLACES).await;
    let (began, before) = (Instant::now(), starts.lock().of_flood);
    sample("During the flood", &quiet, &starts).await?;

    let waiting: i64 = cluster.sql.query_one("SELECT count(*) FROM turns WHERE state = 'ready'", &[]).await?.get(0);
    ensure!(waiting > 1000, "the flood ran dry, with {waiting} turns ready");
    let gap = began.elapsed().as_secs_f64() * 1000.0 / (starts.lock().of_flood - before) as f64;
    println!(
        "\nOne of the {PLACES} places came free every {gap:.0} ms, and {waiting} of the flood's turns were still ready."
    );
    Ok(())
}

async fn sample(name: &str, site: &Site, starts: &Mutex<Starts>) -> Result<()> {
    let (mut delays, mut passed, mut random) = (Vec::new(), Vec::new(), fastrand::Rng::with_seed(1));
    for _ in 0..QUIET_TURNS {
        sleep(Duration::from_millis(random.u64(20..80))).await;
        let sent = Instant::now();
        let job = site.client.call(site.message(&ChatKey::main(), "Quiet")).await?;
        let flood_before = starts.lock().of_flood;
        ensure!(site.ended(&job).await.status == JobStatus::Finished, "a quiet turn did not finish");
        let (started, flood_after) = starts.lock().of_quiet.take().expect("a finished turn asked the model");
        delays.push((started - sent).as_secs_f64() * 1000.0);
        passed.push(flood_after.saturating_sub(flood_before) as f64);
    }
    let [median, worst] = [0.5, 0.99].map(|share| percentile(delays.clone(), share));
    println!(
        "| {name} | {median:.1} | {worst:.1} | {} | {} |",
        percentile(passed.clone(), 0.5),
        percentile(passed, 1.0)
    );
    Ok(())
}
