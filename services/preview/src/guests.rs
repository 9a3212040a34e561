//! Requests from the edges, and the record of them that tells when a preview is idle.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    http::{StatusCode, header},
    response::IntoResponse,
};
use parking_lot::Mutex;
use plait_previews::CLAIM_HEADER;
use plait_serving::{Request, Response, notice};
use plait_workshop::Door;
use tokio::{sync::watch, time::timeout};

use crate::Node;

/// After this, a page that tries again by itself is better than a silent wait.
const PATIENCE: Duration = Duration::from_secs(20);
const REMEMBERED_PAGES: usize = 3;

#[derive(Clone)]
pub(crate) enum Phase {
    Starting,
    Open(Arc<Door>),
    Failed(String),
}

pub(crate) struct Reception {
    pub phase: watch::Sender<Phase>,
    visits: Mutex<Visits>,
}

struct Visits {
    open: usize,
    last: Instant,
    /// Latest first.
    pages: VecDeque<String>,
}

/// Lasts as long as a request, its answer or its socket does.
struct Visit(Arc<Reception>);

impl Reception {
    pub fn new() -> Self {
        let visits = Visits { open: 0, last: Instant::now(), pages: VecDeque::new() };
        Self { phase: watch::Sender::new(Phase::Starting), visits: Mutex::new(visits) }
    }

    pub fn unused_for(&self) -> Duration {
        let visits = self.visits.lock();
        if visits.open > 0 { Duration::ZERO } else { visits.last.elapsed() }
    }

    pub fn recent_pages(&self) -> Vec<String> {
        self.visits.lock().pages.iter().cloned().collect()
    }

    fn admit(self: &Arc<Self>, request: &Request) -> Visit {
        let mut visits = self.visits.lock();
        visits.open += 1;
        let accept = request.headers().get(header::ACCEPT).map_or(&[][..], |accept| accept.as_bytes());
        if accept.starts_with(b"text/html") && request.uri().path().len() <= 500 {
            visits.pages.retain(|page| page != request.uri().path());
            visits.pages.push_front(request.uri().path().to_owned());
            visits.pages.truncate(REMEMBERED_PAGES);
        }
        Visit(self.clone())
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let mut visits = self.0.visits.lock();
        (visits.open, visits.last) = (visits.open - 1, Instant::now());
    }
}

pub(crate) async fn answer(node: Arc<Node>, mut request: Request) -> Response {
    let claim = request.headers_mut().remove(CLAIM_HEADER);
    let Some(reception) = claim.and_then(|claim| node.hosted.lock().get(claim.to_str().ok()?).cloned()) else {
        return StatusCode::MISDIRECTED_REQUEST.into_response();
    };
    let (visit, mut phase) = (reception.admit(&request), reception.phase.subscribe());
    let settled = timeout(PATIENCE, phase.wait_for(|phase| !matches!(phase, Phase::Starting))).await;
    let starting = || notice(StatusCode::SERVICE_UNAVAILABLE, "The preview is starting", "This page will show it.");
    match settled.ok().and_then(Result::ok).map_or(Phase::Starting, |phase| phase.clone()) {
        Phase::Starting => starting(),
        Phase::Failed(cause) => notice(StatusCode::SERVICE_UNAVAILABLE, "The preview cannot start", &cause),
        Phase::Open(door) => {
            let until_closed = async move { drop((phase.changed().await, visit)) };
            door.pass(request, until_closed).await.unwrap_or_else(|_| starting())
        }
    }
}
