//! Joins each operation's definition to its handler, and calls them by name.

use std::{collections::BTreeMap, time::Instant};

use anyhow::Result;
use axum::{
    extract::{Path, Request, State},
    http::header,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use plait_domain::{Actor, Caller, Scope, text};
use plait_protocol::{Operation, Refusal, SiteOperation};
use plait_telemetry::{metrics, spans};
use schemars::{Schema, SchemaGenerator};
use tokio::task::spawn_blocking;
use tracing::Instrument;

use crate::{Api, problem::Failure};

/// Parsing more than this would hold up the other requests on its thread.
const PARSED_IN_PLACE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Registry(pub BTreeMap<&'static str, Entry>);

pub(crate) struct Entry {
    pub scope: Scope,
    /// The schemas of the input and the output.
    pub schemas: fn(&mut SchemaGenerator) -> (Schema, Schema),
    body_limit: usize,
    handler: Handler,
}

type Handler = Box<dyn Fn(Api, Caller, Bytes) -> BoxFuture<'static, Result<Vec<u8>>> + Send + Sync>;

impl Registry {
    pub fn add<Op, Answer>(&mut self, handler: impl Fn(Api, Caller, Op) -> Answer + Copy + Send + Sync + 'static)
    where
        Op: Operation,
        Answer: Future<Output = Result<Op::Output>> + Send,
    {
        let entry = Entry {
            scope: Op::SCOPE,
            schemas: |schemas| (Op::json_schema(schemas), schemas.subschema_for::<Op::Output>()),
            body_limit: Op::BODY_LIMIT,
            handler: Box::new(move |api, caller, body| {
                async move {
                    let input = match body.len() {
                        ..PARSED_IN_PLACE_BYTES => parse(&body)?,
                        _ => spawn_blocking(move || parse(&body)).await??,
                    };
                    Ok(serde_json::to_vec(&handler(api, caller, input).await?)?)
                }
                .boxed()
            }),
        };
        self.0.insert(Op::NAME, entry);
    }

    /// The handler runs only for a caller who can reach the site.
    pub fn add_on_site<Op, Answer>(&mut self, handler: impl Fn(Api, Actor, Op) -> Answer + Copy + Send + Sync + 'static)
    where
        Op: SiteOperation,
        Answer: Future<Output = Result<Op::Output>> + Send,
    {
        self.add(move |api: Api, caller, input: Op| async move {
            let actor = plait_sites::actor(&api.db, &caller, input.site_id()).await?;
            handler(api, actor, input).await
        });
    }
}

fn parse<Op: Operation>(body: &[u8]) -> Result<Op, Refusal> {
    let invalid = |error: &dyn std::fmt::Display| {
        Refusal::InvalidInput(format!(
            "The body is not valid input for {}: {}",
            Op::NAME,
            text::head(&error.to_string(), 600)
        ))
    };
    let body = if body.is_empty() { b"{}" } else { body };
    // serde would also take a struct's fields as an array.
    if body.trim_ascii_start().starts_with(b"[") {
        return Err(invalid(&"it should be a JSON object"));
    }
    let mut json = serde_json::Deserializer::from_slice(body);
    let input = serde_path_to_error::deserialize(&mut json).map_err(|error| invalid(&error))?;
    json.end().map_err(|error| invalid(&error))?;
    Ok(input)
}

pub(crate) async fn call(State(api): State<Api>, Path(name): Path<String>, request: Request) -> Response {
    let Some((&name, _)) = api.registry.0.get_key_value(name.as_str()) else {
        return Failure::from(Refusal::NotFound("operation")).into_response();
    };
    let started = Instant::now();
    let span = spans::operation(name, request.headers().get("traceparent").and_then(|value| value.to_str().ok()));
    let running = async move {
        let entry = &api.registry.0[name];
        let (caller, body) = api.accept(request, entry.scope, entry.body_limit).await?;
        (entry.handler)(api.clone(), caller, body).await
    };
    // On a task of its own, so that a client that hangs up cannot cut it off between a commit and its messages.
    let response = match tokio::spawn(running.instrument(span.clone())).await {
        Ok(Ok(json)) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        Ok(Err(error)) => Failure::from(error).into_response(),
        Err(panic) => Failure::from(panic).into_response(),
    };
    spans::record_status(&span, response.status().as_u16());
    metrics::request(name, response.status().as_u16(), started.elapsed());
    response
}
