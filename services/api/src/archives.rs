//! A whole site in and out, as a tar archive.

use std::io::{self, BufWriter, Write};

use axum::{
    Json,
    body::Body,
    extract::{Path, Query, Request, State},
    http::{HeaderMap, header},
    response::IntoResponse,
};
use bytes::Bytes;
use plait_domain::{Scope, SiteId, WorkspaceId, limits};
use plait_protocol::{Refusal, sites::SiteCreated};
use plait_sites::{archive, packs};
use serde::Deserialize;
use tokio::{runtime::Handle, sync::mpsc, task::spawn_blocking};

use crate::{Api, problem::Failure};

const CHUNK_BYTES: usize = 64 << 10;
/// A client that stops reading must not keep a thread for ever.
const DOWNLOAD_STALL: std::time::Duration = std::time::Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Import {
    name: String,
    workspace_id: Option<WorkspaceId>,
}

pub(crate) async fn import(State(api): State<Api>, request: Request) -> Result<Json<SiteCreated>, Failure> {
    let query = Query::<Import>::try_from_uri(request.uri());
    let (caller, body) = api.accept(request, Scope::SitesWrite, limits::ARCHIVE_BYTES).await?;
    let Query(Import { name, workspace_id }) = query.map_err(|error| Refusal::InvalidInput(error.body_text()))?;
    let workspace = caller.membership(workspace_id).ok_or(Refusal::NotFound("workspace"))?.workspace;
    let files = spawn_blocking(move || archive::unpack(&body)).await??;
    Ok(Json(plait_turns::chats::create_site(&api.platform, workspace, &name, files).await?))
}

pub(crate) async fn export(
    State(api): State<Api>,
    Path(site): Path<SiteId>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let caller = api.authorize(&headers, Scope::SitesRead).await?;
    let actor = plait_sites::actor(&api.db, &caller, site).await?;
    let (site, objects) = packs::open_head(&api.platform, actor.site).await?;

    let (chunks, mut receiver) = mpsc::channel(4);
    let to = BufWriter::with_capacity(CHUNK_BYTES, Download(chunks));
    let writing = spawn_blocking(move || archive::write(&objects, site.head_tree, to));
    let body = Body::from_stream(async_stream::stream! {
        while let Some(chunk) = receiver.recv().await {
            yield Ok(chunk);
        }
        // An error breaks the response off, so that a partial archive cannot pass for a whole one.
        if let Err(error) = writing.await.unwrap_or_else(|panic| Err(panic.into())) {
            tracing::warn!("an export ended early: {error:#}");
            yield Err(error);
        }
    });
    Ok(([(header::CONTENT_TYPE, "application/x-tar")], body))
}

struct Download(mpsc::Sender<Bytes>);

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        let sending = self.0.send_timeout(Bytes::copy_from_slice(chunk), DOWNLOAD_STALL);
        Handle::current().block_on(sending).map(|()| chunk.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
