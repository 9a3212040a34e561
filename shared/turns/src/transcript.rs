//! A chat's messages with their replies, and those that still wait.

use anyhow::{Result, ensure};
use plait_agent::Step;
use plait_db::{Db, Json, Row};
use plait_domain::{Actor, TurnState};
use plait_protocol::{
    Message, PlacedMarker, Refusal,
    chats::{ListMessages, MessageList},
    queues::{ListQueue, Queue},
};

use crate::{
    chats, markers,
    turn::{Turn, turn_columns},
};

const PAGE: usize = 100;
const MARKERS_PER_PAGE: i64 = 1000;

macro_rules! messages {
    ($condition:literal) => {
        concat!(
            "SELECT ",
            turn_columns!(),
            ", t.text, t.context, t.created_at, u.name, ARRAY(SELECT body FROM steps WHERE turn_id = t.id ORDER BY number) AS steps,
                 CASE WHEN t.publish = 'started' THEN (SELECT status FROM publishes WHERE id = t.id) END AS published
             FROM turns t JOIN chats c ON c.id = t.chat_id
             JOIN members m ON m.id = t.member_id JOIN users u ON u.id = m.user_id WHERE ",
            $condition
        )
    };
}

fn message_in(row: &Row) -> Result<Message> {
    let steps: Vec<Json<Step>> = row.try_get("steps")?;
    let turn = Turn::from_row(row);
    Ok(Message {
        job: turn.job(),
        author_name: row.get("name"),
        sent_at: row.get("created_at"),
        text: row.get("text"),
        context: row.try_get::<_, Option<Json<_>>>("context")?.map(|json| json.0).unwrap_or_default(),
        blocks: steps
            .iter()
            .flat_map(|step| step.0.blocks())
            .chain(turn.closing_blocks(row.get("published")))
            .collect(),
        next_step: turn.step_count + i32::from(turn.state == TurnState::Ended),
    })
}

pub async fn list_messages(db: &Db, actor: Actor, input: ListMessages) -> Result<MessageList> {
    let page = input.limit.map_or(PAGE, usize::from);
    ensure!((1..=PAGE).contains(&page), Refusal::InvalidInput(format!("`limit` should be 1 to {PAGE}.")));
    let chat = chats::open_chat_id(db, actor.site, &input.chat_id).await?;
    let before = match input.before {
        None => i64::MAX,
        Some(job) => {
            let row = db.query_opt("SELECT position FROM turns WHERE id = $1 AND chat_id = $2", &[&job, &chat]).await?;
            row.ok_or(Refusal::NotFound("job"))?.get(0)
        }
    };
    let sql = messages!("t.chat_id = $1 AND t.position < $2 AND t.text IS NOT NULL ORDER BY t.position DESC LIMIT $3");
    let mut rows = db.query(sql, &[&chat, &before, &(page as i64 + 1)]).await?;
    let has_earlier = rows.len() > page;
    rows.truncate(page);

    let position = |row: &Row| row.get::<_, i64>("position");
    let from = rows.last().filter(|_| has_earlier).map_or(0, position);
    let place = |markers::Stored { number, position: after, at, marker }| {
        let after_job_id = rows.iter().find(|row| position(row) <= after).map(|row| row.get("id"));
        PlacedMarker { marker_id: number, after_job_id, at, marker }
    };
    let markers = markers::read(db, chat, from..before, MARKERS_PER_PAGE).await?.into_iter().map(place).collect();
    let messages = rows.iter().rev().map(message_in).collect::<Result<_>>()?;
    Ok(MessageList { chat_id: input.chat_id, messages, markers, has_earlier })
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
