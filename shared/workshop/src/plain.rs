//! Serves a site that has no dev server, straight from its tree.

use anyhow::Result;
use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::IntoResponse,
};
use bytes::Bytes;
use plait_domain::{ObjectId, SitePath};
use plait_repo::Mode;
use plait_serving::{
    HomePage, Request, Response, files, notice,
    paths::{self, Found},
    redirect,
};
use tokio::{
    net::UnixListener,
    sync::watch,
    task::{JoinSet, spawn_blocking},
};

use crate::{Source, html};

/// The header that names the tree which an answer came from.
pub(crate) const VERSION: &str = "x-plait-version";
const CHANGES: &str = "/__plait/changes";
const NAMED_CHANGES: usize = 50;

/// Never returns.
pub(crate) async fn serve(mut listener: UnixListener, shown: watch::Receiver<Source>) {
    let mut connections = JoinSet::new();
    loop {
        let ((connection, _), shown) = (axum::serve::Listener::accept(&mut listener).await, shown.clone());
        connections.spawn(plait_serving::serve_connection(connection, move |request| answer(request, shown.clone())));
        while connections.try_join_next().is_some() {}
    }
}

async fn answer(request: Request, shown: watch::Receiver<Source>) -> Response {
    let (request, source) = (request.into_parts().0, shown.borrow().clone());
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    }
    if request.uri.path() == CHANGES {
        return changes(&request, shown);
    }
    let version = [(VERSION, source.tree.to_string())];
    match spawn_blocking(move || file(&request, &source)).await {
        Ok(Ok(response)) => (version, response).into_response(),
        _ => notice(StatusCode::SERVICE_UNAVAILABLE, "The site's files cannot be read", "Trying again."),
    }
}

fn file(request: &Parts, source: &Source) -> Result<Response> {
    let (objects, folder) = (&source.objects, source.pages_folder()?.map(str::parse::<SitePath>).transpose()?);
    let look_up = |name: &str| {
        let path = SitePath::child(folder.as_ref(), name).ok().filter(|_| !paths::is_private(name))?;
        let node = objects.find_file(source.tree, &path).ok()?.filter(|node| node.mode != Mode::Symlink)?;
        Some((path, node.id))
    };
    let asked = paths::decode(request.uri.path());
    let (is_found, (path, blob)) = match asked.as_ref().map_or(Found::Nothing, |asked| paths::find(asked, look_up)) {
        Found::File(file) => (true, file),
        Found::Folder => {
            return Ok(redirect(StatusCode::FOUND, &format!("{}/", request.uri.path()), request.uri.query()));
        }
        Found::Nothing => match (look_up(paths::NOT_FOUND_PAGE), look_up(paths::INDEX)) {
            (page, Some(index))
                if asked.is_some_and(|asked| paths::may_be_page(&asked, request.headers.get(header::ACCEPT)))
                    && is_single_page(source, index.1, page.is_some())? =>
            {
                (true, index)
            }
            (Some(page), _) => (false, page),
            _ => {
                return Ok(notice(
                    StatusCode::NOT_FOUND,
                    "No page here yet",
                    "It shows as soon as a chat has made it.",
                ));
            }
        },
    };

    let mut content = objects.read(blob)?;
    let kind = files::content_type(path.as_str(), &content);
    if kind.starts_with("text/html") {
        content = html::stamp(&content, path.as_str()).map_or(content, Bytes::from);
    }
    let mut headers = HeaderMap::from_iter([
        (header::CONTENT_TYPE, kind.parse()?),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-cache")),
    ]);
    let (status, part) = match is_found {
        true => files::select(&request.headers, format!("\"{blob}\"").parse()?, content.len() as u64, &mut headers),
        false => (StatusCode::NOT_FOUND, 0..content.len() as u64),
    };
    Ok((status, headers, Body::from(content.slice(part.start as usize..part.end as usize))).into_response())
}

fn is_single_page(Source { objects, tree, .. }: &Source, index: ObjectId, has_not_found_page: bool) -> Result<bool> {
    let pages = objects.files(*tree)?.iter().filter(|(path, _)| path.as_str().ends_with(".html")).count();
    Ok(HomePage::read(&objects.read(index)?).is_an_app(pages, has_not_found_page))
}

/// An event for each tree that is shown after the page's own, with the paths that differ if they are known and few.
fn changes(request: &Parts, mut shown: watch::Receiver<Source>) -> Response {
    let resumed = request.headers.get("last-event-id").and_then(|version| version.to_str().ok());
    let since = resumed.or_else(|| request.uri.query()?.strip_prefix("since="));
    let mut seen = since.and_then(|since| since.to_owned().try_into().ok()).unwrap_or(shown.borrow().tree);
    let events = async_stream::stream! {
        yield anyhow::Ok(": connected\n\n".to_owned());
        while let Ok(Source { objects, tree, .. }) = shown.wait_for(|source| source.tree != seen).await.map(|source| source.clone()) {
            let changes = objects.diff_first(seen, tree, NAMED_CHANGES + 1).ok().filter(|changes| changes.len() <= NAMED_CHANGES);
            let paths: Vec<_> = changes.into_iter().flatten().map(|change| change.path).collect();
            yield Ok(format!("id: {tree}\ndata: {}\n\n", serde_json::json!(paths)));
            seen = tree;
        }
    };
    let headers = [("content-type", "text/event-stream"), ("cache-control", "no-store"), ("x-accel-buffering", "no")];
    (headers, Body::from_stream(events)).into_response()
}
