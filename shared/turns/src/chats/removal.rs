//! Clearing and closing a chat.

use anyhow::Result;
use plait_accounts::audit;
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MergeReport, Outcome, StopReason};
use plait_protocol::{
    Event,
    chats::{ArchiveChat, ChatRef, ClearSiteChat},
};
use serde_json::json;

use super::{Rules, UNTITLED, lock_open, reset_copy};
use crate::Queues;

pub async fn clear_site_chat(db: &Db, actor: Actor, input: ClearSiteChat) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    let sql = "SELECT FROM turns WHERE chat_id = $1 AND text IS NOT NULL ORDER BY position DESC LIMIT 1";
    let has_messages = tx.query_opt(sql, &[&chat.id]).await?.is_some();
    Rules { actor: &actor, site: &tx.site, queues: &queues }.clear(&chat, has_messages)?;

    erase_messages(&mut tx, queues, chat.id).await?;
    let sql =
        "UPDATE chats SET title = NULL, title_source = NULL WHERE id = $1 AND title_source <> 'person' RETURNING id";
    if tx.query_opt(sql, &[&chat.id]).await?.is_some() {
        tx.emit(Event::ChatRenamed { chat_id: chat.key.clone(), title: UNTITLED.to_owned(), job_id: None });
    }
    record_removal(&mut tx, &actor, "chat.cleared", &chat.key);
    tx.emit(Event::ChatCleared { chat_id: chat.key, member_id: actor.member });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

pub async fn archive_chat(db: &Db, actor: Actor, input: ArchiveChat) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.close(&chat)?;
    erase_messages(&mut tx, queues, chat.id).await?;
    reset_copy(&mut tx, chat.id);
    tx.write(
        "UPDATE chats SET is_open = false, title = NULL, title_source = NULL, mode = DEFAULT, spent = 0, spending_cap = NULL
         WHERE id = $1",
        params![chat.id],
    );
    tx.write("DELETE FROM chat_members WHERE chat_id = $1", params![chat.id]);
    tx.write("DELETE FROM lost_versions WHERE site_id = $1 AND chat_id = $2", params![actor.site, chat.id]);
    record_removal(&mut tx, &actor, "chat.closed", &chat.key);
    tx.emit(Event::ChatClosed { chat_id: chat.key, member_id: actor.member });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

pub(super) fn record_removal(tx: &mut SiteTx, actor: &Actor, action: &'static str, chat: &ChatKey) {
    audit::record(tx, &actor.caller, actor.workspace, action, json!({"siteId": actor.site, "chatId": chat}));
}

/// Waiting messages end as stopped. The turns' rows stay, without their words, as the record of usage.
async fn erase_messages(tx: &mut SiteTx, mut queues: Queues, chat: ChatId) -> Result<()> {
    for turn in queues.iter_mut().filter(|turn| turn.chat == chat) {
        turn.end(Outcome::Stopped, MergeReport::NOTHING);
        turn.stop_reason = Some(StopReason::Removed);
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
