//! Who a preview's visitor is. The site's own code never sees a ticket or the cookie.

use anyhow::Result;
use axum::http::{HeaderMap, StatusCode, header, request::Parts};
use cookie::{Cookie, SameSite, time::Duration};
use plait_domain::SiteId;
use plait_previews::{
    links,
    passes::{Holder, Kind, TICKET_PARAMETER},
};
use plait_serving::{Response, redirect};
use plait_sites::Platform;

/// Only a cookie like this reaches a frame on another site's page.
const FRAMED: &str = "__Host-plait-preview";
/// Over plain HTTP, for the browsers and hosts that refuse the other. It works in a tab of its own.
const UNFRAMED: &str = "plait-preview";

/// For an address that holds a ticket or a link's secret: the same address without it, with the cookie if it was good.
pub(crate) async fn enter(platform: &Platform, site: SiteId, request: &Parts) -> Result<Option<Response>> {
    let pairs = request.uri.query().unwrap_or_default().split('&');
    let is_own = |pair: &&str| {
        pair.split_once('=').is_some_and(|(name, _)| [TICKET_PARAMETER, links::PARAMETER].contains(&name))
    };
    let (own, others): (Vec<_>, Vec<_>) = pairs.partition(is_own);
    let holder = match own.last().and_then(|pair| pair.split_once('=')) {
        None => return Ok(None),
        Some((TICKET_PARAMETER, ticket)) => Kind::Ticket.read(&platform.vault, site, ticket),
        Some((_, secret)) => links::find(&platform.db, site, secret).await?.map(Holder::Link),
    };
    let mut response = redirect(StatusCode::FOUND, request.uri.path(), Some(&others.join("&")));
    response.headers_mut().insert(header::CACHE_CONTROL, "no-store".parse()?);
    if let Some(holder) = holder {
        let pass = Kind::Cookie.issue(&platform.vault, site, holder)?;
        let named = |name| {
            Cookie::build((name, &pass)).path("/").http_only(true).max_age(Duration::seconds(Kind::Cookie.seconds()))
        };
        let unframed = (!platform.addresses.is_secure).then(|| named(UNFRAMED).same_site(SameSite::Lax));
        for cookie in
            [named(FRAMED).secure(true).same_site(SameSite::None).partitioned(true)].into_iter().chain(unframed)
        {
            response.headers_mut().append(header::SET_COOKIE, cookie.to_string().parse()?);
        }
    }
    Ok(Some(response))
}

/// Takes the pass out of the request's cookies.
pub(crate) fn holder(platform: &Platform, site: SiteId, headers: &mut HeaderMap) -> Option<Holder> {
    let lines: Vec<_> =
        headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes())).collect();
    let cookies = lines.join("; ");
    let is_pass = |cookie: &&str| cookie.split_once('=').is_some_and(|(name, _)| [FRAMED, UNFRAMED].contains(&name));
    let (passes, others): (Vec<_>, Vec<_>) = cookies.split(';').map(str::trim).partition(is_pass);
    headers.remove(header::COOKIE);
    if !others.is_empty() {
        headers.insert(header::COOKIE, others.join("; ").try_into().ok()?);
    }
    passes.iter().find_map(|cookie| Kind::Cookie.read(&platform.vault, site, cookie.split_once('=')?.1))
}

/// The cookie goes along with any page's requests, and another site's page must read nothing with it.
pub(crate) fn is_from_another_page(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let has_other_origin =
        text("origin").is_some_and(|origin| origin.split_once("://").map(|(_, host)| host) != text("host"));
    has_other_origin
        || matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"))
            && text("sec-fetch-mode") != Some("navigate")
}
