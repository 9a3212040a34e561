//! What a person does with the messages that wait: edit, remove, reorder, move, pause and run them.

use anyhow::{Result, bail, ensure};
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatKey, MemberId, StopReason, TurnId, WorkspaceId, limits};
use plait_protocol::{
    Event, Refusal, check_text,
    jobs::Job,
    queues::{
        EditQueuedMessage, MessageMoved, MoveQueuedMessage, QueueState, RemoveQueuedMessage, ReorderQueuedMessage,
        SteerQueuedMessage,
    },
};

use crate::{Queues, Turn, chats, jobs::commit_for, turn::ONE_TURN};

pub async fn edit_queued_message(db: &Db, actor: Actor, input: EditQueuedMessage) -> Result<Job> {
    let EditQueuedMessage { job_id, chat_id, text, .. } = input;
    check_text("text", &text, limits::MESSAGE_CHARS)?;
    let (mut tx, mut queues) = Queues::lock(db, actor.site).await?;
    let turn = find(&mut tx, &mut queues, job_id, chat_id).await?;
    // The message runs, and is charged, in its author's name.
    ensure!(turn.member == actor.member, Refusal::NotOwnMessage);
    tx.write("UPDATE turns SET text = $2 WHERE id = $1", params![job_id, text.clone()]);
    tx.emit(Event::MessageEdited { chat_id: turn.chat_key.clone(), job_id, text });
    commit_for(tx, queues, job_id).await
}

pub async fn remove_queued_message(db: &Db, actor: Actor, input: RemoveQueuedMessage) -> Result<Job> {
    let (mut tx, mut queues) = Queues::lock(db, actor.site).await?;
    find(&mut tx, &mut queues, input.job_id, input.chat_id).await?.remove(&mut tx, StopReason::Removed);
    commit_for(tx, queues, input.job_id).await
}

pub async fn reorder_queued_message(db: &Db, actor: Actor, input: ReorderQueuedMessage) -> Result<Job> {
    let (mut tx, mut queues) = Queues::lock(db, actor.site).await?;
    let chat = find(&mut tx, &mut queues, input.job_id, input.chat_id).await?.chat;
    queues.reorder(chat, input.job_id, input.before_job_id)?;
    commit_for(tx, queues, input.job_id).await
}

pub async fn move_queued_message(db: &Db, actor: Actor, input: MoveQueuedMessage) -> Result<MessageMoved> {
    let (mut tx, mut queues, to) = chats::lock_open(db, actor.site, &input.to_chat_id).await?;
    ensure!(!tx.site.terms.makes_read_only(&to.key), Refusal::ChatReadOnly);
    let turn = find(&mut tx, &mut queues, input.job_id, input.chat_id).await?;
    ensure!(!to.key.is_task() && turn.parent.is_none(), Refusal::NotApplicable("messages in chats, not in tasks"));
    // A pause, or a turn to follow, was about the chat that the message leaves.
    if turn.chat != to.id {
        (turn.wait.is_paused, turn.wait.paused_by, turn.follows) = (false, None, None);
    }
    (turn.chat, turn.position) = (to.id, tx.site.next_position());
    let from_chat_id = std::mem::replace(&mut turn.chat_key, to.key);
    queues.sort()?;
    commit_for(tx, queues, input.job_id).await?;
    Ok(MessageMoved { chat_id: input.to_chat_id, from_chat_id })
}

pub async fn steer_queued_message(db: &Db, actor: Actor, input: SteerQueuedMessage) -> Result<Job> {
    let (mut tx, mut queues) = Queues::lock(db, actor.site).await?;
    let Turn { chat, mode, follows, .. } = *find(&mut tx, &mut queues, input.job_id, input.chat_id.clone()).await?;
    let is_text_alone =
        tx.query_opt("SELECT FROM turns WHERE id = $1 AND context IS NULL", &[&input.job_id]).await?.is_some();
    let running =
        queues.steerable(chat, mode).filter(|running| is_text_alone && follows.is_none_or(|other| other == *running));
    let running = running.ok_or(Refusal::NotApplicable("text alone, while its chat runs a turn in the same mode"))?;
    let turn = find(&mut tx, &mut queues, input.job_id, input.chat_id).await?;
    (turn.follows, turn.wait) = (Some(running), Default::default());
    commit_for(tx, queues, input.job_id).await
}

pub async fn set_queue_paused(db: &Db, actor: Actor, chat_id: ChatKey, is_paused: bool) -> Result<QueueState> {
    let (mut tx, mut queues, chat) = chats::lock_open(db, actor.site, &chat_id).await?;
    queues.set_paused(chat.id, is_paused);
    let is_paused = queues.is_paused(chat.id);
    queues.store(&mut tx).await;
    tx.commit().await?;
    Ok(QueueState { chat_id, is_paused })
}

/// What a member left waiting on sites that they can no longer edit runs only if somebody else says so.
pub async fn pause_messages_of(db: &Db, workspace: WorkspaceId, member: MemberId) -> Result<()> {
    let sql = "SELECT DISTINCT site_id FROM turns t
               WHERE state <> 'ended' AND state = 'waiting' AND workspace_id = $1 AND member_id = $2
                   AND coalesce(greatest((SELECT role FROM members WHERE id = $2),
                       (SELECT role FROM site_roles WHERE member_id = $2 AND site_id = t.site_id)) < 'editor', true)";
    for row in db.query(sql, &[&workspace, &member]).await? {
        let (mut tx, mut queues) = Queues::lock(db, row.get(0)).await?;
        for turn in queues.iter_mut().filter(|turn| turn.is_waiting() && turn.member == member) {
            (turn.wait.is_paused, turn.wait.paused_by) = (true, None);
        }
        queues.store(&mut tx).await;
        tx.commit().await?;
    }
    Ok(())
}

async fn find<'a>(tx: &mut SiteTx, queues: &'a mut Queues, job: TurnId, chat: Option<ChatKey>) -> Result<&'a mut Turn> {
    let is_named = |turn: &Turn| chat.as_ref().is_none_or(|key| *key == turn.chat_key);
    if let Some(turn) = queues.get(job).filter(|turn| turn.is_waiting() && is_named(turn)) {
        return Ok(turn);
    }
    let site = tx.site.id;
    let exists = tx.query_opt(ONE_TURN, &[&site, &job]).await?.is_some_and(|row| is_named(&Turn::from_row(&row)));
    bail!(if exists { Refusal::NotQueued } else { Refusal::NotFound("job") })
}
