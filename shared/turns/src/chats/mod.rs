//! A site's chats.

mod copy;
mod fork;
mod list;
mod opening;
mod personal;
mod removal;
mod rules;
mod settings;
pub mod titles;

use anyhow::{Result, ensure};
pub(crate) use copy::discard;
pub use copy::{discard_chat_changes, keep_unmerged, kept_objects, note_merged_by_hand, reset_copy};
pub use fork::fork_chat;
pub use list::list_chats;
pub(crate) use opening::open_for_message;
pub use opening::{create_chat, create_site};
pub use personal::{get_draft, mark_chat_read, presence_of, save_draft};
use plait_db::{Db, Json, Row, SiteTx};
use plait_domain::{ChatId, ChatKey, Credits, FileChange, MemberId, MergeReport, Mode, SiteCopy, SiteId, SitePath};
use plait_protocol::Refusal;
pub use removal::{archive_chat, clear_site_chat};
pub(crate) use removal::{erase_words, has_messages};
pub use rules::Rules;
pub(crate) use settings::checked_title;
pub use settings::{rename_chat, set_spending_cap};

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
    pub(crate) model: Option<String>,
    /// The chat that started it, if it is a task.
    pub parent: Option<ChatKey>,
    /// It is a task that was applied or discarded, or changed nothing.
    pub(crate) has_ended: bool,
    started_by: Option<MemberId>,
    cap_is_fixed: bool,
    title: Option<String>,
    spent: Credits,
    spending_cap: Option<Credits>,
}

/// What [`Chat::from_row`] reads, of `chats c`.
macro_rules! chat_columns {
    () => {
        "c.id, c.key, c.is_open, c.copy_base, c.copy_tree, c.unmerged, c.mode, c.changes, c.started_by, c.spent,
         c.spending_cap, c.cap_is_fixed, c.model, c.parent_key, coalesce(c.task_end <> 'no_changes', false), c.title"
    };
}
pub(crate) use chat_columns;

const CHAT_BY_KEY: &str = concat!("SELECT ", chat_columns!(), " FROM chats c WHERE site_id = $1 AND key = $2");

pub(crate) fn copy_at(row: &Row, column: usize) -> Option<SiteCopy> {
    Some(SiteCopy { base: row.get::<_, Option<_>>(column)?, tree: row.get(column + 1) })
}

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

    pub(crate) fn from_row(row: &Row) -> Self {
        Self {
            id: row.get(0),
            key: row.get(1),
            is_open: row.get(2),
            copy: copy_at(row, 3),
            unmerged: row.get::<_, Option<Json<_>>>(5).map(|json| json.0),
            mode: row.get(6),
            changes: row.get::<_, Option<Json<_>>>(7).map(|json| json.0).unwrap_or_default(),
            started_by: row.get(8),
            spent: row.get(9),
            spending_cap: row.get(10),
            cap_is_fixed: row.get(11),
            model: row.get(12),
            parent: row.get(13),
            has_ended: row.get(14),
            title: row.get(15),
        }
    }
}

/// Open or closed.
pub async fn find(tx: &mut SiteTx, key: &ChatKey) -> Result<Chat> {
    let site = tx.site.id;
    Ok(Chat::from_row(&tx.query_opt(CHAT_BY_KEY, &[&site, key]).await?.ok_or(Refusal::NotFound("chat"))?))
}

/// Locks the site of a chat that must be open.
pub async fn lock_open(db: &Db, site: SiteId, key: &ChatKey) -> Result<(SiteTx, Queues, Chat)> {
    let (tx, queues, rows) = Queues::lock_reading(db, site, (CHAT_BY_KEY, &[&site, key])).await?;
    let chat = Chat::from_row(rows.first().ok_or(Refusal::NotFound("chat"))?);
    ensure!(chat.is_open, Refusal::NotFound("chat"));
    Ok((tx, queues, chat))
}

pub async fn open_chat_id(db: &Db, site: SiteId, key: &ChatKey) -> Result<ChatId> {
    let row = db.query_opt("SELECT id FROM chats WHERE site_id = $1 AND key = $2 AND is_open", &[&site, key]).await?;
    Ok(row.ok_or(Refusal::NotFound("chat"))?.get(0))
}

pub(crate) async fn title_of(db: &Db, site: SiteId, key: &ChatKey) -> Result<String> {
    let row = db.query_opt("SELECT title FROM chats WHERE site_id = $1 AND key = $2", &[&site, key]).await?;
    Ok(row.and_then(|row| row.get(0)).unwrap_or_else(|| UNTITLED.to_owned()))
}
