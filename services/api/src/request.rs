//! Reads the two things that every request brings: a token and a body.

use std::time::Duration;

use anyhow::{Result, ensure};
use axum::{
    body::{BodyDataStream, HttpBody},
    extract::Request,
    http::{HeaderMap, header},
};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, future::ready};
use plait_domain::{Caller, Scope};
use plait_protocol::Refusal;
use tokio::time::timeout;

use crate::Node;

const BODY_STALL: Duration = Duration::from_secs(30);
const DISCARD_FOR: Duration = Duration::from_secs(1);

impl Node {
    pub async fn authorize(&self, headers: &HeaderMap, scope: Scope) -> Result<Caller> {
        let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(Refusal::Unauthorized)?;
        let caller = plait_accounts::authenticate(&self.db, token.trim()).await?;
        ensure!(caller.scopes.contains(&scope), Refusal::MissingScope);
        Ok(caller)
    }

    /// The token is checked first, so that a stranger cannot make the node hold a body.
    pub async fn accept(&self, request: Request, scope: Scope, limit: usize) -> Result<(Caller, Bytes)> {
        let (head, body) = request.into_parts();
        let mut body = body.into_data_stream();
        let accepting = async { Ok((self.authorize(&head.headers, scope).await?, read(&mut body, limit).await?)) };
        let accepted = accepting.await;
        // Most clients finish sending before they read, and would see a broken pipe in place of the refusal.
        if accepted.is_err() && !head.headers.contains_key(header::EXPECT) {
            let _ = timeout(DISCARD_FOR, body.all(|chunk| ready(chunk.is_ok()))).await;
        }
        accepted
    }
}

async fn read(body: &mut BodyDataStream, limit: usize) -> Result<Bytes, Refusal> {
    let too_large = || Refusal::TooLarge { what: "The request's body".to_owned(), limit };
    let cut_short = || Refusal::InvalidInput("The request's body did not arrive whole.".to_owned());
    let announced =
        usize::try_from(HttpBody::size_hint(body).lower()).ok().filter(|size| *size <= limit).ok_or_else(too_large)?;
    let mut bytes = BytesMut::with_capacity(announced);
    while let Some(chunk) = timeout(BODY_STALL, body.next()).await.map_err(|_| cut_short())? {
        let chunk = chunk.map_err(|_| cut_short())?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.freeze())
}
