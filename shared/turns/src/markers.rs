//! What happened in a chat between its messages. People see it in the transcript, and the agent hears it next turn.

use anyhow::Result;
use plait_db::{Db, Json, SiteTx, params};
use plait_domain::{ChatId, ChatKey};
use plait_protocol::{Event, Marker, Time};

/// A closed chat gets none.
pub fn add(tx: &mut SiteTx, chat: ChatKey, marker: Marker) {
    let (site, first_event) = (tx.site.id, tx.site.last_event + 1);
    tx.write(
        "WITH marked AS (UPDATE chats SET has_markers = true WHERE site_id = $1 AND key = $2 AND is_open RETURNING id)
         INSERT INTO markers (chat_id, position, marker, first_event)
         SELECT id, coalesce((
             SELECT position FROM turns WHERE chat_id = marked.id AND text IS NOT NULL AND state <> 'waiting'
             ORDER BY position DESC LIMIT 1
         ), 0), $3, $4 FROM marked",
        params![site, chat.clone(), Json(marker.clone()), first_event],
    );
    tx.emit(Event::MarkerAdded { chat_id: chat, marker });
}

pub(crate) struct Stored {
    pub number: i64,
    /// Of the message that it follows.
    pub position: i64,
    pub at: Time,
    pub marker: Marker,
}

/// The last `most` of those that follow messages in `positions`, oldest first.
pub(crate) async fn read(db: &Db, chat: ChatId, positions: std::ops::Range<i64>, most: i64) -> Result<Vec<Stored>> {
    let sql = "SELECT number, position, created_at, marker FROM markers
               WHERE chat_id = $1 AND position >= $2 AND position < $3 ORDER BY number DESC LIMIT $4";
    let rows = db.query(sql, &[&chat, &positions.start, &positions.end, &most]).await?;
    let stored = rows.iter().rev().map(|row| Stored {
        number: row.get(0),
        position: row.get(1),
        at: row.get(2),
        marker: row.get::<_, Json<_>>(3).0,
    });
    Ok(stored.collect())
}

pub(crate) async fn erase(tx: &mut SiteTx, chat: ChatId, key: &ChatKey) -> Result<()> {
    let erased = tx.query("DELETE FROM markers WHERE chat_id = $1 RETURNING first_event", &[&chat]).await?;
    if let Some(first_event) = erased.iter().map(|row| row.get(0)).min() {
        tx.forget_markers(key.clone(), first_event);
    }
    Ok(())
}
