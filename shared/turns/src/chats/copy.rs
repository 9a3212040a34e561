//! What becomes of a chat's copy once its turn is over.

use anyhow::Result;
use plait_db::{Db, Json, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MergeReport, ObjectId, TurnId};
use plait_protocol::{
    Event, Marker, MarkerKind,
    chats::{ChatRef, DiscardChatChanges},
    tasks::TaskState,
};

use super::{Chat, Rules, lock_open, removal::record_removal};
use crate::{markers, tasks};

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
        discard(&mut tx, &actor, &chat);
        tx.commit().await?;
    }
    Ok(ChatRef { chat_id: input.chat_id })
}

pub(crate) fn discard(tx: &mut SiteTx, actor: &Actor, chat: &Chat) {
    reset_copy(tx, chat.id);
    record_removal(tx, actor, "chat.changes_discarded", &chat.key);
    tx.emit(Event::ChangesDiscarded { chat_id: chat.key.clone() });
    note_fate(tx, chat, MarkerKind::ChangesDiscarded, TaskState::Discarded, "discarded");
}

/// Call once a person's merge of the chat's changes has landed.
pub fn note_merged_by_hand(tx: &mut SiteTx, chat: &Chat) {
    note_fate(tx, chat, MarkerKind::ChangesMerged, TaskState::Applied, "merged");
}

/// The agent would otherwise believe that its work is where it left it.
fn note_fate(tx: &mut SiteTx, chat: &Chat, kind: MarkerKind, state: TaskState, fate: &str) {
    let Some(parent) = chat.parent.clone() else {
        return markers::add(tx, chat.key.clone(), Marker::new(kind, format!("The unmerged changes were {fate}.")));
    };
    tasks::announce(tx, chat.key.clone(), state);
    let text = format!("The changes of the task {:?} were {fate}.", chat.title.as_deref().unwrap_or_default());
    markers::add(tx, parent, Marker { task_id: Some(chat.key.clone()), ..Marker::new(kind, text) });
}
