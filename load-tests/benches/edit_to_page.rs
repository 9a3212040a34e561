//! From the end of the model's response with an edit to the changed page, beside a file written under Vite alone.

use std::{
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use axum::{Router, extract::Path as Reported, routing::get};
use plait_domain::ChatKey;
use plait_scripted_model::{Gate, Reply};
use plait_testkit::{Call, Script, Setup, eventually, http, in_time, open_folder, until};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    process::{Child, Command},
    sync::mpsc,
    time::sleep,
};

use crate::{git::run_program, measure::percentile};

const EDITS: usize = 60;
const WARM_UP: usize = 5;
const EDITED: &str = "src/components/Hero.tsx";
/// Vite's watcher passes over a second change that comes sooner.
const PAUSE: Duration = Duration::from_millis(300);

fn hero(number: usize) -> String {
    format!("export function Hero() {{\n  return <h1>{number}</h1>;\n}}\n")
}

/// Reports each new heading with the time at which its document was loaded, which a reload would change.
fn observer(port: u16) -> String {
    format!(
        "<script>let last; new MutationObserver(() => {{ const now = document.querySelector('h1')?.textContent;
           if (now && now != last) new Image().src = `http://127.0.0.1:{port}/${{last = now}}/${{performance.timeOrigin}}`;
         }}).observe(document, {{ subtree: true, childList: true, characterData: true }})</script>"
    )
}

fn browse(url: &str, profile: &Path) -> Result<Child> {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.args(["--remote-debugging-port=0", &format!("--user-data-dir={}", profile.display()), url]);
    chromium.stderr(Stdio::null()).kill_on_drop(true).spawn().context("starting chromium")
}

pub async fn run(setup: Setup) -> Result<()> {
    let (listener, (reporter, mut reports)) = (TcpListener::bind("127.0.0.1:0").await?, mpsc::channel(16));
    let port = listener.local_addr()?.port();
    let report =
        async move |Reported(seen): Reported<(usize, String)>| drop(reporter.send((seen, Instant::now())).await);
    tokio::spawn(axum::serve(listener, Router::new().route("/{number}/{loaded}", get(report))).into_future());
    let mut shown = async |expected: usize| {
        let ((number, loaded), at) = in_time("the page to change", reports.recv()).await.context("no reports")?;
        ensure!(number == expected, "the page shows {number} in place of {expected}");
        Ok((loaded, at))
    };

    let (cluster, folder) = (setup.online().start().await, open_folder());
    let (site, copy) = (cluster.site_from(Value::Null).await, folder.path().join("site"));
    site.write("index.html", &site.read("index.html").await?.replace("<!--page-head-->", &observer(port))).await;
    site.write(EDITED, &hero(0)).await;
    ensure!(
        cluster.command(&["site", "export", &site.id.to_string(), &copy.to_string_lossy()], &[]).exit().await.success()
    );
    run_program("npm", &copy, &["ci", "--ignore-scripts", "--no-audit"]).await?;
    let vite_port = TcpListener::bind("127.0.0.1:0").await?.local_addr()?.port().to_string();
    let mut vite = Command::new(copy.join("node_modules/.bin/vite"));
    let _vite = vite
        .args(["--host", "127.0.0.1", "--port", &vite_port])
        .current_dir(&copy)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    let vite_url = format!("http://127.0.0.1:{vite_port}/");
    eventually("Vite listens", async || http().get(&vite_url).send().await.ok()).await;

    let preview_url = site.ok("get_preview", json!({})).await["url"].take();
    let (mut browsers, mut documents) = (Vec::new(), Vec::new());
    for (name, url) in [("plait", preview_url.as_str().unwrap_or_default()), ("vite", &vite_url)] {
        browsers.push(browse(url, &folder.path().join(name))?);
        documents.push(shown(0).await?.0);
    }

    let gates: Vec<_> = (0..=EDITS).map(|_| Gate::default()).collect();
    let edit = |(done, gate)| {
        Reply::default().call("write_file", json!({"path": EDITED, "content": hero(done + 1)})).held_by(gate)
    };
    site.send(&ChatKey::main(), gates.iter().enumerate().map(edit).fold(Script::default(), Script::then)).await;
    let mut times = [Vec::new(), Vec::new()];
    for (number, gate) in (1..=EDITS).zip(&gates) {
        until("the model is asked", || gate.arrivals() > 0).await;
        for (side, times) in times.iter_mut().enumerate() {
            sleep(PAUSE).await;
            let started = Instant::now();
            if side == 0 {
                gate.open()
            } else {
                std::fs::write(copy.join(EDITED), hero(number))?
            }
            let (document, at) = shown(number).await?;
            ensure!(document == documents[side], "the page was loaded again");
            times.extend((number > WARM_UP).then(|| (at - started).as_secs_f64() * 1000.0));
        }
    }
    let [own, peer] = times.map(|times| [0.5, 0.95].map(|share| percentile(times.clone(), share)));
    println!("| Edit to page | Plait: ms | Vite alone: ms | Plait ÷ Vite |\n|---|--:|--:|--:|");
    for (name, (own, peer)) in ["Median", "95th percentile"].into_iter().zip(own.into_iter().zip(peer)) {
        println!("| {name} | {own:.1} | {peer:.1} | {:.2} |", own / peer);
    }
    Ok(())
}
