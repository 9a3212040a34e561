//! The way in to a running site. Each page that comes out carries Plait's script.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::Duration,
};

use anyhow::Result;
use axum::{
    body::Body,
    http::{HeaderValue, Method, StatusCode, Uri, header},
    response::IntoResponse,
};
use futures_util::future::BoxFuture;
use hyper_util::{
    client::legacy::Client,
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use plait_sandbox::Socket;
use plait_serving::{Request, Response, paths};
use tokio::net::UnixStream;
use tower::util::BoxCloneSyncService;

use crate::{html, plain, toolbox::SCRIPTS};

pub(crate) const SOCKET: &str = "http.sock";
const SCRIPT: &str = "/__plait/page.js";
/// Dev servers refuse any other host.
const OWN_ORIGIN: &str = "http://localhost";
/// Node closes an idle connection after five seconds, and a request must not meet that.
const IDLE_CONNECTION: Duration = Duration::from_secs(2);

/// Its parts share one scope, in the order of their names.
static PAGE_SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let mut parts: Vec<_> = SCRIPTS.get_dir("page").into_iter().flat_map(|folder| folder.files()).collect();
    parts.sort_by_key(|part| part.path());
    let scripts = parts.iter().filter(|part| part.path().extension().is_some_and(|extension| extension == "js"));
    format!("(() => {{\"use strict\";\n{}}})();", scripts.filter_map(|part| part.contents_utf8()).collect::<String>())
});

#[derive(Clone)]
pub struct Door {
    client: Client<BoxCloneSyncService<Uri, TokioIo<UnixStream>, std::io::Error>, Body>,
    /// Holds the socket.
    pub(crate) folder: PathBuf,
}

impl Door {
    pub(crate) fn open(folder: PathBuf) -> Result<Self> {
        let socket = Arc::new(Socket::open(&folder.join(SOCKET))?);
        let connector = tower::service_fn(move |_| -> BoxFuture<_> {
            let socket = socket.clone();
            Box::pin(async move { socket.connect().await.map(TokioIo::new) })
        });
        let mut client = Client::builder(TokioExecutor::new());
        client.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_CONNECTION);
        Ok(Self { client: client.build(BoxCloneSyncService::new(connector)), folder })
    }

    /// `until` is as for [`plait_serving::forward`].
    pub async fn pass(
        &self,
        mut request: Request,
        until: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Response> {
        if request.uri().path() == SCRIPT {
            let headers =
                [(header::CONTENT_TYPE, "text/javascript; charset=utf-8"), (header::CACHE_CONTROL, "max-age=60")];
            return Ok((headers, PAGE_SCRIPT.as_str()).into_response());
        }
        if paths::decode(request.uri().path()).is_none_or(|path| paths::is_secret(&path)) {
            return Ok(StatusCode::NOT_FOUND.into_response());
        }
        let headers = request.headers_mut();
        for name in ["host", "accept-encoding", "x-forwarded-host", "x-forwarded-proto", "sec-fetch-site"] {
            headers.remove(name);
        }
        headers.get_mut(header::ORIGIN).into_iter().for_each(|origin| *origin = HeaderValue::from_static(OWN_ORIGIN));
        let is_fragment = headers.get("sec-fetch-dest").is_some_and(|use_| use_ == "empty");

        let (mut head, body) = plait_serving::forward(&self.client, "localhost", request, until).await?.into_parts();
        let text =
            |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned();
        let (kind, location, version) = (text("content-type"), text("location"), text(plain::VERSION));
        if let Some(path) = location
            .strip_prefix(OWN_ORIGIN)
            .map(|rest| rest.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()))
            && path.starts_with('/')
        {
            head.headers.insert(header::LOCATION, path.parse()?);
        }
        let is_whole =
            head.status != StatusCode::PARTIAL_CONTENT && !head.headers.contains_key(header::CONTENT_ENCODING);
        if !kind.starts_with("text/html") || is_fragment || !is_whole {
            return Ok(Response::from_parts(head, body));
        }
        for name in [header::CONTENT_LENGTH, header::ETAG, header::LAST_MODIFIED] {
            head.headers.remove(name);
        }
        let version = plait_domain::ObjectId::try_from(version).map(|version| format!(r#" data-plain="{version}""#));
        let tag = format!(r#"<script src="{SCRIPT}"{}></script>"#, version.unwrap_or_default());
        Ok(Response::from_parts(head, html::inject(body, tag)))
    }

    /// Any answer will do, so it asks for what costs a server least.
    pub async fn answers(&self) -> bool {
        let Ok(request) = axum::http::Request::builder().method(Method::OPTIONS).uri(OWN_ORIGIN).body(Body::empty())
        else {
            return false;
        };
        self.client.request(request).await.is_ok()
    }
}
