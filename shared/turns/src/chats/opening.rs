//! Starting chats, the first of which comes with its site.

use anyhow::{Result, ensure};
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MemberId, WorkspaceId, limits};
use plait_protocol::{
    Event, Refusal,
    chats::{ChatRef, CreateChat},
    sites::SiteCreated,
};
use plait_sites::{NewFile, Platform};

use super::{Chat, UNTITLED, checked_title, find};

pub async fn create_site(
    platform: &Platform,
    workspace: WorkspaceId,
    name: &str,
    files: Vec<NewFile>,
) -> Result<SiteCreated> {
    let mut tx = plait_sites::begin_site(platform, workspace, name, files).await?;
    open(&mut tx, ChatKey::main(), None, None);
    Ok(SiteCreated { site_id: tx.commit().await?.id })
}

pub async fn create_chat(db: &Db, actor: Actor, input: CreateChat) -> Result<ChatRef> {
    let title = input.title.as_deref().map(checked_title).transpose()?;
    let mut tx = db.lock_site(actor.site).await?;
    let ever_opened = check_room(&mut tx).await?;
    let (key, started_by) = match find(&mut tx, &ChatKey::main()).await? {
        main if main.is_open => (ChatKey::numbered(ever_opened + 1), Some(actor.member)),
        main => (main.key, None),
    };
    open(&mut tx, key.clone(), title, started_by);
    tx.commit().await?;
    Ok(ChatRef { chat_id: key })
}

/// A message to a closed `main` opens it again.
pub(crate) async fn open_for_message(tx: &mut SiteTx, chat: &Chat) -> Result<()> {
    if !chat.is_open {
        ensure!(chat.key == ChatKey::main(), Refusal::NotFound("chat"));
        check_room(tx).await?;
        open(tx, chat.key.clone(), None, None);
    }
    Ok(())
}

/// Returns how many chats the site has ever had.
async fn check_room(tx: &mut SiteTx) -> Result<i64> {
    let site = tx.site.id;
    let counts = tx
        .query_one("SELECT count(*) FILTER (WHERE is_open), count(*) FROM chats WHERE site_id = $1", &[&site])
        .await?;
    ensure!(counts.get::<_, i64>(0) < limits::OPEN_CHATS_PER_SITE as i64, Refusal::ChatLimit);
    Ok(counts.get(1))
}

fn open(tx: &mut SiteTx, key: ChatKey, title: Option<String>, started_by: Option<MemberId>) {
    let site = tx.site.id;
    tx.write(
        "INSERT INTO chats (id, site_id, key, title, started_by) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (site_id, key) DO UPDATE SET is_open = true, title = excluded.title",
        params![ChatId::generate(), site, key.clone(), title.clone(), started_by],
    );
    tx.emit(Event::ChatOpened { chat_id: key, title: title.unwrap_or_else(|| UNTITLED.to_owned()) });
}
