//! A chat's messages with their replies, and those that still wait.

use anyhow::Result;
use plait_agent::Step;
use plait_db::{Db, Json, Row};
use plait_domain::Actor;
use plait_protocol::{
    Message, Refusal,
    chats::{ListMessages, MessageList},
    queues::{ListQueue, Queue},
};

use crate::{
    chats,
    turn::{Turn, turn_columns},
};

const PAGE: usize = 100;

macro_rules! messages {
    ($condition:literal) => {
        concat!(
            "SELECT ",
            turn_columns!(),
            ", t.text, t.created_at, u.name, ARRAY(SELECT body FROM steps WHERE turn_id = t.id ORDER BY number) AS steps
             FROM turns t JOIN chats c ON c.id = t.chat_id
             JOIN members m ON m.id = t.member_id JOIN users u ON u.id = m.user_id WHERE ",
            $condition
        )
    };
}

fn message_in(row: &Row) -> Result<Message> {
    let steps: Vec<Json<Step>> = row.try_get("steps")?;
    Ok(Message {
        job: Turn::from_row(row).job(),
        author_name: row.get("name"),
        sent_at: row.get("created_at"),
        text: row.get("text"),
        blocks: steps.iter().flat_map(|step| step.0.blocks()).collect(),
    })
}

pub async fn list_messages(db: &Db, actor: Actor, input: ListMessages) -> Result<MessageList> {
    let chat = chats::open_chat_id(db, actor.site, &input.chat_id).await?;
    let before = match input.before {
        None => i64::MAX,
        Some(job) => {
            let row = db.query_opt("SELECT position FROM turns WHERE id = $1 AND chat_id = $2", &[&job, &chat]).await?;
            row.ok_or(Refusal::NotFound("job"))?.get(0)
        }
    };
    let sql = messages!("t.chat_id = $1 AND t.position < $2 AND t.text IS NOT NULL ORDER BY t.position DESC LIMIT $3");
    let rows = db.query(sql, &[&chat, &before, &(PAGE as i64 + 1)]).await?;
    let messages = rows.iter().take(PAGE).rev().map(message_in).collect::<Result<_>>()?;
    Ok(MessageList { chat_id: input.chat_id, messages, has_earlier: rows.len() > PAGE })
}

pub async fn list_queue(db: &Db, actor: Actor, ListQueue { chat_id, .. }: ListQueue) -> Result<Queue> {
    chats::open_chat_id(db, actor.site, &chat_id).await?;
    let sql = messages!("t.site_id = $1 AND t.state <> 'ended' AND t.state = 'waiting' ORDER BY t.position");
    let rows = db.query(sql, &[&actor.site]).await?;
    let waiting: Vec<_> = rows.iter().map(Turn::from_row).collect();
    let own = || rows.iter().zip(&waiting).filter(|(_, turn)| turn.chat_key == chat_id);
    Ok(Queue {
        messages: own().map(|(row, _)| message_in(row)).collect::<Result<_>>()?,
        is_paused: own().any(|(_, turn)| turn.wait.is_paused),
        waiting_on_site: waiting.len(),
        waiting_from_caller: waiting.iter().filter(|turn| turn.member == actor.member).count(),
        chat_id,
    })
}
