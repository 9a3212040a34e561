//! Plait's own answers on a site's origin.

use axum::{
    http::{StatusCode, header},
    response::IntoResponse,
};

use crate::Response;

/// A page with status 503 tries again by itself.
pub fn notice(status: StatusCode, title: &'static str, detail: &str) -> Response {
    let detail = detail.replace('&', "&amp;").replace('<', "&lt;");
    let page = format!(include_str!("notice.html"), title = title, detail = detail, status = status.as_u16());
    (status, [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CACHE_CONTROL, "no-store")], page)
        .into_response()
}

/// The next release may change it, so no browser keeps it, whatever its status.
pub fn redirect(status: StatusCode, to: &str, query: Option<&str>) -> Response {
    // A browser takes `//name` and `/\name` for another host.
    let to = if to.starts_with('/') { format!("/{}", to.trim_start_matches(['/', '\\'])) } else { to.to_owned() };
    let (to, fragment) = to.split_at(to.find('#').unwrap_or(to.len()));
    let joint = if to.contains('?') { '&' } else { '?' };
    let query = query.filter(|query| !query.is_empty()).map(|query| format!("{joint}{query}")).unwrap_or_default();
    let location = crate::paths::encode(&format!("{to}{query}{fragment}"));
    (status, [(header::LOCATION, location.as_str()), (header::CACHE_CONTROL, "no-cache")]).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_never_leads_to_another_host() {
        for (to, query, location) in [
            ("//other.example/x", None, "/other.example/x"),
            ("/\\other.example", None, "/other.example"),
            ("/\t/other.example", None, "/%09/other.example"),
            ("/é b?a=1#top", Some("b=%20"), "/%C3%A9%20b?a=1&b=%20#top"),
            ("https://other.example/", Some("a"), "https://other.example/?a"),
        ] {
            assert_eq!(redirect(StatusCode::FOUND, to, query).headers()["location"], location);
        }
    }
}
