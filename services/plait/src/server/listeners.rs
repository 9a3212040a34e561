//! The ports of the roles that listen.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use tokio::net::TcpListener;

use super::{node::Role, settings::NodeSettings};

pub struct Listeners {
    pub api: Option<TcpListener>,
    pub edge: Option<TcpListener>,
    pub preview: Option<TcpListener>,
    /// Where this machine's edge listens or would. Zero if nothing says.
    pub edge_port: u16,
}

impl Listeners {
    /// `--port` goes to the first of these three roles that runs here.
    pub async fn open(roles: &[Role], settings: &NodeSettings) -> Result<Self> {
        let listening = [Role::Api, Role::Edge, Role::Preview].into_iter().find(|role| roles.contains(role));
        let given = |role| settings.port.filter(|_| listening == Some(role));
        let api_port = given(Role::Api).unwrap_or(settings.listen.port());
        let beside_api = if api_port == 0 { 0 } else { api_port.wrapping_add(1) };
        let edge_port =
            settings.sites.edge_port.or(given(Role::Edge)).or(settings.sites.named_port()).unwrap_or(beside_api);
        let preview_port = settings.sites.preview_port.or(given(Role::Preview)).unwrap_or(0);

        let bind = async |role, port, flag: &str| {
            let address = SocketAddr::new(settings.listen.ip(), port);
            let bound = if roles.contains(&role) { Some(TcpListener::bind(address).await) } else { None };
            bound.transpose().with_context(|| format!("cannot listen on {address}; choose a port with {flag}"))
        };
        let (api, edge) =
            (bind(Role::Api, api_port, "--port").await?, bind(Role::Edge, edge_port, "--edge-port").await?);
        let edge_port = edge.as_ref().map_or(Ok(edge_port), |edge| edge.local_addr().map(|address| address.port()))?;
        Ok(Self { api, edge, preview: bind(Role::Preview, preview_port, "--preview-port").await?, edge_port })
    }
}
