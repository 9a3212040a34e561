//! What a person sets on a chat: its title and its spending cap.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_db::{Db, params};
use plait_domain::{Actor, Credits, limits};
use plait_protocol::{
    Event, Refusal,
    chats::{ChatRef, RenameChat, SetSpendingCap},
    check_text,
};
use serde_json::json;

use super::{Rules, lock_open};

pub async fn rename_chat(db: &Db, actor: Actor, input: RenameChat) -> Result<ChatRef> {
    let title = checked_title(&input.title)?;
    let (mut tx, _, chat) = lock_open(db, actor.site, &input.chat_id).await?;
    Rules::change(&tx.site, &chat)?;
    tx.write("UPDATE chats SET title = $2, title_source = 'person' WHERE id = $1", params![chat.id, title.clone()]);
    tx.emit(Event::ChatRenamed { chat_id: chat.key, title, job_id: None });
    tx.commit().await?;
    Ok(ChatRef { chat_id: input.chat_id })
}

pub async fn set_spending_cap(
    db: &Db,
    actor: Actor,
    SetSpendingCap { chat_id, credits, .. }: SetSpendingCap,
) -> Result<ChatRef> {
    ensure!(credits.is_none_or(|cap| cap >= Credits::ZERO), Refusal::InvalidInput("`credits` is negative.".to_owned()));
    let (mut tx, queues, chat) = lock_open(db, actor.site, &chat_id).await?;
    let rules = Rules { actor: &actor, site: &tx.site, queues: &queues };
    let is_fixed = rules.cap(&chat).map(|()| credits.is_some() && rules.deletes_projects())?;
    tx.write(
        "UPDATE chats SET spending_cap = $2, cap_is_fixed = $3 WHERE id = $1",
        params![chat.id, credits, is_fixed],
    );
    let detail = json!({"siteId": actor.site, "chatId": chat_id, "credits": credits});
    audit::record(&mut tx, &actor.caller, actor.workspace, "chat.capped", detail);
    tx.emit(Event::ChatCapped { chat_id: chat.key, spending_cap: credits });
    tx.commit().await?;
    Ok(ChatRef { chat_id })
}

pub(crate) fn checked_title(title: &str) -> Result<String, Refusal> {
    check_text("title", title.trim(), limits::TITLE_CHARS).map(|()| title.trim().to_owned())
}
