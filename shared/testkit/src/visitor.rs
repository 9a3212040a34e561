//! Somebody who opens a preview or a published site. Every host name leads to loopback.

use std::net::SocketAddr;

use reqwest::{
    Method, RequestBuilder, Response, Url,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
use serde_json::{Value, json};

use crate::{Call, Site, eventually};

#[derive(Clone)]
pub struct Visitor {
    pub origin: Url,
    pub cookie: String,
    http: reqwest::Client,
}

struct Loopback;

impl Resolve for Loopback {
    fn resolve(&self, _: Name) -> Resolving {
        Box::pin(async { Ok(Box::new([SocketAddr::from(([127, 0, 0, 1], 0))].into_iter()) as Addrs) })
    }
}

impl Visitor {
    /// Opens `url`, and keeps the first cookie that it sets.
    pub async fn at(url: &Value) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(Policy::none())
            .dns_resolver(Loopback)
            .build()
            .unwrap();
        let url: Url = url.as_str().unwrap().parse().unwrap();
        let opened = http.get(url.clone()).send().await.unwrap();
        let cookie =
            opened.headers().get("set-cookie").map_or("", |cookie| cookie.to_str().unwrap().split(';').next().unwrap());
        Self { origin: url.join("/").unwrap(), cookie: cookie.to_owned(), http }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, self.origin.join(path).unwrap()).header("cookie", &self.cookie)
    }

    pub async fn get(&self, path: &str, headers: &[(&str, &str)]) -> Response {
        let request = headers
            .iter()
            .fold(self.request(Method::GET, path), |request, (name, value)| request.header(*name, *value));
        request.send().await.unwrap()
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.get(path, &[]).await.status().as_u16()
    }

    pub async fn text(&self, path: &str) -> String {
        self.get(path, &[]).await.text().await.unwrap_or_default()
    }

    /// Waits until the answer holds `words`, and returns all of it.
    pub async fn sees(&self, path: &str, words: &str) -> String {
        eventually(&format!("{path} shows {words:?}"), async || {
            Some(self.text(path).await).filter(|text| text.contains(words))
        })
        .await
    }
}

impl Site {
    pub async fn preview(&self) -> Visitor {
        Visitor::at(&self.ok("get_preview", json!({})).await["url"]).await
    }

    /// Publishes, and answers as `get_publish` does at the end.
    pub async fn publish(&self) -> Value {
        self.publish_ended(&self.ok("publish_site", json!({})).await["publishId"]).await
    }

    pub async fn publish_ended(&self, publish: &Value) -> Value {
        let waiting = async || {
            Some(self.ok("get_publish", json!({"publishId": publish, "waitSeconds": 60})).await)
                .filter(|publish| publish["status"] != "running")
        };
        eventually("a publish ends", waiting).await
    }

    /// Publishes, which must succeed.
    pub async fn go_online(&self) -> Visitor {
        let publish = self.publish().await;
        assert_eq!(publish["status"], "published", "{publish:#}");
        Visitor::at(&publish["url"]).await
    }

    pub async fn build_with(&self, command: &str) {
        self.ok("set_publish_settings", json!({"settings": {"buildCommand": command}})).await;
    }
}
