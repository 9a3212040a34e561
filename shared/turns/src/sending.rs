//! Puts a message in its chat's queue. A refused one changes nothing.

use anyhow::{Result, ensure};
use plait_credits::quota;
use plait_db::{Query, Row, Site, SiteTx, params};
use plait_domain::{Actor, ChatKey, MemberId, Mode, SiteId, TurnId, limits};
use plait_protocol::{
    Event, Refusal, check_text,
    context::{Intent, MessageContext},
    jobs::{CompactChat, Job, SendMessage},
};
use plait_sites::Platform;
use plait_telemetry::spans;

use crate::{
    Queues, attachments,
    chats::{self, Chat, Rules, chat_columns},
    jobs::turn_among,
    models::{Choice, model_for},
    turn::{ONE_TURN, Turn, Wait, Words, turn_columns},
};

/// What [`Sender::from_row`] reads, for the member `$2` of `sites s`.
macro_rules! sender_columns {
    () => {
        concat!(
            "(SELECT u.name FROM members m JOIN users u ON u.id = m.user_id WHERE m.id = $2) AS sender,
             ARRAY(SELECT provider FROM provider_keys WHERE workspace_id = s.workspace_id) AS own_keys, ",
            plait_credits::stored_bytes!(),
            " AS stored"
        )
    };
}
pub(crate) use sender_columns;

/// Who sends, and what their workspace has.
pub(crate) struct Sender {
    member: MemberId,
    name: String,
    /// The providers at which it has its own key.
    own_keys: Vec<String>,
    stored_bytes: i64,
}

impl Sender {
    pub fn from_row(member: MemberId, row: &Row) -> Self {
        Self { member, name: row.get("sender"), own_keys: row.get("own_keys"), stored_bytes: row.get("stored") }
    }

    /// Whether a message with `context` can go to `chat` now, and if so, whether the workspace's own key pays for it.
    pub fn check(
        &self,
        platform: &Platform,
        site: &Site,
        chat: &Chat,
        context: &MessageContext,
    ) -> Result<bool, Refusal> {
        let choice = Choice::of(&platform.catalogue, chat.model.as_deref(), &self.own_keys);
        Rules::send(site, chat, choice.is_self_paid)?;
        quota::check_growth(site.terms, self.stored_bytes)?;
        choice.check(context).map(|()| choice.is_self_paid)
    }
}

/// A site that is locked for sending to one of its chats.
pub(crate) struct Sending<'a> {
    platform: &'a Platform,
    pub tx: SiteTx,
    pub queues: Queues,
    pub chat: Chat,
    pub sender: Sender,
}

/// How a message takes its place.
#[derive(Default)]
pub(crate) struct Placement {
    pub mode: Option<Mode>,
    pub wait: Wait,
    pub follows: Option<TurnId>,
}

impl<'a> Sending<'a> {
    /// The chat may be closed.
    pub async fn lock(platform: &'a Platform, site: SiteId, member: MemberId, chat: &ChatKey) -> Result<Self> {
        let sql = concat!(
            "SELECT ",
            chat_columns!(),
            ", ",
            sender_columns!(),
            " FROM sites s JOIN chats c ON c.site_id = s.id WHERE s.id = $1 AND c.key = $3"
        );
        let query: Query = (sql, &[&site, &member, chat]);
        let (tx, queues, rows) = Queues::lock_reading(&platform.db, site, query).await?;
        let row = rows.first().ok_or(Refusal::NotFound("chat"))?;
        Ok(Self { platform, tx, queues, chat: Chat::from_row(row), sender: Sender::from_row(member, row) })
    }

    /// Returns the turn as it was stored.
    pub async fn send(mut self, words: Words, placement: Placement) -> Result<Turn> {
        let (room, id) = (self.queues.check_room(self.sender.member), self.push(words, placement)?);
        let turn = turn_among(self.queues.store(&mut self.tx).await, id)?;
        // A message that starts at once never waits, so full queues do not hold it back.
        if turn.is_waiting() {
            room?;
        }
        self.tx.commit().await.map(|_| turn)
    }

    fn push(&mut self, words: Words, Placement { mode, wait, follows }: Placement) -> Result<TurnId> {
        let Self { platform, tx, queues, chat, sender } = self;
        chats::open_for_message(tx, chat)?;
        let is_self_paid = sender.check(platform, &tx.site, chat, &words.context)?;
        let mode = mode.unwrap_or(chat.mode);
        if mode != chat.mode {
            tx.write("UPDATE chats SET mode = $2 WHERE id = $1", params![chat.id, mode]);
        }
        let (model, parent) =
            (model_for(&platform.catalogue, chat.model.as_deref(), &sender.own_keys), chat.parent.clone());
        let plain = Turn::waiting(chat.id, chat.key.clone(), sender.member, mode, spans::trace_parent());
        let turn = Turn { wait, follows, model, is_self_paid, parent, ..plain };
        let (job_id, author_name, text, context) =
            (turn.id, sender.name.clone(), words.text.clone(), words.context.clone());
        tx.emit(Event::MessageAccepted { chat_id: chat.key.clone(), job_id, author_name, text, context });
        Ok(queues.push(&mut tx.site, turn, words).map(|()| job_id)?)
    }
}

pub async fn send_message(platform: &Platform, actor: Actor, input: SendMessage) -> Result<Job> {
    check(&input)?;
    let SendMessage {
        chat_id,
        text,
        mode,
        idempotency_key,
        after_job_id,
        attachment_ids,
        files,
        elements,
        errors,
        steer,
        ..
    } = input;
    let mut sending = Sending::lock(platform, actor.site, actor.member, &chat_id).await?;
    let Sending { tx, queues, chat, .. } = &mut sending;
    if let Some(first) = sent_before(tx, actor.member, idempotency_key.as_deref()).await? {
        return Ok(first);
    }
    let context = MessageContext {
        attachments: attachments::find(tx, &attachment_ids).await?,
        files,
        elements,
        errors,
        intent: None,
    };
    let follows = queues.steerable(chat.id, mode.unwrap_or(chat.mode)).filter(|_| steer);
    let wait = match after_job_id {
        Some(earlier) => wait_for(tx, queues, earlier).await?,
        None => Wait::default(),
    };
    Ok(sending.send(Words { text, context, idempotency_key }, Placement { mode, wait, follows }).await?.job())
}

pub async fn compact_chat(platform: &Platform, actor: Actor, input: CompactChat) -> Result<Job> {
    let mut sending = Sending::lock(platform, actor.site, actor.member, &input.chat_id).await?;
    ensure!(sending.chat.is_open, Refusal::NotFound("chat"));
    ensure!(chats::has_messages(&mut sending.tx, sending.chat.id).await?, Refusal::ChatEmpty);
    Ok(sending.send(Words::of("Compact the conversation.", Intent::Compact), Placement::default()).await?.job())
}

impl Words {
    pub(crate) fn of(text: impl Into<String>, intent: Intent) -> Self {
        Self {
            text: text.into(),
            context: MessageContext { intent: Some(intent), ..MessageContext::default() },
            idempotency_key: None,
        }
    }
}

fn check(message: &SendMessage) -> Result<(), Refusal> {
    let SendMessage { text, idempotency_key, attachment_ids, files, elements, errors, .. } = message;
    let lists = [("files", files.len()), ("elements", elements.len()), ("errors", errors.len())];
    let counts = lists.map(|(name, count)| (name, count, limits::REFERENCES_PER_MESSAGE));
    let counts = [&counts[..], &[("attachmentIds", attachment_ids.len(), limits::ATTACHMENTS_PER_MESSAGE)]].concat();
    if let Some((name, _, most)) = counts.iter().find(|(_, count, most)| count > most) {
        return Err(Refusal::InvalidInput(format!("`{name}` can hold {most}.")));
    }
    let is_text_alone = counts.iter().all(|(_, count, _)| *count == 0);
    if message.steer && (!is_text_alone || message.after_job_id.is_some()) {
        return Err(Refusal::InvalidInput("A message that steers is text alone, and waits for no job.".to_owned()));
    }
    if is_text_alone || !text.is_empty() {
        check_text("text", text, limits::MESSAGE_CHARS)?;
    }
    idempotency_key.iter().try_for_each(|key| check_text("idempotencyKey", key, limits::IDEMPOTENCY_KEY_CHARS))?;
    let elements = elements.iter().map(|element| ("html", &element.html, &element.page));
    for (name, content, page) in elements.chain(errors.iter().map(|error| ("message", &error.message, &error.page))) {
        check_text(name, content, limits::REFERENCE_CHARS)?;
        page.iter().try_for_each(|page| check_text("page", page, 2 * limits::PATH_BYTES))?;
    }
    Ok(())
}

async fn sent_before(tx: &mut SiteTx, member: MemberId, idempotency_key: Option<&str>) -> Result<Option<Job>> {
    let (site, Some(key)) = (tx.site.id, idempotency_key) else { return Ok(None) };
    let sql = concat!(
        "SELECT ",
        turn_columns!(),
        " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.member_id = $2 AND t.idempotency_key = $3"
    );
    Ok(tx.query_opt(sql, &[&site, &member, &key]).await?.map(|row| Turn::from_row(&row).job()))
}

/// A job that has already ended has the same effect as one that ends later.
async fn wait_for(tx: &mut SiteTx, queues: &mut Queues, mut earlier: TurnId) -> Result<Wait> {
    let site = tx.site.id;
    while queues.get(earlier).is_none() {
        let ended = Turn::from_row(&tx.query_opt(ONE_TURN, &[&site, &earlier]).await?.ok_or(Refusal::NotFound("job"))?);
        match ended.follows.filter(|_| ended.was_delivered) {
            Some(steered) => earlier = steered,
            None => return Ok(Wait { is_paused: !ended.has_succeeded(), ..Wait::default() }),
        }
    }
    Ok(Wait { after: Some(earlier), ..Wait::default() })
}
