//! What becomes of a chat's copy once its turn is over.

use anyhow::Result;
use plait_db::{Db, Json, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MergeReport, ObjectId, TurnId};
use plait_protocol::{
    Event,
    chats::{ChatRef, DiscardChatChanges},
};

use super::{Rules, lock_open, removal::record_removal};

/// The chat's next turn starts from the merged site.
pub fn reset_copy(tx: &mut SiteTx, chat: ChatId) {
    tx.write(
        "UPDATE chats SET copy_base = NULL, copy_tree = NULL, changes = NULL, unmerged = NULL WHERE id = $1",
        params![chat],
    );
}

/// The copy stays as it is, for a person or the chat's next turn to take up.
pub fn keep_unmerged(tx: &mut SiteTx, chat: ChatId, key: &ChatKey, job_id: Option<TurnId>, merge: &MergeReport) {
    tx.write("UPDATE chats SET unmerged = $2 WHERE id = $1", params![chat, Json(merge.clone())]);
    tx.emit(Event::ChangesUnmerged { chat_id: key.clone(), job_id, merge: merge.clone() });
}

/// The copies' trees and the lost versions, which no commit reaches.
pub async fn kept_objects(tx: &mut SiteTx) -> Result<Vec<ObjectId>> {
    let sql = "SELECT copy_tree FROM chats WHERE site_id = $1 AND is_open AND copy_tree IS NOT NULL
               UNION SELECT blob FROM lost_versions WHERE site_id = $1";
    let site = tx.site.id;
    Ok(tx.query(sql, &[&site]).await?.iter().map(|row| row.get(0)).collect())
}

pub async fn discard_chat_changes(db: &Db, actor: Actor, input: DiscardChatChanges) -> Result<ChatRef> {
    let (mut tx, queues, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.close(&chat)?;
    if chat.copy.is_some() {
        reset_copy(&mut tx, chat.id);
        record_removal(&mut tx, &actor, "chat.changes_discarded", &chat.key);
        tx.emit(Event::ChangesDiscarded { chat_id: chat.key });
        tx.commit().await?;
    }
    Ok(ChatRef { chat_id: input.chat_id })
}
