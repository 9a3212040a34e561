//! Stands between a process and Postgres, and lets only a chosen number of its requests through.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::SeqCst},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, Result},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};

use crate::Cluster;

/// Closes every connection when dropped.
pub struct Cutter {
    pub database_url: String,
    allowed: Arc<AtomicI64>,
    relay: JoinHandle<()>,
}

impl Cutter {
    pub async fn start(cluster: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (postgres, own) = (cluster.servers.ports.postgres, listener.local_addr().unwrap().port());
        let database_url = cluster.database_url().replace(&format!(":{postgres}/"), &format!(":{own}/"));
        let allowed = Arc::new(AtomicI64::new(i64::MAX));
        let budget = allowed.clone();
        let relay = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(relay(client, postgres, budget.clone()));
            }
        });
        Self { database_url, allowed, relay }
    }

    /// Postgres gets `requests` more. The process never hears the answer to the last of them.
    pub fn allow(&self, requests: i64) {
        self.allowed.store(requests, SeqCst);
    }

    pub fn has_cut(&self) -> bool {
        self.allowed.load(SeqCst) <= 0
    }
}

impl Drop for Cutter {
    fn drop(&mut self) {
        self.relay.abort();
    }
}

async fn relay(mut client: TcpStream, postgres: u16, allowed: Arc<AtomicI64>) -> Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", postgres)).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) = (client.split(), server.split());
    let requests = async {
        // Every message but the first starts with a letter; `S` ends a request.
        let mut tag = None;
        loop {
            let length = from_client.read_u32().await?;
            let mut body = vec![0; length as usize - 4];
            from_client.read_exact(&mut body).await?;
            if allowed.load(SeqCst) > 0 {
                allowed.fetch_sub((tag == Some(b'S')).into(), SeqCst);
                to_server.write_all(&[tag.as_slice(), &length.to_be_bytes(), &body].concat()).await?;
            }
            tag = Some(from_client.read_u8().await?);
        }
    };
    let answers = async {
        let mut chunk = [0; 8192];
        while let length @ 1.. = from_server.read(&mut chunk).await? {
            if allowed.load(SeqCst) > 0 {
                to_client.write_all(&chunk[..length]).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = requests => ended,
        ended = answers => ended,
    }
}
