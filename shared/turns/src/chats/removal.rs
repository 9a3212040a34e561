//! Clearing and closing a chat.

use anyhow::Result;
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, MergeReport, Outcome};
use plait_protocol::{
    Event,
    chats::{ArchiveChat, ChatRef, ClearSiteChat},
};

use super::{lock_idle, reset_copy};
use crate::Queues;

pub async fn clear_site_chat(db: &Db, actor: Actor, input: ClearSiteChat) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_idle(db, actor.site, &input.chat_id).await?;
    erase_messages(&mut tx, queues, chat.id).await?;
    tx.emit(Event::ChatCleared { chat_id: chat.key });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

pub async fn archive_chat(db: &Db, actor: Actor, input: ArchiveChat) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_idle(db, actor.site, &input.chat_id).await?;
    erase_messages(&mut tx, queues, chat.id).await?;
    reset_copy(&mut tx, chat.id);
    tx.write("UPDATE chats SET is_open = false, title = NULL, mode = DEFAULT WHERE id = $1", params![chat.id]);
    tx.write("DELETE FROM lost_versions WHERE site_id = $1 AND chat_id = $2", params![actor.site, chat.id]);
    tx.emit(Event::ChatClosed { chat_id: chat.key });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

/// Waiting messages end as stopped. The turns' rows stay, without their words, as the record of usage.
async fn erase_messages(tx: &mut SiteTx, mut queues: Queues, chat: ChatId) -> Result<()> {
    for turn in queues.iter_mut().filter(|turn| turn.chat == chat) {
        turn.end(Outcome::Stopped, MergeReport::NOTHING);
    }
    queues.store(tx).await;

    let sql = "UPDATE turns SET text = NULL WHERE chat_id = $1 AND text IS NOT NULL RETURNING id, first_event";
    let erased = tx.query(sql, &[&chat]).await?;
    let turns: Vec<_> = erased.iter().map(|row| row.get(0)).collect();
    tx.write("DELETE FROM steps WHERE turn_id = ANY($1)", params![turns.clone()]);
    tx.write("UPDATE chats SET told_commit = NULL WHERE id = $1", params![chat]);
    tx.forget_transcripts(turns, erased.iter().map(|row| row.get(1)).min().unwrap_or(i64::MAX));
    Ok(())
}
