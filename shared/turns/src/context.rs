//! Reads what a turn's agent starts from. None of it grows with the length of the chat.

use anyhow::{Context, Result};
use plait_agent::{Exchange, Knowledge, Step, recall};
use plait_db::{Db, Json, Site};
use plait_domain::ChatId;
use plait_protocol::context::AttachmentKind;
use plait_repo::Form;
use plait_sites::Platform;

use crate::{Turn, attachments, facts, markers};

const TOLD_MARKERS: i64 = 10;
const RECALLED: i64 = 3;
const SEARCHED_WORDS: usize = 40;
/// A word that this many earlier messages hold says nothing about any of them.
const COMMON_AT: i64 = 10;

pub struct Loaded {
    pub earlier: Vec<Exchange>,
    pub current: Exchange,
    pub knowledge: Knowledge,
}

pub async fn load(platform: &Platform, site: &Site, turn: &Turn) -> Result<Loaded> {
    let (db, mut knowledge) = (&platform.db, Knowledge::default());
    let mut earlier = history(db, turn.chat).await?;
    let mut current = earlier.pop().context("the running turn is not in its chat's history")?;
    for exchange in earlier.iter_mut().filter(|exchange| exchange.was_answered()).chain([&mut current]) {
        for attachment in
            exchange.context.attachments.iter().filter(|attachment| attachment.kind != AttachmentKind::Text)
        {
            exchange.files.push(attachments::for_model(platform, site.id, attachment).await?);
        }
    }
    if site.facts_version > 0 {
        knowledge.facts = facts::list_facts(db, site.id).await?.facts;
    }
    if turn.chat_has_markers {
        let latest = markers::read(db, turn.chat, 0..i64::MAX, TOLD_MARKERS).await?;
        knowledge.markers = latest.into_iter().map(|stored| (stored.number, stored.marker)).collect();
    }
    knowledge.publishing = plait_publishing::summary_for_agent(platform, site).await?;
    if site.online.has_page_errors {
        let row = db.query_opt("SELECT errors FROM screenshots WHERE site_id = $1", &[&site.id]).await?;
        knowledge.page_errors = row.map(|row| row.get::<_, Json<_>>(0).0).unwrap_or_default();
    }
    // The rest goes into the briefing, which a resumed turn already has.
    if current.steps.is_empty() {
        for text in current.context.attachments.iter().filter(|attachment| attachment.kind == AttachmentKind::Text) {
            knowledge.attached_texts.push((
                text.name.clone(),
                attachments::read(platform, site.id, text.attachment_id, Form::Original).await?,
            ));
        }
        if let Some(first) =
            earlier.first().filter(|first| first.steps.iter().any(|step| matches!(step, Step::Summary { .. })))
        {
            knowledge.recalled = recalled(db, turn.chat, first.position, &current.text).await?;
        }
    }
    Ok(Loaded { earlier, current, knowledge })
}

/// The turns of the chat that have started, from the last that holds a summary; so the running one is last.
async fn history(db: &Db, chat: ChatId) -> Result<Vec<Exchange>> {
    let sql = "SELECT CASE WHEN coalesce(s.number, 0) = 0 THEN t.text END,
                   CASE WHEN coalesce(s.number, 0) = 0 THEN t.context END, t.id, t.position, s.body
               FROM turns t LEFT JOIN steps s ON s.turn_id = t.id
               WHERE t.chat_id = $1 AND t.epoch > 0 AND t.text IS NOT NULL AND t.position >= coalesce(
                   (SELECT max(position) FROM turns WHERE chat_id = $1 AND has_summary AND text IS NOT NULL), 0)
               ORDER BY t.position, s.number";
    let mut exchanges: Vec<Exchange> = Vec::new();
    for row in db.query(sql, &[&chat]).await? {
        if let Some(text) = row.get(0) {
            let context = row.try_get::<_, Option<Json<_>>>(1)?.map(|json| json.0).unwrap_or_default();
            exchanges.push(Exchange {
                id: row.get(2),
                position: row.get(3),
                text,
                context,
                files: Vec::new(),
                steps: Vec::new(),
            });
        }
        if let (Some(exchange), Some(Json(step))) = (exchanges.last_mut(), row.try_get(4)?) {
            exchange.steps.push(step);
        }
    }
    Ok(exchanges)
}

/// The messages before `position` that share the rarest words with `text`, each with its last reply.
async fn recalled(db: &Db, chat: ChatId, position: i64, text: &str) -> Result<Vec<(String, String)>> {
    let sql = "WITH best AS (
                   SELECT unnest(found) AS position, 1.0 / cardinality(found) AS weight
                   FROM unnest($3::text[]) AS searched (word), LATERAL (SELECT ARRAY(
                       SELECT position FROM recall_words r WHERE chat_id = $1 AND r.word = searched.word AND position < $2 LIMIT $4
                   ) AS found) places
                   WHERE cardinality(found) BETWEEN 1 AND $4 - 1
               )
               SELECT left(t.text, 2000), ARRAY(SELECT body FROM steps WHERE turn_id = t.id ORDER BY number DESC LIMIT 3)
               FROM (SELECT position FROM best GROUP BY position HAVING sum(weight) >= 1
                     ORDER BY sum(weight) DESC, position DESC LIMIT $5) chosen
               JOIN turns t ON t.chat_id = $1 AND t.position = chosen.position AND t.text IS NOT NULL
               ORDER BY t.position";
    let mut words = Vec::from_iter(recall::words(text));
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.truncate(SEARCHED_WORDS);
    let mut found = Vec::new();
    for row in db.query(sql, &[&chat, &position, &words, &COMMON_AT, &RECALLED]).await? {
        let last_steps: Vec<Json<Step>> = row.try_get(1)?;
        let reply = last_steps
            .iter()
            .find_map(|step| if let Step::Response(response) = &step.0 { Some(response.text()) } else { None });
        found.push((row.get(0), reply.unwrap_or_default()));
    }
    Ok(found)
}
