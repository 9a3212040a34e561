//! Starting a chat from part of another's conversation.

use anyhow::{Result, ensure};
use plait_db::{Db, params};
use plait_domain::{Actor, ChatId, TurnState, limits};
use plait_protocol::{
    Refusal,
    chats::{ChatRef, ForkChat},
};

use super::{Rules, opening, settings::checked_title};

/// The copies get new job ids. They were charged once already, and their changes are the originals' to undo.
const COPY_CONVERSATION: &str = "WITH copied AS MATERIALIZED (
        SELECT gen_random_uuid() AS new_id, * FROM turns
        WHERE chat_id = $1 AND position <= $2 AND text IS NOT NULL AND state = 'ended'
    ), new_turns AS (
        INSERT INTO turns (id, site_id, workspace_id, chat_id, member_id, position, text, first_event, mode, state, epoch,
            step_count, outcome, stop_reason, error, merge_phase, merge, input_tokens, cache_read_tokens,
            cache_write_tokens, output_tokens, usage_estimated, cost, created_at, context, attachment_ids, has_question,
            has_summary, was_delivered)
        SELECT new_id, site_id, workspace_id, $3, member_id, position, text, $4, mode, state, epoch,
            step_count, outcome, stop_reason, error, merge_phase, merge, input_tokens, cache_read_tokens,
            cache_write_tokens, output_tokens, usage_estimated, cost, created_at, context, attachment_ids, has_question,
            has_summary, was_delivered
        FROM copied
    ), new_steps AS (
        INSERT INTO steps SELECT new_id, number, body FROM copied JOIN steps ON turn_id = copied.id
    ), new_words AS (
        INSERT INTO recall_words SELECT $3, word, position FROM recall_words WHERE chat_id = $1 AND position <= $2
    ), new_outputs AS (
        INSERT INTO long_outputs SELECT $3, call_id, output FROM long_outputs WHERE chat_id = $1
    ), same_model AS (
        UPDATE chats SET model = (SELECT model FROM chats WHERE id = $1) WHERE id = $3
    )
    INSERT INTO lost_versions (site_id, chat_id, turn_id, blob, version)
    SELECT l.site_id, $3, new_id, blob, version FROM lost_versions l JOIN copied ON turn_id = copied.id
    WHERE l.site_id = $5 ORDER BY number";

pub async fn fork_chat(db: &Db, actor: Actor, input: ForkChat) -> Result<ChatRef> {
    let title = input.title.as_deref().map(checked_title).transpose()?;
    let (mut tx, queues, census) = opening::lock_and_count(db, actor.site).await?;
    let sql = "SELECT t.chat_id, t.position, t.state FROM turns t JOIN chats c ON c.id = t.chat_id
               WHERE t.id = $1 AND t.site_id = $2 AND t.text IS NOT NULL AND c.key = coalesce($3, c.key)";
    let last =
        tx.query_opt(sql, &[&input.job_id, &actor.site, &input.chat_id]).await?.ok_or(Refusal::NotFound("job"))?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.start(census.others_open)?;
    ensure!(last.get::<_, TurnState>(2) == TurnState::Ended, Refusal::ChatRunning);

    let (from, position, first_event): (ChatId, i64, _) = (last.get(0), last.get(1), tx.site.last_event + 1);
    let sql = "SELECT coalesce(sum(pg_column_size(body)), 0) FROM turns t JOIN steps ON turn_id = t.id
               WHERE t.chat_id = $1 AND t.position <= $2 AND t.text IS NOT NULL";
    let (bytes, limit): (i64, _) = (tx.query_one(sql, &[&from, &position]).await?.get(0), limits::FORK_BYTES);
    ensure!(bytes <= limit as i64, Refusal::TooLarge { what: "The conversation to fork".to_owned(), limit });
    let fork = opening::open(&mut tx, census.next_key.clone(), title, Some(actor.member));
    tx.write(COPY_CONVERSATION, params![from, position, fork, first_event, actor.site]);
    tx.commit().await?;
    Ok(ChatRef { chat_id: census.next_key })
}
