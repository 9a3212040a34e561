//! A chat's messages with their replies.

use anyhow::Result;
use plait_agent::Step;
use plait_db::{Db, Json};
use plait_domain::Actor;
use plait_protocol::{
    Message, Refusal,
    chats::{ListMessages, MessageList},
};

use crate::{
    chats,
    turn::{Turn, turn_columns},
};

const PAGE: usize = 100;

pub async fn list_messages(db: &Db, actor: Actor, input: ListMessages) -> Result<MessageList> {
    let chat = chats::open_chat_id(db, actor.site, &input.chat_id).await?;
    let before = match input.before {
        None => i64::MAX,
        Some(job) => {
            let row = db.query_opt("SELECT position FROM turns WHERE id = $1 AND chat_id = $2", &[&job, &chat]).await?;
            row.ok_or(Refusal::NotFound("job"))?.get(0)
        }
    };
    let sql = concat!(
        "SELECT ",
        turn_columns!(),
        ", t.text, ARRAY(SELECT body FROM steps WHERE turn_id = t.id ORDER BY number) AS steps
         FROM turns t JOIN chats c ON c.id = t.chat_id
         WHERE t.chat_id = $1 AND t.position < $2 AND t.text IS NOT NULL
         ORDER BY t.position DESC LIMIT $3"
    );
    let rows = db.query(sql, &[&chat, &before, &(PAGE as i64 + 1)]).await?;
    let mut messages = Vec::new();
    for row in rows.iter().take(PAGE).rev() {
        let steps: Vec<Json<Step>> = row.try_get("steps")?;
        let blocks = steps.iter().flat_map(|step| step.0.blocks()).collect();
        messages.push(Message { job: Turn::from_row(row).job(), text: row.get("text"), blocks });
    }
    Ok(MessageList { chat_id: input.chat_id, messages, has_earlier: rows.len() > PAGE })
}
