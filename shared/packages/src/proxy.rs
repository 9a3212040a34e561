//! An HTTP proxy on a unix socket that connects to the registry and to nothing else.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpStream, UnixStream},
    sync::Semaphore,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use crate::Unresolved;

const CONNECTIONS: usize = 2048;
const HEAD_BYTES: u64 = 16 << 10;
/// Longer than any command runs.
const LONGEST_CONNECTION: Duration = Duration::from_secs(3600);

pub(crate) struct Proxy {
    pub registry: Url,
    _serving: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn start(folder: &Path, registry: Option<&str>) -> Result<Self> {
        let registry = match registry {
            Some(registry) => registry.to_owned(),
            None => {
                let asked = tokio::process::Command::new("npm")
                    .args(["config", "get", "registry"])
                    .current_dir("/")
                    .output()
                    .await;
                let answer = asked.map_err(|_| Unresolved("npm is not installed on this server".to_owned()))?;
                String::from_utf8_lossy(&answer.stdout).into_owned()
            }
        };
        let registry = Url::parse(registry.trim()).ok().filter(|url| url.has_host() && url.password().is_none());
        let registry =
            registry.ok_or(Unresolved("the server's npm registry should be a URL without a password".to_owned()))?;

        let listener = plait_sandbox::listen_at(folder, "registry.sock")?;
        let (allowed, places) = (registry.clone(), Arc::new(Semaphore::new(CONNECTIONS)));
        let serving = tokio::spawn(async move {
            while let Ok(place) = places.clone().acquire_owned().await {
                let Ok((client, _)) = listener.accept().await else { continue };
                let allowed = allowed.clone();
                tokio::spawn(async move { drop((timeout(LONGEST_CONNECTION, relay(client, &allowed)).await, place)) });
            }
        });
        Ok(Self { registry, _serving: AbortOnDropHandle::new(serving) })
    }
}

/// Whatever else the client sends on this connection still reaches only the registry.
async fn relay(client: UnixStream, registry: &Url) -> Result<()> {
    let mut client = BufReader::new(client);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        let room = HEAD_BYTES - head.len() as u64;
        anyhow::ensure!((&mut client).take(room).read_line(&mut head).await? > 0, "the request's head is cut short");
    }
    let (method, rest) = head.split_once(' ').context("not a request")?;
    let (target, rest) = rest.split_once(' ').context("not a request")?;
    let is_tunnel = method == "CONNECT";
    let url = Url::parse(&if is_tunnel { format!("{}://{target}", registry.scheme()) } else { target.to_owned() })?;
    if url.origin() != registry.origin() {
        return Ok(client
            .write_all(b"HTTP/1.1 403 Only the registry can be reached\r\ncontent-length: 0\r\n\r\n")
            .await?);
    }

    let address = (
        registry.host_str().unwrap_or_default().trim_matches(['[', ']']),
        registry.port_or_known_default().unwrap_or(443),
    );
    let mut server = TcpStream::connect(address).await?;
    server.set_nodelay(true)?;
    match is_tunnel {
        true => client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?,
        false => {
            // Closing makes the client's next request pass through here too, to have its target rewritten.
            let headers =
                rest.lines().filter(|line| !line.is_empty() && !line.to_lowercase().starts_with("connection:"));
            let headers: String = headers.map(|line| format!("{line}\r\n")).collect();
            let request = format!("{method} {} {headers}connection: close\r\n\r\n", &url[Position::BeforePath..]);
            server.write_all(request.as_bytes()).await?;
        }
    }
    Ok(copy_bidirectional(&mut client, &mut server).await.map(drop)?)
}
