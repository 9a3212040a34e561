//! Passes a request on, WebSockets included.

use anyhow::Result;
use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, StatusCode, Uri, Version, header},
};
use futures_util::StreamExt;
use hyper_util::{
    client::legacy::{Client, connect::Connect},
    rt::TokioIo,
};

use crate::{Request, Response};

/// Once `until` resolves, the answer's body or socket is cut. It is dropped when they end.
pub async fn forward<C: Connect + Clone + Send + Sync + 'static>(
    client: &Client<C, Body>,
    authority: &str,
    mut request: Request,
    until: impl Future<Output = ()> + Send + 'static,
) -> Result<Response> {
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    *request.uri_mut() = Uri::builder().scheme("http").authority(authority).path_and_query(target).build()?;
    *request.version_mut() = Version::HTTP_11;
    let near = hyper::upgrade::on(&mut request);
    drop_hop_headers(request.headers_mut());

    let mut until = Box::pin(until);
    let mut response = tokio::select! {
        response = client.request(request) => response?,
        () = &mut until => anyhow::bail!("the request was cut off"),
    };
    drop_hop_headers(response.headers_mut());
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Ok(response.map(|body| Body::from_stream(Body::new(body).into_data_stream().take_until(until))));
    }
    let far = hyper::upgrade::on(&mut response);
    let tunnel = async move {
        let (near, far) = tokio::try_join!(near, far)?;
        anyhow::Ok(tokio::io::copy_bidirectional(&mut TokioIo::new(near), &mut TokioIo::new(far)).await?)
    };
    tokio::spawn(async move {
        tokio::select! {
            _ = tunnel => {}
            () = until => {}
        }
    });
    Ok(response.map(|_| Body::empty()))
}

fn drop_hop_headers(headers: &mut HeaderMap) {
    for name in ["connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding"] {
        headers.remove(name);
    }
    if headers.contains_key(header::UPGRADE) {
        headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
    }
}
