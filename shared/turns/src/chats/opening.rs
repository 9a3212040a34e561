//! Starting chats, the first of which comes with its site.

use anyhow::{Result, ensure};
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, MemberId, SiteId, Teammate};
use plait_protocol::{
    Event, Refusal,
    chats::{ChatRef, CreateChat},
    sites::SiteCreated,
};
use plait_sites::{NewFile, Origin, Platform};

use super::{Chat, Rules, UNTITLED, settings::checked_title};
use crate::Queues;

/// How a site's chats stand.
pub(super) struct Census {
    pub is_main_open: bool,
    pub others_open: i64,
    pub next_key: ChatKey,
}

pub async fn create_site(
    platform: &Platform,
    creator: Teammate,
    name: &str,
    origin: Origin,
    files: Vec<NewFile>,
) -> Result<SiteCreated> {
    let mut tx = plait_sites::begin_site(platform, creator, name, origin, files).await?;
    open(&mut tx, ChatKey::main(), None, None);
    Ok(SiteCreated { site_id: tx.commit().await?.id })
}

pub async fn create_chat(db: &Db, actor: Actor, input: CreateChat) -> Result<ChatRef> {
    let title = input.title.as_deref().map(checked_title).transpose()?;
    let (mut tx, queues, census) = lock_and_count(db, actor.site).await?;
    let rules = Rules { actor: &actor, site: &tx.site, queues: &queues };
    let (key, started_by) = match census.is_main_open {
        true => rules.start(census.others_open).map(|()| (census.next_key, Some(actor.member)))?,
        false => rules.reopen_main().map(|()| (ChatKey::main(), None))?,
    };
    open(&mut tx, key.clone(), title, started_by);
    tx.commit().await?;
    Ok(ChatRef { chat_id: key })
}

/// A message to a closed `main` opens it again.
pub(crate) fn open_for_message(tx: &mut SiteTx, chat: &Chat) -> Result<()> {
    if !chat.is_open {
        ensure!(chat.key.is_main(), Refusal::NotFound("chat"));
        open(tx, chat.key.clone(), None, None);
    }
    Ok(())
}

pub(super) async fn lock_and_count(db: &Db, site: SiteId) -> Result<(SiteTx, Queues, Census)> {
    let sql = "SELECT bool_or(is_open AND key = 'main'), count(*) FILTER (WHERE is_open AND key <> 'main' AND parent_key IS NULL),
                   count(*)
               FROM chats WHERE site_id = $1";
    let (tx, queues, rows) = Queues::lock_reading(db, site, (sql, &[&site])).await?;
    let next_key = ChatKey::numbered(rows[0].get::<_, i64>(2) + 1);
    Ok((tx, queues, Census { is_main_open: rows[0].get(0), others_open: rows[0].get(1), next_key }))
}

/// Returns the id of the chat, if it is a new one.
pub(super) fn open(tx: &mut SiteTx, key: ChatKey, title: Option<String>, started_by: Option<MemberId>) -> ChatId {
    let (id, site) = (ChatId::generate(), tx.site.id);
    tx.write(
        "INSERT INTO chats (id, site_id, key, title, title_source, started_by)
         VALUES ($1, $2, $3, $4, CASE WHEN $4::text IS NOT NULL THEN 'person'::title_source END, $5)
         ON CONFLICT (site_id, key) DO UPDATE SET is_open = true, title = excluded.title, title_source = excluded.title_source",
        params![id, site, key.clone(), title.clone(), started_by],
    );
    tx.emit(Event::ChatOpened { chat_id: key, title: title.unwrap_or_else(|| UNTITLED.to_owned()) });
    id
}
