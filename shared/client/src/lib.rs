//! Calls a Plait API node over HTTP.

mod events;

use anyhow::{Context, Result};
use bytes::Bytes;
pub use events::{Events, Received};
use plait_domain::SiteId;
use plait_protocol::{Operation, Problem, sites::SiteCreated};
use reqwest::{Method, RequestBuilder, Response, Url, header::CONTENT_TYPE};

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
}

/// The server's answer to a request that it turned down.
#[derive(Debug, thiserror::Error)]
#[error("{} ({})", .0.detail, .0.code)]
pub struct Refused(pub Problem);

impl Client {
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let host = Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
        let host = host.with_context(|| format!("{url:?} is not an address such as http://127.0.0.1:7700"))?;
        let mut http = reqwest::Client::builder().connect_timeout(std::time::Duration::from_secs(10));
        if ["localhost", "127.0.0.1", "[::1]"].contains(&host.as_str()) {
            http = http.no_proxy();
        }
        // Loading the system's certificates would be most of a short command's time.
        if url.starts_with("http://") {
            http = http.tls_certs_only([]);
        }
        Ok(Self { http: http.build()?, url: url.trim_end_matches('/').to_owned(), token: token.to_owned() })
    }

    pub async fn call<Op: Operation>(&self, input: Op) -> Result<Op::Output> {
        Ok(serde_json::from_slice(&self.call_by_name(Op::NAME, serde_json::to_vec(&input)?).await?)?)
    }

    pub async fn call_by_name(&self, operation: &str, json: Vec<u8>) -> Result<Bytes> {
        let request = self.request(Method::POST, operation).header(CONTENT_TYPE, "application/json").body(json);
        Ok(self.send(request).await?.bytes().await?)
    }

    pub async fn import(&self, name: &str, tar: Vec<u8>) -> Result<SiteCreated> {
        let request = self.request(Method::POST, "sites/import").header(CONTENT_TYPE, "application/x-tar");
        Ok(self.send(request.query(&[("name", name)]).body(tar)).await?.json().await?)
    }

    /// The response's body is a tar archive.
    pub async fn export(&self, site: SiteId) -> Result<Response> {
        self.send(self.request(Method::GET, &format!("sites/{site}/export"))).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/v1/{path}", self.url)).bearer_auth(&self.token)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(reqwest::Error::without_url);
        let response = response.with_context(|| format!("cannot reach Plait at {}", self.url))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(Refused(response.json().await.with_context(|| format!("{} answered {status}", self.url))?).into())
    }
}
