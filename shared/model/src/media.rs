//! Images and videos, from servers that follow OpenAI's API for them.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::{Bytes, BytesMut};
use plait_domain::{Credits, limits};
use reqwest::{Method, RequestBuilder, multipart::Form};
use serde_json::{Map, Value, json};
use tokio::time::{sleep, timeout};

use crate::{Connections, Endpoint, Failure, Provider};

const PATIENCE: Duration = Duration::from_secs(30 * 60);
const LONGEST_POLL_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Image,
    Video,
}

pub struct Studio {
    pub model: String,
    /// For each image or video.
    pub credits: Credits,
    pub(crate) endpoint: Endpoint,
    pub(crate) options: Map<String, Value>,
}

impl Studio {
    /// Nothing is retried: a request that seemed to fail may still have been paid for.
    pub async fn generate(&self, connections: &Connections, medium: Medium, prompt: &str) -> Result<Bytes, Failure> {
        let key = self.endpoint.api_key.as_deref();
        let request = |method, path: &str| connections.request(method, Provider::OpenAi, self.endpoint.url(path), key);
        let mut fields = self.options.clone();
        fields.extend([("model".to_owned(), json!(self.model)), ("prompt".to_owned(), json!(prompt))]);
        let generating = async {
            match medium {
                Medium::Image => image(request(Method::POST, "images/generations").json(&fields)).await,
                Medium::Video => video(request, fields).await,
            }
        };
        let made = timeout(PATIENCE, generating).await.unwrap_or(Err(Failure::Endless("30 minutes")));
        made.map_err(|failure| failure.without_secret(key))
    }
}

async fn image(request: RequestBuilder) -> Result<Bytes, Failure> {
    let answer: Value = serde_json::from_slice(&fetch(request).await?)?;
    let image = answer["data"][0]["b64_json"].as_str().and_then(|base64| STANDARD.decode(base64).ok());
    let missing = "it holds no b64_json; the operator may need to set the option response_format";
    image.map(Bytes::from).ok_or(Failure::Unreadable(missing.to_owned()))
}

async fn video(request: impl Fn(Method, &str) -> RequestBuilder, fields: Map<String, Value>) -> Result<Bytes, Failure> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let form = fields.into_iter().fold(Form::new(), |form, (name, value)| form.text(name, text(value)));
    let mut job: Value = serde_json::from_slice(&fetch(request(Method::POST, "videos").multipart(form)).await?)?;
    let path = format!("videos/{}", job["id"].as_str().ok_or(Failure::Unreadable("it names no video".to_owned()))?);
    let mut pause = Duration::from_millis(100);
    loop {
        match job["status"].as_str() {
            Some("completed") => return fetch(request(Method::GET, &format!("{path}/content"))).await,
            Some("failed") => return Err(Failure::of_event(&job["error"])),
            _ => sleep(pause).await,
        }
        pause = LONGEST_POLL_PAUSE.min(pause * 2);
        match fetch(request(Method::GET, &path)).await {
            Ok(answer) => job = serde_json::from_slice(&answer)?,
            Err(failure) if failure.is_outage() => {}
            Err(failure) => return Err(failure),
        }
    }
}

async fn fetch(request: RequestBuilder) -> Result<Bytes, Failure> {
    let (mut response, mut body) = (request.send().await?, BytesMut::new());
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > limits::FILE_BYTES {
            return Err(Failure::Endless("100 MB"));
        }
    }
    match response.status().is_success() {
        true => Ok(body.freeze()),
        false => Err(Failure::of_status(response.status(), response.headers(), &body)),
    }
}
