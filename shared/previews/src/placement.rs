//! Asks for a preview, and finds the node that has it.

use std::time::Duration;

use anyhow::{Result, ensure};
use plait_broker::Queue;
use plait_db::{Db, SiteTx};
use plait_domain::{Actor, SiteId, limits};
use plait_live::Hub;
use plait_protocol::{
    Done, Event, Refusal,
    previews::{GetPreview, Preview, PreviewState},
};
use plait_sites::{Feed, Platform};
use plait_turns::Queues;

use crate::passes::{self, Holder};

const RESEND_SECONDS: f64 = 2.0;
const NO_NODE: &str = "No server has room for another preview, or none runs the preview role.";

#[derive(Clone)]
pub struct Place {
    pub address: String,
    pub claim: String,
}

struct Standing {
    state: PreviewState,
    error: Option<String>,
    place: Option<Place>,
}

pub async fn get_preview(platform: &Platform, actor: Actor, GetPreview { page, .. }: GetPreview) -> Result<Preview> {
    let page = page.as_deref().unwrap_or("/");
    ensure!(
        page.starts_with('/') && page.len() <= limits::URL_CHARS,
        Refusal::InvalidInput("`page` should be a path such as /about.".to_owned())
    );
    let url = passes::entry_url(platform, actor.site, Holder::Member(actor.caller.token), page).await?;
    let Standing { state, error, .. } = want(&platform.db, actor.site).await?;
    Ok(Preview { url, state, error })
}

pub async fn restart_preview(db: &Db, site: SiteId) -> Result<Done> {
    let (mut tx, queues) = Queues::lock(db, site).await?;
    if ask_again(&mut tx, false).await? {
        queues.give_up_checks(&mut tx).await;
        return tx.commit().await.map(|_| Done {});
    }
    drop(tx);
    want(db, site).await.map(|_| Done {})
}

/// Starts the preview if need be, and waits until a node has taken it.
pub async fn locate(db: &Db, hub: &Hub, site: SiteId) -> Result<Place> {
    if let Some(place) = standing(db, site).await?.and_then(|standing| standing.place) {
        return Ok(place);
    }
    let mut feed = Feed::listen(db, hub, site).await;
    feed.start_after(db.site(site).await?.last_event);
    loop {
        if let Some(place) = want(db, site).await?.place {
            return Ok(place);
        }
        feed.find(|event| matches!(event, Event::PreviewUpdated { .. }).then_some(())).await;
    }
}

async fn standing(db: &Db, site: SiteId) -> Result<Option<Standing>> {
    let sql =
        "SELECT state, error, address, CASE WHEN retry_at > now() THEN claim END FROM previews WHERE site_id = $1";
    Ok(db.query_opt(sql, &[&site]).await?.map(|row| Standing {
        state: row.get(0),
        error: row.get(1),
        place: row.get::<_, Option<_>>(3).map(|claim| Place { address: row.get(2), claim }),
    }))
}

/// At the plan's limit, a preview that nobody has open gives way.
async fn want(db: &Db, site: SiteId) -> Result<Standing> {
    loop {
        if let Some(standing) = standing(db, site).await? {
            return Ok(standing);
        }
        let mut tx = db.begin().await?;
        let lock = "SELECT w.id, p.previews FROM workspaces w JOIN plans p ON p.name = w.plan
                    WHERE w.id = (SELECT workspace_id FROM sites WHERE id = $1) FOR NO KEY UPDATE OF w";
        let row = tx.query_opt(lock, &[&site]).await?.ok_or(Refusal::NotFound("site"))?;
        let (workspace, limit): (plait_domain::WorkspaceId, Option<i32>) = (row.get(0), row.get(1));
        let others = "SELECT site_id, used_at < now() - interval '20 seconds' FROM previews
                      WHERE workspace_id = $1 AND site_id <> $2 AND $3::integer IS NOT NULL ORDER BY used_at";
        let others = tx.query(others, &[&workspace, &site, &limit]).await?;
        if let Some(limit) = limit.filter(|limit| others.len() >= *limit as usize) {
            let unused = others.first().filter(|row| row.get(1)).ok_or(Refusal::PreviewLimit { limit })?.get(0);
            drop(tx);
            stop(db, unused, None, None).await?;
            continue;
        }
        let lock = concat!("SELECT ", plait_db::site_columns!(), " FROM sites s WHERE id = $1 FOR NO KEY UPDATE");
        let row = tx.query_one(lock, &[&site]).await?;
        let mut tx = db.adopt(tx, &row);
        let insert =
            "INSERT INTO previews (site_id, workspace_id, retry_at) VALUES ($1, $2, now() + make_interval(secs => $3))
                      ON CONFLICT DO NOTHING RETURNING site_id";
        if tx.query_opt(insert, &[&site, &workspace, &RESEND_SECONDS]).await?.is_some() {
            announce_start(&mut tx);
        }
        tx.commit().await?;
    }
}

/// Takes the preview from its node, and says whether there was one to take.
async fn ask_again(tx: &mut SiteTx, only_if_expired: bool) -> Result<bool> {
    let sql = "UPDATE previews SET claim = NULL, address = NULL, state = 'starting', error = NULL, used_at = now(),
                   retry_at = now() + make_interval(secs => $2)
               WHERE site_id = $1 AND (NOT $3 OR claim IS NOT NULL AND retry_at < now()) RETURNING site_id";
    let site = tx.site.id;
    let was_there = tx.query_opt(sql, &[&site, &RESEND_SECONDS, &only_if_expired]).await?.is_some();
    if was_there {
        announce_start(tx);
    }
    Ok(was_there)
}

fn announce_start(tx: &mut SiteTx) {
    let site = tx.site.id;
    tx.emit(Event::PreviewUpdated { state: PreviewState::Starting, error: None });
    tx.hand_out(Queue::Previews, None);
    tx.after_commit(move |live| live.post_route(site));
}

/// With a `claim`, only if the preview is still that claim's.
pub(crate) async fn stop(db: &Db, site: SiteId, claim: Option<&str>, error: Option<&str>) -> Result<()> {
    let sql = "DELETE FROM previews WHERE site_id = $1 AND ($2::text IS NULL OR claim = $2) RETURNING site_id";
    let (mut tx, queues, deleted) = Queues::lock_reading(db, site, (sql, &[&site, &claim])).await?;
    if !deleted.is_empty() {
        queues.give_up_checks(&mut tx).await;
        let state = error.map_or(PreviewState::Stopped, |_| PreviewState::Failed);
        tx.emit(Event::PreviewUpdated { state, error: error.map(str::to_owned) });
        tx.commit().await?;
    }
    Ok(())
}

/// Moves the previews of nodes that have died, and asks again for those that no node has taken. Never returns.
pub async fn sweep(platform: Platform) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        plait_db::report(mend(&platform).await);
    }
}

async fn mend(Platform { db, broker, .. }: &Platform) -> Result<()> {
    // No node could renew while Postgres was down.
    let due = "SELECT site_id, claim IS NOT NULL, used_at < now() - interval '1 minute' FROM previews
               WHERE retry_at < now() AND pg_postmaster_start_time() < now() - interval '6 seconds'";
    let mut unclaimed = Vec::new();
    for row in db.query(due, &[]).await? {
        match (row.get(0), row.get(1), row.get(2)) {
            (site, true, _) => {
                let (mut tx, queues) = Queues::lock(db, site).await?;
                if ask_again(&mut tx, true).await? {
                    queues.give_up_checks(&mut tx).await;
                    tx.commit().await?;
                }
            }
            (site, false, true) => stop(db, site, None, Some(NO_NODE)).await?,
            (site, false, false) => unclaimed.push(site),
        }
    }
    if broker.is_connected() { broker.resend(Queue::Previews, unclaimed).await } else { Ok(()) }
}
