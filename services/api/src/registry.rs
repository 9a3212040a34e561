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
use plait_accounts::access;
use plait_domain::{Actor, Caller, Rule, Teammate, text};
use plait_protocol::{Operation, Refusal, SiteOperation, WorkspaceOperation};
use plait_telemetry::{metrics, spans};
use schemars::{Schema, SchemaGenerator};
use tokio::task::spawn_blocking;
use tracing::Instrument;

use crate::{Api, problem::Failure, visit::Visit};

/// Parsing more than this would hold up the other requests on its thread.
const PARSED_IN_PLACE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Registry(pub BTreeMap<&'static str, Entry>);

pub(crate) struct Entry {
    pub rule: Rule,
    /// The schemas of the input and the output.
    pub schemas: fn(&mut SchemaGenerator) -> (Schema, Schema),
    body_limit: usize,
    handler: Handler,
}

/// An output, and the cookie to set with it.
pub(crate) type WithCookie<T> = (T, Option<String>);

type Handler = Box<dyn Fn(Api, Visit, Bytes) -> BoxFuture<'static, Result<WithCookie<Vec<u8>>>> + Send + Sync>;

impl Registry {
    /// The handler checks the operation's rule itself, unless that lets anyone in.
    pub fn add_unchecked<Op, Answer>(
        &mut self,
        handler: impl Fn(Api, Visit, Op) -> Answer + Copy + Send + Sync + 'static,
    ) where
        Op: Operation,
        Answer: Future<Output = Result<WithCookie<Op::Output>>> + Send,
    {
        let entry = Entry {
            rule: Op::RULE,
            schemas: |schemas| (Op::json_schema(schemas), schemas.subschema_for::<Op::Output>()),
            body_limit: Op::BODY_LIMIT,
            handler: Box::new(move |api, visit, body| {
                async move {
                    let input = match body.len() {
                        ..PARSED_IN_PLACE_BYTES => parse(&body),
                        _ => spawn_blocking(move || parse(&body)).await?,
                    };
                    if input.is_err() {
                        api.vouch(&visit, Op::RULE).await?;
                    }
                    let (output, cookie) = handler(api, visit, input?).await?;
                    Ok((serde_json::to_vec(&output)?, cookie))
                }
                .boxed()
            }),
        };
        self.0.insert(Op::NAME, entry);
    }

    /// For an operation on the caller's account, or one of the operator's.
    pub fn add<Op, Answer>(&mut self, handler: impl Fn(Api, Caller, Op) -> Answer + Copy + Send + Sync + 'static)
    where
        Op: Operation,
        Answer: Future<Output = Result<Op::Output>> + Send,
    {
        self.add_unchecked(move |api: Api, visit: Visit, input: Op| async move {
            let caller = access::identify(&api.db, visit.credential()?, Op::RULE).await?;
            Ok((handler(api, caller, input).await?, None))
        });
    }

    pub fn add_in_workspace<Op, Answer>(
        &mut self,
        handler: impl Fn(Api, Teammate, Op) -> Answer + Copy + Send + Sync + 'static,
    ) where
        Op: WorkspaceOperation,
        Answer: Future<Output = Result<Op::Output>> + Send,
    {
        self.add_unchecked(move |api: Api, visit: Visit, input: Op| async move {
            let teammate = access::in_workspace(&api.db, visit.credential()?, Op::RULE, input.workspace_id()).await?;
            Ok((handler(api, teammate, input).await?, None))
        });
    }

    pub fn add_on_site<Op, Answer>(&mut self, handler: impl Fn(Api, Actor, Op) -> Answer + Copy + Send + Sync + 'static)
    where
        Op: SiteOperation,
        Answer: Future<Output = Result<Op::Output>> + Send,
    {
        self.add_unchecked(move |api: Api, visit: Visit, input: Op| async move {
            let actor = access::on_site(&api.db, visit.credential()?, Op::RULE, input.site_id()).await?;
            Ok((handler(api, actor, input).await?, None))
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
        let (visit, body) = api.accept(request, entry.rule, entry.body_limit).await?;
        (entry.handler)(api.clone(), visit, body).await
    };
    // On a task of its own, so that a client that hangs up cannot cut it off between a commit and its messages.
    let response = match tokio::spawn(running.instrument(span.clone())).await {
        Ok(Ok((json, cookie))) => {
            let cookie = cookie.map(|cookie| [(header::SET_COOKIE, cookie)]);
            ([(header::CONTENT_TYPE, "application/json")], cookie, json).into_response()
        }
        Ok(Err(error)) => Failure::from(error).into_response(),
        Err(panic) => Failure::from(panic).into_response(),
    };
    spans::record_status(&span, response.status().as_u16());
    metrics::request(name, response.status().as_u16(), started.elapsed());
    response
}
