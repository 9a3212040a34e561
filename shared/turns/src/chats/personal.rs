//! What is one member's own in a chat: their draft, how far they have read, and that they are there.

use anyhow::Result;
use plait_db::Db;
use plait_domain::{Actor, ChatKey, limits};
use plait_protocol::{
    Refusal,
    chats::{ChatRef, Draft, GetDraft, MarkChatRead, Present, SaveDraft},
    check_text,
};

use super::open_chat_id;

pub async fn save_draft(db: &Db, actor: Actor, SaveDraft { chat_id, text, .. }: SaveDraft) -> Result<ChatRef> {
    let text =
        if text.trim().is_empty() { "" } else { check_text("text", &text, limits::DRAFT_CHARS).map(|()| &text)? };
    // The lock makes a draft that races with the chat's closing go with the chat.
    let sql = "INSERT INTO chat_members (chat_id, member_id, draft)
               SELECT id, $3, $4 FROM chats WHERE site_id = $1 AND key = $2 AND is_open FOR SHARE
               ON CONFLICT (chat_id, member_id) DO UPDATE SET draft = excluded.draft RETURNING chat_id";
    db.query_opt(sql, &[&actor.site, &chat_id, &actor.member, &text]).await?.ok_or(Refusal::NotFound("chat"))?;
    Ok(ChatRef { chat_id })
}

pub async fn get_draft(db: &Db, actor: Actor, GetDraft { chat_id, .. }: GetDraft) -> Result<Draft> {
    let chat = open_chat_id(db, actor.site, &chat_id).await?;
    let sql = "SELECT draft FROM chat_members WHERE chat_id = $1 AND member_id = $2";
    let text = db.query_opt(sql, &[&chat, &actor.member]).await?.map(|row| row.get(0)).unwrap_or_default();
    Ok(Draft { chat_id, text })
}

pub async fn mark_chat_read(
    db: &Db,
    actor: Actor,
    MarkChatRead { chat_id, job_id, .. }: MarkChatRead,
) -> Result<ChatRef> {
    let chat = open_chat_id(db, actor.site, &chat_id).await?;
    let sql = "INSERT INTO chat_members AS own (chat_id, member_id, read_position)
               SELECT $1, $2, position FROM turns
               WHERE chat_id = $1 AND text IS NOT NULL AND state = 'ended' AND epoch > 0
                   AND ($3::uuid IS NULL OR position <= (SELECT position FROM turns WHERE id = $3 AND chat_id = $1))
               ORDER BY position DESC LIMIT 1
               ON CONFLICT (chat_id, member_id) DO UPDATE SET read_position = greatest(own.read_position, excluded.read_position)";
    db.query(sql, &[&chat, &actor.member, &job_id]).await?;
    Ok(ChatRef { chat_id })
}

/// `None` unless the chat is open: a client may well reconnect just after somebody closed it.
pub async fn presence_of(db: &Db, actor: Actor, chat_id: ChatKey) -> Result<Option<Present>> {
    let sql = "SELECT u.name FROM chats c, users u WHERE c.site_id = $1 AND c.key = $2 AND c.is_open AND u.id = $3";
    let row = db.query_opt(sql, &[&actor.site, &chat_id, &actor.caller.user]).await?;
    Ok(row.map(|row| Present { chat_id, member_id: actor.member, name: row.get(0) }))
}
