//! What a person does with a message: send it, wait for it, stop it, move it.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use plait_db::{Db, params};
use plait_domain::{Actor, ChatKey, MergeReport, Outcome, SiteId, TurnId, TurnState, limits};
use plait_live::Hub;
use plait_protocol::{
    Event, Refusal, check_text,
    jobs::{CancelJob, GetJob, Job, MessageMoved, MoveQueuedMessage, SendMessage},
};
use plait_sites::Feed;
use plait_telemetry::spans;
use tokio::time::timeout;

use crate::{
    Queues, chats,
    turn::{ONE_TURN, Turn, turn_columns},
};

pub async fn send_message(db: &Db, actor: Actor, input: SendMessage) -> Result<Job> {
    let SendMessage { chat_id, text, mode, idempotency_key, .. } = input;
    check_text("text", &text, limits::MESSAGE_CHARS)?;
    idempotency_key.iter().try_for_each(|key| check_text("idempotencyKey", key, limits::IDEMPOTENCY_KEY_CHARS))?;

    let (mut tx, mut queues, chat) = chats::lock(db, actor.site, &chat_id).await?;
    if let Some(key) = &idempotency_key {
        let sql = concat!(
            "SELECT ",
            turn_columns!(),
            " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.idempotency_key = $2"
        );
        if let Some(first) = tx.query_opt(sql, &[&actor.site, key]).await? {
            return Ok(Turn::from_row(&first).job());
        }
    }
    chats::open_for_message(&mut tx, &chat).await?;
    let mode = mode.unwrap_or(chat.mode);
    if mode != chat.mode {
        tx.write("UPDATE chats SET mode = $2 WHERE id = $1", params![chat.id, mode]);
    }
    let turn = Turn::waiting(chat.id, chat_id.clone(), actor.member, mode, spans::trace_parent());
    let id = turn.id;
    // A message that starts at once never waits, so full queues do not hold it back.
    if queues.is_running(chat.id) || queues.holders().count() >= limits::RUNNING_CHATS_PER_SITE || queues.is_stalled() {
        ensure!(queues.waiting().count() < limits::WAITING_PER_SITE, Refusal::SiteQueueFull);
        let own = queues.waiting().filter(|turn| turn.member == actor.member).count();
        ensure!(own < limits::WAITING_PER_MEMBER, Refusal::MemberQueueFull);
    }
    tx.emit(Event::MessageAccepted { chat_id, job_id: id, text: text.clone() });
    queues.push(turn, text, idempotency_key);
    let job = job_among(queues.store(&mut tx).await, id)?;
    tx.commit().await?;
    Ok(job)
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
    let job = job_among(queues.store(&mut tx).await, input.job_id)?;
    tx.commit().await?;
    Ok(job)
}

pub async fn move_queued_message(db: &Db, actor: Actor, input: MoveQueuedMessage) -> Result<MessageMoved> {
    let (mut tx, mut queues, to) = chats::lock_open(db, actor.site, &input.to_chat_id).await?;
    let Some(turn) = queues.get(input.job_id).filter(|turn| turn.state == TurnState::Waiting) else {
        let exists = tx.query_opt(ONE_TURN, &[&actor.site, &input.job_id]).await?.is_some();
        bail!(if exists { Refusal::NotQueued } else { Refusal::NotFound("job") });
    };
    let from_chat_id = std::mem::replace(&mut turn.chat_key, input.to_chat_id.clone());
    turn.chat = to.id;
    queues.move_to_end(input.job_id);
    tx.write("UPDATE turns SET chat_id = $2, position = DEFAULT WHERE id = $1", params![input.job_id, to.id]);
    queues.store(&mut tx).await;
    tx.commit().await?;
    Ok(MessageMoved { chat_id: input.to_chat_id, from_chat_id })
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

fn job_among(jobs: Vec<Job>, id: TurnId) -> Result<Job> {
    jobs.into_iter().find(|job| job.job_id == id).context("a stored turn has no job")
}
