//! The settings for previews, published sites and webhooks.

use std::{
    net::{IpAddr, SocketAddr},
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::{ArgAction, Args};
use plait_db::Db;
use plait_domain::Addresses;
use url::Url;

const LOOPBACK_ORIGINS: &str = "http://localhost:* http://127.0.0.1:*";

#[derive(Args)]
#[command(next_help_heading = "Previews and published sites")]
pub struct SiteSettings {
    /// Each site gets a name below this one [default: localhost]
    #[arg(long, env = "PLAIT_SITES_DOMAIN", value_parser = domain, value_name = "NAME[:PORT]")]
    sites_domain: Option<(String, Option<u16>)>,
    /// The edge's port; 0 picks a free one [default: the one after the API's]
    #[arg(long, env = "PLAIT_EDGE_PORT", value_name = "N")]
    pub edge_port: Option<u16>,
    /// Memory for the files of published sites
    #[arg(long, env = "PLAIT_EDGE_CACHE_MB", default_value = "512", value_name = "N")]
    edge_cache_mb: u32,
    /// The port on which edges reach this node's previews [default: a free one]
    #[arg(long, env = "PLAIT_PREVIEW_PORT", value_name = "N")]
    pub preview_port: Option<u16>,
    /// The address at which they do [default: PLAIT_LISTEN's, or the one that Postgres sees]
    #[arg(long, env = "PLAIT_PREVIEW_ADDRESS", value_name = "IP")]
    preview_address: Option<IpAddr>,
    /// Previews that one node runs at once
    #[arg(long, env = "PLAIT_PREVIEWS", default_value = "32", value_name = "N")]
    previews: NonZeroUsize,
    /// Stop a preview that nobody has had open for this long
    #[arg(long, env = "PLAIT_PREVIEW_IDLE_SECONDS", default_value = "600", value_name = "N")]
    preview_idle_seconds: NonZeroU64,
    /// Restart a dev server that answers nothing for this long
    #[arg(long, env = "PLAIT_PREVIEW_HANG_SECONDS", default_value = "30", value_name = "N")]
    preview_hang_seconds: NonZeroU64,
    /// Whether this preview node takes screenshots of sites that have changed
    #[arg(long, env = "PLAIT_SITE_SCREENSHOTS", default_value = "true", action = ArgAction::Set, value_name = "BOOL")]
    site_screenshots: bool,
    /// Builds that one publisher runs at once
    #[arg(long, env = "PLAIT_BUILDS", default_value = "4", value_name = "N")]
    builds: NonZeroUsize,
    /// How long one build may take
    #[arg(long, env = "PLAIT_BUILD_SECONDS", default_value = "600", value_name = "N")]
    build_seconds: NonZeroU64,
    /// Private ranges that webhooks may reach, such as 10.1.0.0/16,127.0.0.1/32
    #[arg(long, env = "PLAIT_EGRESS_ALLOW", value_parser = ranges, value_name = "RANGES")]
    pub egress_allow: Option<String>,
}

fn domain(text: &str) -> Result<(String, Option<u16>), &'static str> {
    // A scheme with no usual port, so that none is dropped.
    let url =
        Url::parse(&format!("plait://{}", text.trim_start_matches("*."))).ok().filter(|url| url.path().is_empty());
    let parts = url.and_then(|url| Some((url::Host::parse(url.host_str()?).ok()?, url.port())));
    match parts {
        Some((url::Host::Domain(name), port)) => Ok((name, port)),
        _ => Err("expected a domain name such as sites.example.com, with or without a port"),
    }
}

fn ranges(text: &str) -> Result<String, String> {
    text.parse::<plait_egress::Rules>().map(|_| text.split_whitespace().collect())
}

impl SiteSettings {
    pub fn named_port(&self) -> Option<u16> {
        self.sites_domain.as_ref()?.1
    }

    /// With a public address and a domain, a proxy stands in front of the edge, on the same scheme.
    pub fn addresses(&self, public_url: Option<&str>, edge_port: u16) -> Addresses {
        let (domain, port) = self.sites_domain.clone().unwrap_or(("localhost".to_owned(), None));
        let proxied = public_url.filter(|_| domain != "localhost");
        let own_port = Some(edge_port).filter(|port| *port != 0);
        let port = if proxied.is_some() { port } else { self.edge_port.and(own_port).or(port).or(own_port) };
        Addresses { is_secure: proxied.is_some_and(|url| url.starts_with("https:")), domain, port }
    }

    pub fn for_edge(&self, public_url: Option<&str>) -> plait_edge::Settings {
        let editor_origins = public_url.unwrap_or(LOOPBACK_ORIGINS).to_owned();
        plait_edge::Settings { editor_origins, cache_bytes: u64::from(self.edge_cache_mb) << 20 }
    }

    pub async fn for_preview(&self, db: &Db, mut listening: SocketAddr) -> Result<plait_preview::Settings> {
        match self.preview_address {
            Some(address) => listening.set_ip(address),
            None if listening.ip().is_unspecified() => {
                let seen = db.query_opt("SELECT inet_client_addr()", &[]).await?.and_then(|row| row.get(0));
                listening.set_ip(seen.context("this node's address is unknown; set PLAIT_PREVIEW_ADDRESS")?);
            }
            None => {}
        }
        Ok(plait_preview::Settings {
            address: listening.to_string(),
            previews_at_once: self.previews.get(),
            idle_time: Duration::from_secs(self.preview_idle_seconds.get()),
            hang_time: Duration::from_secs(self.preview_hang_seconds.get()),
            takes_screenshots: self.site_screenshots,
        })
    }

    pub fn for_publisher(&self, scratch: PathBuf) -> plait_publisher::Settings {
        let build_time = Duration::from_secs(self.build_seconds.get());
        plait_publisher::Settings { builds_at_once: self.builds.get(), build_time, scratch }
    }

    pub fn egress(&self) -> Result<plait_egress::Egress> {
        plait_egress::Egress::new(self.egress_allow.as_deref().unwrap_or_default().parse().map_err(anyhow::Error::msg)?)
    }
}
