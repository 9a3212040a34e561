//! A published site's files from the edge, beside the same files from nginx.

use std::{io::Write, path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use plait_testkit::{Setup, eventually, http, open_folder};
use rustix::process::{Pid, Signal, kill_process};
use tokio::{net::TcpListener, process::Command};

use crate::{
    measure::{Cost, percentile},
    sample_site::SampleSite,
};

const ROUNDS: usize = 5;
/// A file, its size, and the encoding that is asked for.
const CASES: [(&str, usize, &str); 5] = [
    ("small.html", 2 << 10, "identity"),
    ("page.html", 30 << 10, "gzip"),
    ("app.js", 300 << 10, "gzip"),
    ("photo.jpg", 200 << 10, "identity"),
    ("film.mp4", 8 << 20, "identity"),
];

fn nginx_settings(root: &Path, port: u16) -> String {
    let root = root.display();
    format!(
        "daemon off; worker_processes auto; pid {root}/nginx.pid; events {{ worker_connections 1024; }}
         http {{ access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000; gzip_static on; gzip_vary on;
                open_file_cache max=1000; types {{ text/html html; text/javascript js; image/jpeg jpg; video/mp4 mp4; }}
                server {{ listen 127.0.0.1:{port} reuseport; root {root}; }} }}"
    )
}

/// Requests a second, and CPU microseconds for each, the client's included.
async fn load(port: u16, host: &str, path: &str, encoding: &str) -> Result<[f64; 2]> {
    let (mut wrk, mut said) = (Command::new("wrk"), String::new());
    wrk.args([
        "-t1",
        "-c64",
        "-d3s",
        "--timeout=10s",
        "-H",
        &format!("Host: {host}"),
        "-H",
        &format!("Accept-Encoding: {encoding}"),
    ]);
    let running = async {
        said = String::from_utf8(
            wrk.arg(format!("http://127.0.0.1:{port}/{path}")).output().await.context("install wrk")?.stdout,
        )?;
        Ok(())
    };
    let cost = Cost::of(1, running).await?;
    ensure!(!said.contains("Non-2xx") && !said.contains("Socket errors"), "{said}");
    let rate: f64 = said
        .split("Requests/sec:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next())
        .context("wrk gave no rate")?
        .parse()?;
    Ok([rate, cost.cpu.values().sum::<f64>() / cost.wall * 1e6 / rate])
}

pub async fn run(setup: Setup) -> Result<()> {
    let (cluster, folder) = (setup.online().roles(&["publisher"]).start().await, open_folder());
    let text: String = SampleSite::with_files(4500).files.into_iter().map(|(_, content)| content).collect();
    let mut files = vec![("index.html", "")];
    for (path, bytes, _) in CASES {
        files.push((path, &text[..bytes]));
        std::fs::write(folder.path().join(path), &text[..bytes])?;
        let zipped = std::fs::File::create(folder.path().join(format!("{path}.gz")))?;
        flate2::write::GzEncoder::new(zipped, flate2::Compression::default()).write_all(&text.as_bytes()[..bytes])?;
    }
    let visitor = cluster.site(&files).await.go_online().await;
    let (host, edge_port) = (visitor.origin.host_str().unwrap_or_default(), visitor.origin.port().context("no port")?);

    let (nginx_port, settings) =
        (TcpListener::bind("127.0.0.1:0").await?.local_addr()?.port(), folder.path().join("nginx.conf"));
    std::fs::write(&settings, nginx_settings(folder.path(), nginx_port))?;
    let mut nginx = Command::new("nginx")
        .args(["-e", "stderr", "-c"])
        .arg(settings)
        .stdin(Stdio::null())
        .spawn()
        .context("install nginx")?;
    let comparing = async {
        println!(
            "| File | Plait: requests/s | CPU µs | nginx: requests/s | CPU µs | Plait ÷ nginx |\n|---|--:|--:|--:|--:|--:|"
        );
        for (path, bytes, encoding) in CASES {
            let theirs = eventually("nginx listens", async || {
                http().get(format!("http://127.0.0.1:{nginx_port}/{path}")).send().await.ok()
            });
            ensure!(
                theirs.await.text().await? == text[..bytes] && visitor.text(path).await == text[..bytes],
                "{path} differs"
            );
            let mut rounds = Vec::new();
            for _ in 0..ROUNDS {
                rounds.push(
                    [load(edge_port, host, path, encoding).await?, load(nginx_port, host, path, encoding).await?]
                        .concat(),
                );
            }
            let [own, own_cpu, peer, peer_cpu] =
                [0, 1, 2, 3].map(|column| percentile(rounds.iter().map(|round| round[column]).collect(), 0.5));
            println!(
                "| {path}, {} KB, {encoding} | {own:.0} | {own_cpu:.0} | {peer:.0} | {peer_cpu:.0} | {:.2} |",
                bytes >> 10,
                own / peer
            );
        }
        Ok(())
    };
    let compared = comparing.await;
    // Killing it would leave its workers behind.
    kill_process(nginx.id().and_then(|pid| Pid::from_raw(pid as i32)).context("nginx has ended")?, Signal::TERM)?;
    nginx.wait().await?;
    compared
}
