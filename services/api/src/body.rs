//! Reads a request's body, within its limit.

use std::time::Duration;

use anyhow::Result;
use axum::{
    body::{BodyDataStream, HttpBody},
    extract::Request,
    http::header,
};
use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, future::ready};
use plait_accounts::access;
use plait_domain::{Permission, Rule};
use plait_protocol::Refusal;
use tokio::time::timeout;

use crate::{Node, visit::Visit};

const BODY_STALL: Duration = Duration::from_secs(30);
const DISCARD_FOR: Duration = Duration::from_secs(1);
/// The most that a stranger can make the node hold.
const UNVOUCHED_BYTES: usize = 64 << 10;

impl Node {
    /// A small body is read first, so that one statement can check the token together with what the body names.
    pub async fn accept(&self, request: Request, rule: Rule, limit: usize) -> Result<(Visit, Bytes)> {
        let (head, body) = request.into_parts();
        let mut body = body.into_data_stream();
        let is_small = HttpBody::size_hint(&body).upper().is_some_and(|size| size <= UNVOUCHED_BYTES as u64);
        let accepting = async {
            let visit = Visit::checked(self, &head, rule.permission)?;
            if rule.permission == Permission::Anyone {
                return Ok((visit, read(&mut body, UNVOUCHED_BYTES).await?));
            }
            if !is_small {
                self.vouch(&visit, rule).await?;
            }
            Ok((visit, read(&mut body, limit).await?))
        };
        let accepted = accepting.await;
        // Most clients finish sending before they read, and would see a broken pipe in place of the refusal.
        if accepted.is_err() && !head.headers.contains_key(header::EXPECT) {
            discard(body).await;
        }
        accepted
    }

    /// Checks as much of `rule` as can be checked without the body.
    pub async fn vouch(&self, visit: &Visit, rule: Rule) -> Result<()> {
        if rule.permission != Permission::Anyone {
            access::identify(&self.db, visit.credential()?, Rule { permission: Permission::SignedIn, ..rule }).await?;
        }
        Ok(())
    }
}

pub(crate) async fn discard(body: BodyDataStream) {
    let _ = timeout(DISCARD_FOR, body.all(|chunk| ready(chunk.is_ok()))).await;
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
