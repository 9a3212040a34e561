//! Reads a site's publishes.

use std::time::Duration;

use anyhow::Result;
use plait_db::{Row, Site};
use plait_domain::{Actor, PublishId, SiteId, text};
use plait_live::Hub;
use plait_protocol::{
    Event, Refusal, check_wait,
    publishing::{GetPublish, ListPublishes, Publish, PublishDetails, PublishList, PublishStatus},
};
use plait_sites::{Feed, Platform};
use tokio::time::timeout;

const PAGE: usize = 50;
const TOLD_LOG_BYTES: usize = 3000;

/// Selects what [`publish_in`] reads, and `$more`, from the publishes `p` of the site `s` that is the first parameter.
macro_rules! publishes {
    ($more:literal, $condition:literal) => {
        concat!(
            "SELECT p.id, p.number, p.status, p.commit, s.slug, p.error, p.was_stopped, p.started_by, p.turn_id, p.created_at,
                 p.ended_at, s.releases[1] IS NOT DISTINCT FROM p.id, p.blob_key IS NOT NULL, p.files, p.bytes",
            $more,
            " FROM publishes p JOIN sites s ON s.id = p.site_id WHERE p.site_id = $1 AND ",
            $condition
        )
    };
}

pub(crate) const ONE_PUBLISH: &str = publishes!("", "p.id = $2");
const LIVE_PUBLISH: &str = publishes!("", "p.id = s.releases[1]");

pub(crate) fn publish_in(platform: &Platform, row: &Row) -> Publish {
    let status = row.get(2);
    Publish {
        publish_id: row.get(0),
        number: row.get(1),
        status,
        commit: row.get(3),
        url: (status == PublishStatus::Published).then(|| platform.addresses.published(row.get(4))),
        error: row.get(5),
        was_stopped: row.get(6),
        started_by: row.get(7),
        job_id: row.get(8),
        started_at: row.get(9),
        ended_at: row.get(10),
        is_live: row.get(11),
        is_kept: row.get(12),
        files: row.get(13),
        bytes: row.get(14),
    }
}

pub async fn get_publish(platform: &Platform, hub: &Hub, actor: Actor, input: GetPublish) -> Result<PublishDetails> {
    let wait = check_wait(input.wait_seconds)?;
    if wait > Duration::ZERO {
        let mut feed = Feed::listen(&platform.db, hub, actor.site).await;
        let (details, last_event) = read(platform, actor.site, input.publish_id).await?;
        if details.publish.status != PublishStatus::Running {
            return Ok(details);
        }
        feed.start_after(last_event);
        // Only one publish runs at a time, so the next to end is this one.
        let ending =
            feed.find(|event| matches!(event, Event::SitePublished(_) | Event::SitePublishFailed(_)).then_some(()));
        let _ = timeout(wait, ending).await;
    }
    Ok(read(platform, actor.site, input.publish_id).await?.0)
}

/// With the site's last event as of the same moment.
async fn read(platform: &Platform, site: SiteId, publish: PublishId) -> Result<(PublishDetails, i64)> {
    let row = platform.db.query_opt(publishes!(", p.log, s.last_event", "p.id = $2"), &[&site, &publish]).await?;
    let row = row.ok_or(Refusal::NotFound("publish"))?;
    Ok((PublishDetails { publish: publish_in(platform, &row), log: row.get("log") }, row.get("last_event")))
}

pub async fn list_publishes(
    platform: &Platform,
    ListPublishes { site_id, before }: ListPublishes,
) -> Result<PublishList> {
    let page = publishes!("", "p.number < $2 ORDER BY p.number DESC LIMIT $3");
    let reads: [plait_db::Query; 2] =
        [(page, &[&site_id, &before.unwrap_or(i64::MAX), &(PAGE as i64 + 1)]), (LIVE_PUBLISH, &[&site_id])];
    let (_, [rows, live]) = platform.db.site_reading(site_id, reads).await?;
    Ok(PublishList {
        url: platform.addresses.published(&plait_sites::slug_of(&platform.db, site_id).await?),
        live: live.first().map(|row| publish_in(platform, row)),
        has_more: rows.len() > PAGE,
        publishes: rows.iter().take(PAGE).map(|row| publish_in(platform, row)).collect(),
    })
}

/// Where the site stands, and the end of its last build's log if that failed. `None` before its first publish.
pub async fn summary_for_agent(platform: &Platform, site: &Site) -> Result<Option<(String, Option<String>)>> {
    if site.online.last_publish == 0 {
        return Ok(None);
    }
    let sql = publishes!(", right(p.log, 3000) AS log", "p.number = $2");
    let Some(row) = platform.db.query_opt(sql, &[&site.id, &site.online.last_publish]).await? else { return Ok(None) };
    let live = platform.db.query_opt(LIVE_PUBLISH, &[&site.id]).await?.map(|row| publish_in(platform, &row));
    let state = match live {
        Some(Publish { commit, url: Some(url), .. }) if commit == site.head_commit => {
            format!("The site is online at {url}.")
        }
        Some(Publish { url: Some(url), .. }) => format!("An earlier version of the site is online at {url}."),
        _ => "The site is not online.".to_owned(),
    };
    Ok(Some(match publish_in(platform, &row) {
        Publish { status: PublishStatus::Running, .. } => (state + " A publish is running.", None),
        Publish { error: Some(error), was_stopped: false, .. } => (
            state + " Its last publish failed.",
            Some(format!("{}\n{error}", text::tail(row.get("log"), TOLD_LOG_BYTES))),
        ),
        _ => (state, None),
    }))
}
