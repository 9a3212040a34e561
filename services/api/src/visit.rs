//! Who a request is from, as far as its headers say. Forged and excessive requests end here.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{Method, header, request::Parts},
};
use plait_accounts::{
    access::{self, Credential},
    sessions::Visitor,
};
use plait_domain::{Permission, Rule};
use plait_protocol::Refusal;

use crate::{Api, Node, Settings, cookies::Jar, problem::Failure};

pub(crate) struct Visit {
    pub address: IpAddr,
    pub session: Option<Credential>,
    token: Option<Credential>,
}

impl Visit {
    /// Reads the headers and checks nothing.
    pub fn unchecked(settings: &Settings, head: &Parts) -> Self {
        let bearer = text(head, header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        let token = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        Self {
            address: address_of(settings, head),
            session: Jar::Session.read(settings, &head.headers).map(|secret| Credential::session(&secret)),
            token: token.map(|(_, token)| Credential::token(token.trim())),
        }
    }

    pub fn checked(api: &Node, head: &Parts, permission: Permission) -> Result<Self> {
        let visit = Self::unchecked(&api.settings, head);
        check_origin(&api.settings, head, visit.token.is_none() && visit.session.is_some())?;
        match permission {
            Permission::Anyone => api.rate_limits.count_stranger(visit.address)?,
            _ => api.rate_limits.count(visit.credential()?)?,
        }
        Ok(visit)
    }

    pub fn credential(&self) -> Result<&Credential, Refusal> {
        self.token.as_ref().or(self.session.as_ref()).ok_or(Refusal::Unauthorized)
    }

    /// For an operation that anyone may call. A stale cookie counts as none.
    pub async fn visitor(&self, api: &Node) -> Result<Visitor> {
        let mut user = None;
        if let Some(session) = &self.session {
            match access::identify(&api.db, session, Rule { permission: Permission::SignedIn, scope: None }).await {
                Ok(caller) => user = Some(caller.user),
                Err(error) => ensure!(error.is::<Refusal>(), error),
            }
        }
        Ok(Visitor { address: self.address, user })
    }
}

/// For routes that need a credential.
impl FromRequestParts<Api> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(head: &mut Parts, api: &Api) -> Result<Self, Failure> {
        Ok(Self::checked(api, head, Permission::SignedIn)?)
    }
}

fn text<'a>(head: &'a Parts, name: &str) -> Option<&'a str> {
    head.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A browser sends cookies along for any page that asks, and sites built here run code that nobody has vetted.
/// It names the page's origin on every POST, and says where a GET came from.
fn check_origin(settings: &Settings, head: &Parts, uses_cookie: bool) -> Result<(), Refusal> {
    let is_own = match text(head, header::ORIGIN.as_str()) {
        Some(origin) if settings.is_url_public => origin == settings.url,
        Some(origin) => origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(head, "host")),
        None if !uses_cookie => true,
        None => {
            head.method == Method::GET && matches!(text(head, "sec-fetch-site"), None | Some("same-origin" | "none"))
        }
    };
    is_own.then_some(()).ok_or(Refusal::CrossOrigin)
}

/// Only the entries that the operator's own proxies added can be believed.
fn address_of(settings: &Settings, head: &Parts) -> IpAddr {
    let peer = head.extensions.get::<ConnectInfo<SocketAddr>>().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip());
    let lines = head.headers.get_all("x-forwarded-for").into_iter().rev();
    let mut nearest_first = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let entry = settings.proxies.checked_sub(1).and_then(|hops| str::from_utf8(nearest_first.nth(hops)?).ok());
    let parse = |entry: &str| entry.parse().or(entry.parse::<SocketAddr>().map(|address| address.ip())).ok();
    entry.map(str::trim).and_then(parse).unwrap_or(peer)
}
