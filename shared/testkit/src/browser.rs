//! What a browser does with Plait: keeps its cookies, names its origin, and reads event streams as text.

use std::collections::BTreeMap;

use anyhow::Result;
use parking_lot::Mutex;
use plait_client::Refused;
use reqwest::{RequestBuilder, Response, header, redirect::Policy};
use serde_json::Value;

use crate::{Call, in_time};

pub struct Browser {
    pub url: String,
    http: reqwest::Client,
    cookies: Mutex<BTreeMap<String, String>>,
}

/// Follows no redirect.
pub fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap()
}

impl Browser {
    pub fn at(url: &str) -> Self {
        Self { url: url.to_owned(), http: http(), cookies: Mutex::default() }
    }

    pub fn cookies(&self) -> String {
        self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
    }

    pub async fn send(&self, request: RequestBuilder) -> Response {
        let response = request.header(header::COOKIE, self.cookies()).send().await.unwrap();
        for cookie in response.headers().get_all(header::SET_COOKIE) {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().insert(name.to_owned(), value.to_owned());
        }
        self.cookies.lock().retain(|_, value| !value.is_empty());
        response
    }

    /// `path` follows `/api/v1/`.
    pub async fn get(&self, path: &str) -> Response {
        self.send(self.http.get(format!("{}/api/v1/{path}", self.url))).await
    }
}

impl Call for Browser {
    async fn ask(&self, operation: &str, input: Value) -> Result<Value> {
        let request = self.http.post(format!("{}/api/v1/{operation}", self.url)).header(header::ORIGIN, &self.url);
        match self.send(request.json(&input)).await {
            response if response.status().is_success() => Ok(response.json().await?),
            response => Err(Refused(response.json().await?).into()),
        }
    }
}

/// An event stream that never reconnects.
pub struct Stream {
    response: Response,
    unread: Vec<u8>,
}

impl Stream {
    pub fn of(response: Response) -> Self {
        Self { response: response.error_for_status().unwrap(), unread: Vec::new() }
    }

    /// `None` once the server has ended it.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                if let Some(json) = line.strip_prefix(b"data: ") {
                    return Some(serde_json::from_slice(json).unwrap());
                }
            }
            self.unread.extend(self.response.chunk().await.unwrap()?);
        }
    }

    /// Every event up to the first that `is_last`, or else to the stream's end.
    pub async fn until(&mut self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let reading = async {
            let mut events = Vec::new();
            while !events.last().is_some_and(&is_last)
                && let Some(event) = self.next().await
            {
                events.push(event);
            }
            events
        };
        in_time("an event, or the stream's end", reading).await
    }
}
