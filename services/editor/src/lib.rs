//! Serves the web app from inside the binary.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$OUT_DIR/dist");

const POLICY: &str = "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; \
    connect-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Answers every path: one that is not a file is a page, which the app finds for itself.
/// `previews` is the source that it may put in a frame, as a content security policy names it.
pub fn routes(previews: &str) -> Router {
    let policy: Arc<str> = format!("{POLICY}; frame-src {previews}").into();
    Router::new().fallback_service(get(async move |uri, headers| serve(&policy, uri, headers)))
}

fn serve(policy: &str, uri: Uri, headers: HeaderMap) -> Response {
    let asked = uri.path().trim_start_matches('/');
    // These have their contents' hash in their names.
    let is_asset = asked.starts_with("assets/");
    let path = if is_asset || FILES.get_file(asked).is_some() { asked } else { "index.html" };
    let takes_gzip = headers
        .get(header::ACCEPT_ENCODING)
        .and_then(|list| list.to_str().ok())
        .is_some_and(|list| list.contains("gzip"));
    let Some(file) = FILES.get_file(if takes_gzip { format!("{path}.gz") } else { path.to_owned() }) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream")),
        (header::CACHE_CONTROL, if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" }),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (headers, takes_gzip.then_some([(header::CONTENT_ENCODING, "gzip")]), file.contents()).into_response()
}
