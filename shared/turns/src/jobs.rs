//! What a person does with a message: send it, wait for it, stop it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plait_credits::quota;
use plait_db::{Db, Query, SiteTx, params};
use plait_domain::{Actor, ChatKey, MergeReport, Outcome, SiteId, TurnId, limits};
use plait_live::Hub;
use plait_protocol::{
    Event, Refusal, check_text,
    jobs::{CancelJob, GetJob, Job, SendMessage},
};
use plait_sites::Feed;
use plait_telemetry::spans;
use tokio::time::timeout;

use crate::{
    Queues,
    chats::{self, Chat, Rules, chat_columns},
    turn::{ONE_TURN, Turn, Wait, turn_columns},
};

pub async fn send_message(db: &Db, actor: Actor, input: SendMessage) -> Result<Job> {
    let SendMessage { chat_id, text, mode, idempotency_key, after_job_id, .. } = input;
    check_text("text", &text, limits::MESSAGE_CHARS)?;
    idempotency_key.iter().try_for_each(|key| check_text("idempotencyKey", key, limits::IDEMPOTENCY_KEY_CHARS))?;

    let chat_and_author: Query = (
        concat!(
            "SELECT ",
            chat_columns!(),
            ", u.name FROM chats c, users u WHERE site_id = $1 AND key = $2 AND u.id = $3"
        ),
        &[&actor.site, &chat_id, &actor.caller.user],
    );
    let (mut tx, mut queues, rows) = Queues::lock_reading(db, actor.site, chat_and_author).await?;
    if let Some(first) = sent_before(&mut tx, idempotency_key.as_deref()).await? {
        return Ok(first);
    }
    let row = rows.first().ok_or(Refusal::NotFound("chat"))?;
    let chat = Chat::from_row(row);
    chats::open_for_message(&mut tx, &chat)?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.send(&chat)?;
    quota::allow_growth(&mut tx, 0).await?;

    let mode = mode.unwrap_or(chat.mode);
    if mode != chat.mode {
        tx.write("UPDATE chats SET mode = $2 WHERE id = $1", params![chat.id, mode]);
    }
    let mut turn = Turn::waiting(chat.id, chat.key, actor.member, mode, spans::trace_parent());
    if let Some(earlier) = after_job_id {
        turn.wait = wait_for(&mut tx, &mut queues, earlier).await?;
    }
    let (job_id, room) = (turn.id, queues.check_room(actor.member));
    tx.emit(Event::MessageAccepted { chat_id, job_id, author_name: row.get("name"), text: text.clone() });
    queues.push(&mut tx.site, turn, text, idempotency_key)?;
    let turn = turn_among(queues.store(&mut tx).await, job_id)?;
    // A message that starts at once never waits, so full queues do not hold it back.
    if turn.is_waiting() {
        room?;
    }
    tx.commit().await.map(|_| turn.job())
}

async fn sent_before(tx: &mut SiteTx, idempotency_key: Option<&str>) -> Result<Option<Job>> {
    let (site, Some(key)) = (tx.site.id, idempotency_key) else { return Ok(None) };
    let sql = concat!(
        "SELECT ",
        turn_columns!(),
        " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.idempotency_key = $2"
    );
    Ok(tx.query_opt(sql, &[&site, &key]).await?.map(|row| Turn::from_row(&row).job()))
}

/// A job that has already ended has the same effect as one that ends later.
async fn wait_for(tx: &mut SiteTx, queues: &mut Queues, earlier: TurnId) -> Result<Wait> {
    if queues.get(earlier).is_some() {
        return Ok(Wait { after: Some(earlier), ..Wait::default() });
    }
    let site = tx.site.id;
    let ended = tx.query_opt(ONE_TURN, &[&site, &earlier]).await?.ok_or(Refusal::NotFound("job"))?;
    Ok(Wait { is_paused: !Turn::from_row(&ended).has_succeeded(), ..Wait::default() })
}

pub async fn get_job(db: &Db, hub: &Hub, actor: Actor, input: GetJob) -> Result<Job> {
    let wait = input.wait_seconds.unwrap_or(0);
    ensure!(
        wait <= limits::WAIT_SECONDS,
        Refusal::InvalidInput(format!("`waitSeconds` is over {}.", limits::WAIT_SECONDS))
    );
    let read = || read_job(db, actor.site, input.job_id, input.chat_id.as_ref());
    if wait > 0 {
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
        if let Ok(Some(job)) = timeout(Duration::from_secs(wait), ending).await {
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

fn turn_among(turns: Vec<Turn>, id: TurnId) -> Result<Turn> {
    turns.into_iter().find(|turn| turn.id == id).context("a turn left its queues")
}
