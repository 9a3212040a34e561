//! One preview, from its claim until it is idle or another node's.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use plait_broker::Delivery;
use plait_db::report;
use plait_previews::{Claim, View};
use plait_protocol::{Event, previews::PreviewState};
use plait_sites::Feed;
use plait_workshop::{Broken, Door, Source};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};

use crate::{
    Node, checks,
    guests::{Phase, Reception},
};

const RENEWAL_PERIOD: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// A dev server that ends this often without running for a minute is left alone until the site changes.
const CRASHES: u32 = 3;
const STEADY: Duration = Duration::from_secs(60);
/// The cause may be a registry that is away, so even an unchanged site gets another try.
const FAILURE_PAUSE: Duration = Duration::from_secs(150);

struct Hosting<'a> {
    node: &'a Node,
    claim: &'a Claim,
    reception: &'a Reception,
    /// What the server has taken in.
    shown: watch::Sender<View>,
}

pub(crate) async fn claim_and_host(node: Arc<Node>, message: Delivery) {
    // If this node dies, the sweep sends another.
    message.ack().await;
    let Some(claim) = report(Claim::prepare(message.site)) else { return };
    let reception = Arc::new(Reception::new());
    node.hosted.lock().insert(claim.secret.clone(), reception.clone());
    if let Err(error) = host(&node, &claim, &reception).await {
        tracing::warn!("leaving the preview of site {} to the next node: {error:#}", claim.site);
        node.platform.cache.forget(claim.site);
    }
    node.hosted.lock().remove(&claim.secret);
    reception.phase.send_replace(Phase::Starting);
}

async fn host(node: &Node, claim: &Claim, reception: &Reception) -> Result<()> {
    let db = &node.platform.db;
    if !claim.take(db, &node.settings.address).await? {
        return Ok(());
    }
    let keeping = async {
        while reception.unused_for() < node.settings.idle_time {
            sleep(RENEWAL_PERIOD).await;
            if report(claim.renew(db, reception.unused_for()).await) == Some(false) {
                return Ok(());
            }
        }
        claim.release(db).await
    };
    let working = async {
        let mut feed = Feed::listen(db, &node.hub, claim.site).await;
        let Some(view) = claim.view(&node.platform).await? else { return Ok(()) };
        feed.start_after(view.last_event);
        let (wanted, views) = watch::channel(view.clone());
        let hosting = Hosting { node, claim, reception, shown: watch::Sender::new(view) };
        tokio::select! {
            () = hosting.follow(feed, wanted) => Ok(()),
            served = hosting.keep_serving(views) => served,
            () = checks::run(node, claim.site, reception, hosting.shown.subscribe()) => Ok(()),
        }
    };
    tokio::select! {
        kept = keeping => kept,
        worked = working => worked,
    }
}

impl Hosting<'_> {
    /// Returns once the claim is lost.
    async fn follow(&self, mut feed: Feed, wanted: watch::Sender<View>) {
        use Event::*;
        loop {
            let matters = |event| {
                matches!(
                    event,
                    TurnStep { .. }
                        | TurnUpdated(_)
                        | TurnEnded(_)
                        | ChangesMerged { .. }
                        | LiveChanged { .. }
                        | PreviewUpdated { .. }
                )
            };
            feed.find(|event| matters(event).then_some(())).await;
            let view = loop {
                match report(self.claim.view(&self.node.platform).await) {
                    Some(Some(view)) => break view,
                    Some(None) => return,
                    None => sleep(RETRY_PAUSE).await,
                }
                self.node.platform.cache.forget(self.claim.site);
            };
            feed.skip_to(view.last_event);
            wanted.send_replace(view);
        }
    }

    async fn keep_serving(&self, mut views: watch::Receiver<View>) -> Result<()> {
        let mut crashes = 0;
        loop {
            let (view, started) = (views.borrow_and_update().clone(), Instant::now());
            let Broken(cause) = match self.serve(&view, &mut views).await {
                Ok(None) => continue,
                Ok(Some(ending)) => {
                    crashes = if started.elapsed() > STEADY { 1 } else { crashes + 1 };
                    if crashes < CRASHES {
                        continue;
                    }
                    ending
                }
                Err(error) => error.downcast()?,
            };
            self.enter(Phase::Failed(cause.clone()), PreviewState::Failed, Some(cause)).await;
            let changed = views.wait_for(|next| {
                self.shown.send_replace(next.clone());
                next.tree != view.tree
            });
            let _ = timeout(FAILURE_PAUSE, changed).await;
            crashes = 0;
        }
    }

    /// Runs one server until it ends, or until the site has changed so that it needs another.
    async fn serve(&self, first: &View, views: &mut watch::Receiver<View>) -> Result<Option<Broken>> {
        let (workshop, source) = (&self.node.workshop, source_of(first));
        self.reception.phase.send_replace(Phase::Starting);
        let mut installing = std::pin::pin!(workshop.install_for(&source));
        // Packages that are there already are not worth a word.
        let _packages = match timeout(Duration::from_millis(200), &mut installing).await {
            Ok(installed) => installed?,
            Err(_) => tokio::join!(installing, self.enter(Phase::Starting, PreviewState::Installing, None)).0?,
        };
        self.enter(Phase::Starting, PreviewState::Starting, None).await;
        let mut server = workshop.serve(&source).await?;
        self.enter(Phase::Open(server.door.clone().into()), PreviewState::Ready, None).await;

        let (mut hanging, mut tree) = (std::pin::pin!(self.until_hung(server.door.clone())), first.tree);
        views.mark_changed();
        loop {
            tokio::select! {
                ending = server.ended() => return ending.map(Some),
                () = &mut hanging => return Ok(Some(Broken("The dev server stopped answering.".to_owned()))),
                changed = views.changed() => changed?,
            }
            let view = views.borrow_and_update().clone();
            // Also where the dev server has changed its folder so that the files cannot be written.
            if std::mem::replace(&mut tree, view.tree) != view.tree
                && !server.show(&source_of(&view)).await.unwrap_or(false)
            {
                return Ok(None);
            }
            self.shown.send_replace(view);
        }
    }

    async fn until_hung(&self, door: Door) {
        let patience = self.node.settings.hang_time;
        loop {
            sleep(patience / 6).await;
            let answering = async {
                while !door.answers().await {
                    sleep(patience / 30).await;
                }
            };
            if timeout(patience, answering).await.is_err() {
                return;
            }
        }
    }

    /// A turn that lands once a page has been served must find the preview marked as running, so the record comes first.
    async fn enter(&self, phase: Phase, state: PreviewState, error: Option<String>) {
        while report(self.claim.report(&self.node.platform.db, state, error.clone()).await).is_none() {
            sleep(RETRY_PAUSE).await;
        }
        self.reception.phase.send_replace(phase);
    }
}

pub(crate) fn source_of(View { workspace, objects, tree, .. }: &View) -> Source {
    Source { workspace: *workspace, objects: objects.clone(), tree: *tree }
}
