//! Titles for chats that nobody has named. They are written beside a turn, which never waits for one.

use anyhow::Result;
use plait_agent::{Title, write_title};
use plait_credits::ledger::{self, Spending};
use plait_db::{Db, Json, Row, SiteTx};
use plait_domain::{SiteId, limits, text};
use plait_model::Route;
use plait_protocol::{Event, context::MessageContext};

use crate::Turn;

/// The chat's latest messages that have started, newest first, with `turn`'s among them.
const MESSAGES: &str = "SELECT left(text, 2000), context FROM turns
                        WHERE chat_id = $1 AND text IS NOT NULL AND epoch > 0 ORDER BY position DESC LIMIT 5";

/// If this fails, the chat's next turn tries again.
pub async fn name_chat(db: &Db, route: &Route, site: SiteId, turn: &Turn) -> Result<()> {
    let rows = db.query(MESSAGES, &[&turn.chat]).await?;
    let messages: Vec<String> = rows.iter().rev().map(with_references).filter(|said| !said.is_empty()).collect();
    if messages.is_empty() {
        return Ok(());
    }
    let first = rows.iter().rev().map(|row| row.get::<_, &str>(0)).find(|text| !text.is_empty());
    if let Some(first) = first.filter(|_| turn.chat_key.is_main() && turn.chat_title.is_none()) {
        let mut tx = db.lock_site(site).await?;
        set_title(&mut tx, turn, text::one_line(first, limits::TITLE_CHARS - 1), true).await?;
        tx.commit().await?;
    }

    let Title { title, model, usage } = write_title(route, messages).await?;
    let mut tx = db.lock_site(site).await?;
    if let Some(title) = &title {
        set_title(&mut tx, turn, title.clone(), false).await?;
    }
    let Turn { member, chat, id, .. } = *turn;
    ledger::record_title(
        &mut tx,
        Spending { member, chat, chat_title: title.as_deref(), turn: id, model: &model, usage },
    );
    tx.commit().await.map(drop)
}

/// An element, a file of the site or an error says what a chat is for; an uploaded picture alone does not.
fn with_references(row: &Row) -> String {
    let context: MessageContext = row.get::<_, Option<Json<_>>>(1).map(|json| json.0).unwrap_or_default();
    let files = context.files.iter().map(|path| format!("\n[file: {path}]"));
    let elements =
        context.elements.iter().map(|element| format!("\n[picked element: {}]", text::head(&element.html, 300)));
    let errors = context.errors.iter().map(|error| format!("\n[error: {}]", text::head(&error.message, 300)));
    row.get::<_, String>(0) + &files.chain(elements).chain(errors).take(5).collect::<String>()
}

/// Does nothing if the chat has since been named, cleared or closed.
async fn set_title(tx: &mut SiteTx, turn: &Turn, title: String, is_excerpt: bool) -> Result<()> {
    let sql = "UPDATE chats SET title = $3, title_source = CASE WHEN $4 THEN 'excerpt' ELSE 'model' END::title_source
               WHERE id = $1 AND (title_source IS NULL OR title_source = 'excerpt' AND NOT $4)
                   AND EXISTS (SELECT FROM turns WHERE id = $2 AND text IS NOT NULL)
               RETURNING key";
    if let Some(row) = tx.query_opt(sql, &[&turn.chat, &turn.id, &title, &is_excerpt]).await? {
        tx.emit(Event::ChatRenamed { chat_id: row.get(0), title, job_id: Some(turn.id) });
    }
    Ok(())
}
