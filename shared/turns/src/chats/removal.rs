//! Clearing and closing a chat.

use anyhow::{Result, ensure};
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, MergeReport, Outcome};
use plait_protocol::{
    Event, Refusal,
    chats::{ArchiveChat, ChatRef, ClearSiteChat},
};

use super::{find_open, reset_copy};
use crate::Queues;

pub async fn clear_site_chat(db: &Db, actor: Actor, input: ClearSiteChat) -> Result<ChatRef> {
    let mut tx = db.lock_site(actor.site).await?;
    let chat = find_open(&mut tx, &input.chat_id).await?;
    erase_messages(&mut tx, chat.id).await?;
    tx.emit(Event::ChatCleared { chat_id: chat.key });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

pub async fn archive_chat(db: &Db, actor: Actor, input: ArchiveChat) -> Result<ChatRef> {
    let mut tx = db.lock_site(actor.site).await?;
    let chat = find_open(&mut tx, &input.chat_id).await?;
    erase_messages(&mut tx, chat.id).await?;
    reset_copy(&mut tx, chat.id);
    tx.write("UPDATE chats SET is_open = false, title = NULL WHERE id = $1", params![chat.id]);
    tx.emit(Event::ChatClosed { chat_id: chat.key });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

/// Waiting messages end as stopped. The turns' rows stay, without their words, as the record of usage.
async fn erase_messages(tx: &mut SiteTx, chat: ChatId) -> Result<()> {
    let mut queues = Queues::load(tx).await?;
    ensure!(!queues.is_running(chat), Refusal::ChatRunning);
    for turn in queues.iter_mut().filter(|turn| turn.chat == chat) {
        turn.end(Outcome::Stopped, MergeReport::NOTHING);
    }
    queues.store(tx).await;

    let sql = "UPDATE turns SET text = NULL WHERE chat_id = $1 AND text IS NOT NULL RETURNING id";
    let turns: Vec<_> = tx.query(sql, &[&chat]).await?.iter().map(|row| row.get(0)).collect();
    tx.write("DELETE FROM steps WHERE turn_id = ANY($1)", params![turns.clone()]);
    tx.write("UPDATE chats SET told_commit = NULL WHERE id = $1", params![chat]);
    tx.forget_transcripts(turns);
    Ok(())
}
