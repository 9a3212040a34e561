//! Answers a visitor of a published site.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::{
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::IntoResponse,
};
use plait_protocol::publishing::UnknownPages;
use plait_publishing::{Route, redirect_for};
use plait_serving::{
    Response, files, notice,
    paths::{self, Found},
    redirect,
};

use crate::bodies::{Bodies, File, Release};

const FOR_GOOD: HeaderValue = HeaderValue::from_static("public, max-age=31536000, immutable");
const UNTIL_CHANGED: HeaderValue = HeaderValue::from_static("no-cache");

pub(crate) async fn answer(bodies: &Arc<Bodies>, route: &Route, request: &Parts) -> Result<Response> {
    if request.method != Method::GET && request.method != Method::HEAD {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response());
    }
    let not_found = || notice(StatusCode::NOT_FOUND, "Page not found", "");
    let Some(path) = paths::decode(request.uri.path()) else { return Ok(not_found()) };
    if let Some((status, to)) = redirect_for(&route.redirects, &path) {
        return Ok(redirect(StatusCode::from_u16(status)?, &to, request.uri.query()));
    }
    let release = bodies.release(&route.releases[0]).await?;
    let path = match release.base.as_deref() {
        Some(base) if path.is_empty() || base.strip_suffix('/') == Some(&path) => {
            return Ok(redirect(StatusCode::FOUND, &format!("/{base}"), request.uri.query()));
        }
        base => path.strip_prefix(base.unwrap_or_default()).unwrap_or(&path),
    };
    match paths::find(path, |name| release.files.get(name)) {
        Found::File(file) => return send(bodies, &release, file, request, true).await,
        Found::Folder => {
            return Ok(redirect(
                StatusCode::MOVED_PERMANENTLY,
                &format!("{}/", request.uri.path()),
                request.uri.query(),
            ));
        }
        Found::Nothing => {}
    }
    // A page that was opened before the last publish still asks for its own scripts.
    for key in route.releases.iter().skip(1).filter(|_| path.contains('.')) {
        let earlier = bodies.release(key).await?;
        if let Some(file) = earlier.files.get(path).filter(|file| file.is_immutable) {
            return send(bodies, &earlier, file, request, true).await;
        }
    }
    let is_page =
        release.unknown_pages == UnknownPages::App && paths::may_be_page(path, request.headers.get(header::ACCEPT));
    match release.files.get(if is_page { paths::INDEX } else { paths::NOT_FOUND_PAGE }) {
        Some(file) => send(bodies, &release, file, request, is_page).await,
        None => Ok(not_found()),
    }
}

async fn send(
    bodies: &Arc<Bodies>,
    release: &Arc<Release>,
    file: &File,
    request: &Parts,
    is_found: bool,
) -> Result<Response> {
    // Those who ask for a range mean one of the file itself.
    let accepted =
        request.headers.get(header::ACCEPT_ENCODING).filter(|_| !request.headers.contains_key(header::RANGE));
    let accepted = accepted.and_then(|list| list.to_str().ok()).unwrap_or_default();
    let variant =
        file.variants.iter().find(|variant| variant.encoding.is_none_or(|encoding| accepts(accepted, encoding)));
    let variant = variant.context("a file has no plain form")?;

    let mut headers = HeaderMap::with_capacity(10);
    headers.insert(header::CONTENT_TYPE, file.content_type.clone());
    headers.insert(header::CACHE_CONTROL, if file.is_immutable { FOR_GOOD } else { UNTIL_CHANGED });
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if file.variants.len() > 1 {
        headers.insert(header::VARY, HeaderValue::from_static("accept-encoding"));
    }
    if let Some(encoding) = variant.encoding {
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static(encoding));
    }
    let length = variant.bytes.end - variant.bytes.start;
    let (status, part) = match is_found {
        true => files::select(&request.headers, variant.etag.clone(), length, &mut headers),
        false => (StatusCode::NOT_FOUND, 0..length),
    };
    if status != StatusCode::NOT_MODIFIED {
        headers.insert(header::CONTENT_LENGTH, (part.end - part.start).into());
    }
    let part = if request.method == Method::HEAD { 0..0 } else { part };
    let mut response = Response::new(bodies.read(release, &variant.bytes, part).await?);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

fn accepts(list: &str, encoding: &str) -> bool {
    list.split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        name.trim().eq_ignore_ascii_case(encoding) && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
