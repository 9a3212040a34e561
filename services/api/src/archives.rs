//! A whole site in and out, as a tar or zip archive.

use std::io::{self, BufWriter, Write};

use axum::{
    Json,
    body::Body,
    extract::{Path, Query, Request, State},
    http::{Uri, header},
    response::IntoResponse,
};
use bytes::Bytes;
use plait_accounts::access;
use plait_domain::{SiteId, WorkspaceId, limits};
use plait_protocol::{
    Operation, Refusal,
    sites::{CreateSite, ListFiles, SiteCreated},
};
use plait_sites::{Origin, archive, packs, zip};
use serde::Deserialize;
use tokio::{runtime::Handle, sync::mpsc, task::spawn_blocking};

use crate::{Api, problem::Failure, visit::Visit};

const CHUNK_BYTES: usize = 64 << 10;
/// A client that stops reading must not keep a thread for ever.
const DOWNLOAD_STALL: std::time::Duration = std::time::Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Import {
    name: String,
    workspace_id: Option<WorkspaceId>,
}

#[derive(Deserialize)]
struct Export {
    #[serde(default)]
    format: Format,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Tar,
    Zip,
}

pub(crate) async fn import(State(api): State<Api>, request: Request) -> Result<Json<SiteCreated>, Failure> {
    let query = Query::<Import>::try_from_uri(request.uri());
    let is_zip = request.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/zip");
    let (visit, body) = api.accept(request, CreateSite::RULE, limits::ARCHIVE_BYTES).await?;
    let workspace = query.as_ref().ok().and_then(|query| query.workspace_id);
    let creator = access::in_workspace(&api.db, visit.credential()?, CreateSite::RULE, workspace).await?;
    let Query(Import { name, .. }) = query.map_err(|error| Refusal::InvalidInput(error.body_text()))?;
    let files = spawn_blocking(move || {
        if is_zip || body.starts_with(b"PK\x03\x04") { zip::unpack(body) } else { archive::unpack(&body) }
    })
    .await??;
    Ok(Json(plait_turns::chats::create_site(&api.platform, creator, &name, Origin::Files, files).await?))
}

pub(crate) async fn export(
    State(api): State<Api>,
    Path(site): Path<SiteId>,
    visit: Visit,
    uri: Uri,
) -> Result<impl IntoResponse, Failure> {
    let actor = access::on_site(&api.db, visit.credential()?, ListFiles::RULE, site).await?;
    let Query(Export { format }) =
        Query::try_from_uri(&uri).map_err(|error| Refusal::InvalidInput(error.body_text()))?;
    let (site, objects) = packs::open_head(&api.platform, actor.site).await?;

    let (chunks, mut receiver) = mpsc::channel(4);
    let to = BufWriter::with_capacity(CHUNK_BYTES, Download(chunks));
    let (media_type, write): (_, fn(&_, _, _) -> _) = match format {
        Format::Tar => ("application/x-tar", archive::write),
        Format::Zip => ("application/zip", zip::write),
    };
    let writing = spawn_blocking(move || write(&objects, site.head_tree, to));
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
    Ok((
        [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_DISPOSITION, "attachment"),
            (header::CACHE_CONTROL, "no-store"),
        ],
        body,
    ))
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
