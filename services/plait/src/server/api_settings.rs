//! The settings that only the API role reads.

use std::{net::SocketAddr, num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use plait_accounts::{Provider, ProviderSettings};
use plait_sites::Templates;
use url::Url;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SignUp {
    /// Only by invitation
    Closed,
    /// Also anybody with an account at the OpenID provider
    Provider,
    /// Anybody
    Open,
}

#[derive(Args)]
#[command(next_help_heading = "The API")]
pub struct ApiSettings {
    /// Where people reach Plait, if not at the API's own address
    #[arg(long, env = "PLAIT_PUBLIC_URL", value_parser = origin, value_name = "URL")]
    pub public_url: Option<String>,
    /// Who may create an account
    #[arg(long, env = "PLAIT_SIGN_UP", default_value = "closed")]
    sign_up: SignUp,
    /// Where upgrade prompts send a workspace's owner; {workspaceId} is filled in
    #[arg(long, env = "PLAIT_BILLING_URL", value_parser = web_address, value_name = "URL")]
    billing_url: Option<String>,
    /// The OpenID Connect provider's issuer
    #[arg(long, env = "PLAIT_OIDC_ISSUER", requires = "oidc_client_id", value_name = "URL")]
    oidc_issuer: Option<String>,
    #[arg(long, env = "PLAIT_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,
    #[arg(long, env = "PLAIT_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    oidc_client_secret: Option<String>,
    /// What the sign-in page calls the provider
    #[arg(long, env = "PLAIT_OIDC_NAME", default_value = "single sign-on", value_name = "NAME")]
    oidc_name: String,
    /// A folder of templates to offer beside the built-in ones
    #[arg(long, env = "PLAIT_TEMPLATES", value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Requests a second that each API node takes from one token or session
    #[arg(long, env = "PLAIT_RATE_LIMIT", default_value = "1000", value_name = "N")]
    rate_limit: NonZeroU32,
    /// Your own proxies in front of the API, each of which adds to X-Forwarded-For
    #[arg(long, env = "PLAIT_PROXIES", default_value = "0", value_name = "N")]
    proxies: usize,
    /// The DNS server to ask for the proof of a domain [default: this machine's]
    #[arg(long, env = "PLAIT_DNS_SERVER", value_name = "IP:PORT")]
    dns_server: Option<SocketAddr>,
}

fn web_address(text: &str) -> Result<String, &'static str> {
    let is_web = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    is_web.then(|| text.to_owned()).ok_or("expected an address that starts with http:// or https://")
}

/// In the form in which browsers send it.
pub fn origin(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(&web_address(text)?).ok().filter(|url| url.path() == "/");
    url.map(|url| url.origin().ascii_serialization()).ok_or("expected an address with no path")
}

impl ApiSettings {
    pub fn resolve(&self, own_url: String) -> Result<plait_api::Settings> {
        let provider = self.oidc_issuer.clone().filter(|issuer| !issuer.is_empty()).map(|issuer| {
            Provider::new(ProviderSettings {
                name: self.oidc_name.clone(),
                issuer,
                client_id: self.oidc_client_id.clone().unwrap_or_default(),
                client_secret: self.oidc_client_secret.clone(),
                opens_sign_up: self.sign_up != SignUp::Closed,
            })
        });
        Ok(plait_api::Settings {
            is_url_public: self.public_url.is_some(),
            url: self.public_url.clone().unwrap_or(own_url),
            billing_url: self.billing_url.clone(),
            templates: Templates::load(self.templates.as_deref()).context("PLAIT_TEMPLATES")?,
            sign_up_is_open: self.sign_up == SignUp::Open,
            provider: provider.transpose().context("PLAIT_OIDC_ISSUER")?,
            requests_per_second: self.rate_limit,
            proxies: self.proxies,
            dns_server: self.dns_server,
        })
    }
}
