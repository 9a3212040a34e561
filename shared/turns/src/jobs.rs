//! Waiting for a job, and stopping it.

use anyhow::{Context, Result};
use plait_db::{Db, SiteTx};
use plait_domain::{Actor, ChatKey, MergeReport, Outcome, SiteId, TurnId};
use plait_live::Hub;
use plait_protocol::{
    Event, Refusal, check_wait,
    jobs::{CancelJob, GetJob, Job},
};
use plait_sites::Feed;
use tokio::time::timeout;

use crate::{
    Queues, tasks,
    turn::{Turn, turn_columns},
};

pub async fn get_job(db: &Db, hub: &Hub, actor: Actor, input: GetJob) -> Result<Job> {
    let wait = check_wait(input.wait_seconds)?;
    let read = || read_job(db, actor.site, input.job_id, input.chat_id.as_ref());
    if !wait.is_zero() {
        let mut feed = Feed::listen(db, hub, actor.site).await;
        let (job, last_event) = read().await?;
        if job.status.has_ended() {
            return Ok(job);
        }
        feed.start_after(last_event);
        let ending = feed.find(|event| match event {
            Event::TurnEnded(job) if job.job_id == input.job_id => Some(job),
            _ => None,
        });
        if let Ok(Some(job)) = timeout(wait, ending).await {
            return Ok(job);
        }
    }
    Ok(read().await?.0)
}

pub async fn cancel_job(db: &Db, actor: Actor, input: CancelJob) -> Result<Job> {
    let (mut tx, mut queues) = Queues::lock(db, actor.site).await?;
    let is_named = |turn: &&mut Turn| input.chat_id.as_ref().is_none_or(|key| *key == turn.chat_key);
    let Some(turn) = queues.get(input.job_id).filter(is_named) else {
        drop(tx);
        return Ok(read_job(db, actor.site, input.job_id, input.chat_id.as_ref()).await?.0);
    };
    if turn.epoch == 0 {
        turn.end(Outcome::Stopped, MergeReport::NOTHING);
        tasks::note_end(&mut tx, turn, "");
    } else if turn.is_checking() {
        turn.stop_requested = true;
        turn.end_check();
    } else {
        // Whoever holds the turn, or claims it next, ends it and merges what it wrote.
        turn.stop_requested = true;
        tx.after_commit(move |live| live.announce_stop(input.job_id));
    }
    commit_for(tx, queues, input.job_id).await
}

/// The turns that a worker holds now, each with its claim's epoch.
pub async fn running_claims(db: &Db, site: SiteId) -> Result<Vec<(TurnId, i32)>> {
    let sql = "SELECT id, epoch FROM turns WHERE site_id = $1 AND slot IS NOT NULL AND state = 'running'";
    Ok(db.query(sql, &[&site]).await?.iter().map(|row| (row.get(0), row.get(1))).collect())
}

/// With the site's last event as of the same moment.
pub async fn read_job(db: &Db, site: SiteId, job: TurnId, chat: Option<&ChatKey>) -> Result<(Job, i64)> {
    let sql = concat!(
        "SELECT ",
        turn_columns!(),
        ", s.last_event FROM turns t JOIN chats c ON c.id = t.chat_id JOIN sites s ON s.id = t.site_id
         WHERE t.id = $1 AND c.key = coalesce($3, c.key) AND s.id = $2"
    );
    let row = db.query_opt(sql, &[&job, &site, &chat]).await?.ok_or(Refusal::NotFound("job"))?;
    Ok((Turn::from_row(&row).job(), row.get("last_event")))
}

/// Stores the queues, commits, and answers with one job as it then stands.
pub(crate) async fn commit_for(mut tx: SiteTx, queues: Queues, job: TurnId) -> Result<Job> {
    let turn = turn_among(queues.store(&mut tx).await, job)?;
    tx.commit().await.map(|_| turn.job())
}

pub(crate) fn turn_among(turns: Vec<Turn>, id: TurnId) -> Result<Turn> {
    turns.into_iter().find(|turn| turn.id == id).context("a turn left its queues")
}
