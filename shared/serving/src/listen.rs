//! Accepts connections. There is no router, because a site's host name decides everything.

use std::{convert::Infallible, time::Duration};

use axum::body::Body;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};

use crate::{Request, Response};

/// For a request's head, and so also between requests.
const SILENCE: Duration = Duration::from_secs(75);
const UNACKNOWLEDGED_MILLISECONDS: u32 = 60_000;

/// Never returns.
pub async fn serve<F>(mut listener: TcpListener, answer: impl Fn(Request) -> F + Clone + Send + 'static)
where
    F: Future<Output = Response> + Send + 'static,
{
    loop {
        let (connection, _) = axum::serve::Listener::accept(&mut listener).await;
        let _ = connection.set_nodelay(true);
        let _ = rustix::net::sockopt::set_tcp_user_timeout(&connection, UNACKNOWLEDGED_MILLISECONDS);
        tokio::spawn(serve_connection(connection, answer.clone()));
    }
}

pub async fn serve_connection<F>(
    connection: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    answer: impl Fn(Request) -> F + Send + 'static,
) where
    F: Future<Output = Response> + Send + 'static,
{
    let service = service_fn(move |request: hyper::Request<_>| {
        futures_util::FutureExt::map(answer(request.map(Body::new)), Ok::<_, Infallible>)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE);
    let _ = http.serve_connection(TokioIo::new(connection), service).with_upgrades().await;
}
