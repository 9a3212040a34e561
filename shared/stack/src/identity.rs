//! A folder's secrets and ports. They are kept, so that other processes' settings outlast a restart.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    net::{Ipv4Addr, TcpListener},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// Below the range that the kernel hands to outgoing connections, which could take a restarting server's port.
const PORTS: std::ops::Range<u32> = 20_000..32_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub secret_key: String,
    pub(crate) postgres_password: String,
    pub(crate) rabbitmq_password: String,
    pub(crate) redis_password: String,
    pub(crate) erlang_cookie: String,
    pub ports: Ports,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ports {
    pub postgres: u16,
    pub rabbitmq: u16,
    pub redis: u16,
    pub epmd: u16,
    pub erlang: u16,
    pub scripted_model: u16,
}

impl Identity {
    /// Call while none of the folder's servers runs: a port that is in use is replaced.
    pub(crate) fn load_or_create(folder: &Path) -> Result<Self> {
        let path = folder.join("identity.json");
        let mut identity = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self {
                secret_key: secret()?,
                postgres_password: secret()?,
                rabbitmq_password: secret()?,
                redis_password: secret()?,
                erlang_cookie: secret()?,
                ports: Ports::default(),
            },
            read => serde_json::from_slice(&read?).with_context(|| format!("reading {}", path.display()))?,
        };
        let Ports { postgres, rabbitmq, redis, epmd, erlang, scripted_model } = &mut identity.ports;
        let mut held = Vec::new();
        for port in [postgres, rabbitmq, redis, epmd, erlang, scripted_model] {
            held.push(hold_free_port(port)?);
        }
        write_private(&path, &serde_json::to_string_pretty(&identity)?)?;
        Ok(identity)
    }

    pub fn database_url(&self, database: &str) -> String {
        format!(
            "postgres://plait:{}@127.0.0.1:{}/{database}?sslmode=disable",
            self.postgres_password, self.ports.postgres
        )
    }

    pub fn amqp_url(&self) -> String {
        format!("amqp://plait:{}@127.0.0.1:{}/%2f", self.rabbitmq_password, self.ports.rabbitmq)
    }

    pub fn redis_url(&self) -> String {
        format!("redis://default:{}@127.0.0.1:{}", self.redis_password, self.ports.redis)
    }
}

fn secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

fn hold_free_port(port: &mut u16) -> Result<TcpListener> {
    for _ in 0..1000 {
        if *port != 0
            && let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, *port))
        {
            return Ok(listener);
        }
        *port = (PORTS.start + getrandom::u32()? % PORTS.len() as u32).try_into()?;
    }
    anyhow::bail!("no port on 127.0.0.1 is free")
}

/// Replaces a file in one step, with mode 0600.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || {
        let _ = fs::remove_file(&partial);
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&partial)?;
        file.write_all(content.as_bytes())?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().with_context(|| format!("writing {}", path.display()))
}
