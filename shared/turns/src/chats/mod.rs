//! A site's chats.

mod copy;
mod opening;
mod removal;

use anyhow::{Result, ensure};
pub use copy::{discard_chat_changes, keep_unmerged, kept_objects, reset_copy};
pub(crate) use opening::open_for_message;
pub use opening::{create_chat, create_site};
use plait_db::{Db, Json, Row, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, FileChange, MergeReport, Mode, SiteCopy, SiteId, SitePath, limits};
use plait_protocol::{
    Event, Refusal,
    chats::{self as wire, ChatList, ChatRef, RenameChat, Unmerged},
    check_text,
};
pub use removal::{archive_chat, clear_site_chat};

use crate::Queues;

const UNTITLED: &str = "New chat";

pub struct Chat {
    pub id: ChatId,
    pub key: ChatKey,
    pub is_open: bool,
    pub copy: Option<SiteCopy>,
    pub unmerged: Option<MergeReport>,
    pub(crate) mode: Mode,
    pub(crate) changes: Vec<FileChange>,
}

pub(crate) fn copy_at(row: &Row, column: usize) -> Option<SiteCopy> {
    Some(SiteCopy { base: row.get::<_, Option<_>>(column)?, tree: row.get(column + 1) })
}

fn unmerged_in(row: &Row) -> Option<MergeReport> {
    row.get::<_, Option<Json<_>>>("unmerged").map(|json| json.0)
}

const CHAT_BY_KEY: &str =
    "SELECT id, key, is_open, copy_base, copy_tree, unmerged, mode, changes FROM chats WHERE site_id = $1 AND key = $2";

impl Chat {
    /// What an earlier round found and another merge cannot: the kinds of the files still marked, and the work that
    /// has already given way and so is no longer among the chat's changes.
    pub fn settled_earlier(&self) -> Option<MergeReport> {
        let mut report = self.unmerged.clone()?;
        let is_changed = |path: &SitePath| {
            self.changes
                .iter()
                .any(|change| change.path == *path || change.path.ancestors().any(|above| above == *path))
        };
        report.conflicts.retain(|conflict| !conflict.drops_work() || !is_changed(&conflict.path));
        Some(report)
    }

    fn from_rows(rows: &[Row]) -> Result<Self, Refusal> {
        let row = rows.first().ok_or(Refusal::NotFound("chat"))?;
        let (copy, unmerged) = (copy_at(row, 3), unmerged_in(row));
        let changes = row.get::<_, Option<Json<_>>>("changes").map(|json| json.0).unwrap_or_default();
        Ok(Self {
            id: row.get(0),
            key: row.get(1),
            is_open: row.get(2),
            copy,
            unmerged,
            mode: row.get("mode"),
            changes,
        })
    }
}

/// Open or closed.
pub async fn find(tx: &mut SiteTx, key: &ChatKey) -> Result<Chat> {
    let site = tx.site.id;
    Ok(Chat::from_rows(&tx.query(CHAT_BY_KEY, &[&site, key]).await?)?)
}

/// Locks the site of a chat that may be closed.
pub(crate) async fn lock(db: &Db, site: SiteId, key: &ChatKey) -> Result<(SiteTx, Queues, Chat)> {
    let (tx, queues, rows) = Queues::lock_reading(db, site, (CHAT_BY_KEY, &[&site, key])).await?;
    Ok((tx, queues, Chat::from_rows(&rows)?))
}

pub(crate) async fn lock_open(db: &Db, site: SiteId, key: &ChatKey) -> Result<(SiteTx, Queues, Chat)> {
    let (tx, queues, chat) = lock(db, site, key).await?;
    ensure!(chat.is_open, Refusal::NotFound("chat"));
    Ok((tx, queues, chat))
}

/// The chat must be open, and have no turn running.
pub async fn lock_idle(db: &Db, site: SiteId, key: &ChatKey) -> Result<(SiteTx, Queues, Chat)> {
    let (tx, queues, chat) = lock_open(db, site, key).await?;
    ensure!(!queues.is_running(chat.id), Refusal::ChatRunning);
    Ok((tx, queues, chat))
}

pub(crate) async fn open_chat_id(db: &Db, site: SiteId, key: &ChatKey) -> Result<ChatId> {
    let row = db.query_opt("SELECT id FROM chats WHERE site_id = $1 AND key = $2 AND is_open", &[&site, key]).await?;
    Ok(row.ok_or(Refusal::NotFound("chat"))?.get(0))
}

pub async fn list_chats(db: &Db, actor: Actor) -> Result<ChatList> {
    let sql = "SELECT s.last_event, c.key, c.title, c.mode, c.unmerged, t.id AS job, t.admitted_at
               FROM sites s
               LEFT JOIN chats c ON c.site_id = s.id AND c.is_open
               LEFT JOIN turns t ON t.chat_id = c.id AND t.slot IS NOT NULL
               WHERE s.id = $1
               ORDER BY c.id";
    let rows = db.query(sql, &[&actor.site]).await?;
    let chat = |row: &Row| {
        Some(wire::Chat {
            chat_key: row.get::<_, Option<_>>("key")?,
            title: row.get::<_, Option<&str>>("title").unwrap_or(UNTITLED).to_owned(),
            mode: row.get("mode"),
            running_job_id: row.get("job"),
            unmerged: unmerged_in(row).map(|MergeReport { conflicts, problems, .. }| Unmerged { conflicts, problems }),
        })
    };
    let chats: Vec<_> = rows.iter().filter_map(chat).collect();
    let started = |row: &Row| Some((row.get::<_, Option<std::time::SystemTime>>("admitted_at")?, row.get("key")));
    Ok(ChatList {
        can_start_chat: chats.len() < limits::OPEN_CHATS_PER_SITE,
        live_chat_id: rows.iter().filter_map(started).min().map(|(_, key)| key),
        last_event_id: rows.first().map_or(0, |row| row.get("last_event")),
        chats,
    })
}

pub async fn rename_chat(db: &Db, actor: Actor, input: RenameChat) -> Result<ChatRef> {
    let title = checked_title(&input.title)?;
    let (mut tx, _, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    tx.write("UPDATE chats SET title = $2 WHERE id = $1", params![chat.id, title.clone()]);
    tx.emit(Event::ChatRenamed { chat_id: chat.key, title });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

fn checked_title(title: &str) -> Result<String, Refusal> {
    check_text("title", title.trim(), limits::TITLE_CHARS).map(|()| title.trim().to_owned())
}
