//! The one guard on connections that users can aim. It judges the address that is dialled, not the name that was given.

mod rules;

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use anyhow::Result;
use reqwest::{
    RequestBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
pub use rules::Rules;
use url::{Host, Url};

#[derive(Clone)]
pub struct Egress {
    rules: Arc<Rules>,
    client: reqwest::Client,
}

/// It does not name the address, which would tell a user of the operator's network.
#[derive(Debug, thiserror::Error)]
#[error("the address is private, and the operator has not allowed it in PLAIT_EGRESS_ALLOW")]
pub struct Barred;

impl Egress {
    pub fn new(rules: Rules) -> Result<Self> {
        let rules = Arc::new(rules);
        // A proxy or a redirect would lead past the guard.
        let client =
            reqwest::Client::builder().no_proxy().redirect(Policy::none()).dns_resolver(Resolver(rules.clone()));
        Ok(Self { rules, client: client.user_agent("Plait").build()? })
    }

    pub fn post(&self, url: Url) -> Result<RequestBuilder, Barred> {
        // A literal address is dialled without asking the resolver.
        let literal = match url.host() {
            Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
            Some(Host::Ipv6(address)) => Some(address.into()),
            _ => None,
        };
        literal.is_none_or(|address| self.rules.allow(address)).then(|| self.client.post(url)).ok_or(Barred)
    }
}

struct Resolver(Arc<Rules>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let rules = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<SocketAddr> = found.filter(|address| rules.allow(address.ip())).collect();
            if allowed.is_empty() { Err(Barred.into()) } else { Ok(Box::new(allowed.into_iter()) as Addrs) }
        })
    }
}
