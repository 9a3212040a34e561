//! Clearing and closing a chat.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MergeReport, Outcome, StopReason, TurnId};
use plait_protocol::{
    Event, Refusal,
    chats::{ArchiveChat, ChatRef, ClearSiteChat},
};
use serde_json::json;

use super::{Chat, Rules, UNTITLED, lock_open, reset_copy};
use crate::{Queues, markers};

pub async fn clear_site_chat(db: &Db, actor: Actor, input: ClearSiteChat) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    let has_messages = has_messages(&mut tx, chat.id).await?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.clear(&chat, has_messages)?;

    erase_messages(&mut tx, queues, &chat).await?;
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
    erase_messages(&mut tx, queues, &chat).await?;
    reset_copy(&mut tx, chat.id);
    tx.write(
        "UPDATE chats SET is_open = false, title = NULL, title_source = NULL, mode = DEFAULT, spent = 0, spending_cap = NULL,
             cap_is_fixed = false, model = NULL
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

pub(crate) async fn has_messages(tx: &mut SiteTx, chat: ChatId) -> Result<bool> {
    let sql = "SELECT FROM turns WHERE chat_id = $1 AND text IS NOT NULL ORDER BY position DESC LIMIT 1";
    Ok(tx.query_opt(sql, &[&chat]).await?.is_some())
}

/// Waiting messages end as stopped.
async fn erase_messages(tx: &mut SiteTx, mut queues: Queues, chat: &Chat) -> Result<()> {
    ensure!(chat.parent.is_none(), Refusal::NotApplicable("chats; a task is applied or discarded"));
    for turn in queues.iter_mut().filter(|turn| turn.chat == chat.id) {
        turn.end(Outcome::Stopped, MergeReport::NOTHING);
        turn.stop_reason = Some(StopReason::Removed);
    }
    queues.store(tx).await;

    let erased =
        tx.query("SELECT id, first_event FROM turns WHERE chat_id = $1 AND text IS NOT NULL", &[&chat.id]).await?;
    let turns: Vec<_> = erased.iter().map(|row| row.get(0)).collect();
    erase_words(tx, turns.clone());
    tx.write(
        "WITH outputs AS (DELETE FROM long_outputs WHERE chat_id = $1), words AS (DELETE FROM recall_words WHERE chat_id = $1)
         UPDATE chats SET told_commit = NULL, has_markers = false WHERE id = $1",
        params![chat.id],
    );
    tx.forget_transcripts(turns, erased.iter().map(|row| row.get(1)).min().unwrap_or(i64::MAX));
    markers::erase(tx, chat.id, &chat.key).await
}

/// The turns' rows stay, without their words, as the record of usage.
pub(crate) fn erase_words(tx: &mut SiteTx, turns: Vec<TurnId>) {
    tx.write(
        "WITH released AS (
             UPDATE attachments SET check_at = now() WHERE id IN (SELECT unnest(attachment_ids) FROM turns WHERE id = ANY($1))
         ), steps AS (DELETE FROM steps WHERE turn_id = ANY($1))
         UPDATE turns SET text = NULL, context = NULL, attachment_ids = NULL WHERE id = ANY($1)",
        params![turns],
    );
}
