//! A site's open chats as one member sees them, with the reason for everything that they cannot do.

use anyhow::Result;
use plait_credits::quota;
use plait_db::{Db, Query, Row};
use plait_domain::{Actor, ChatKey, JobStatus, MergeReport, TurnState};
use plait_protocol::{
    Operation, Problem, Refusal,
    chats::{self as wire, *},
    jobs::SendMessage,
};

use super::{Chat, Rules, UNTITLED, chat_columns, rules::refuse_if};
use crate::{Queues, queues::UNENDED_TURNS};

const OPEN_CHATS: &str = concat!(
    "SELECT ",
    chat_columns!(),
    ", c.title, EXISTS (SELECT FROM turns WHERE chat_id = c.id AND text IS NOT NULL) AS has_messages,
         (SELECT admitted_at FROM turns WHERE chat_id = c.id AND slot IS NOT NULL),
         last.id AS last_job, last.outcome,
         coalesce(last.position > coalesce(own.read_position, 0) AND last.ended_at > m.created_at, false) AS is_unread
     FROM chats c JOIN members m ON m.id = $2
     LEFT JOIN chat_members own ON own.chat_id = c.id AND own.member_id = $2
     LEFT JOIN LATERAL (
         SELECT id, outcome, position, ended_at FROM turns
         WHERE chat_id = c.id AND text IS NOT NULL AND state = 'ended' AND epoch > 0 ORDER BY position DESC LIMIT 1
     ) last ON true
     WHERE c.site_id = $1 AND c.is_open ORDER BY c.id"
);

pub async fn list_chats(db: &Db, actor: Actor) -> Result<ChatList> {
    let reads: [Query; 2] = [(UNENDED_TURNS, &[&actor.site]), (OPEN_CHATS, &[&actor.site, &actor.member])];
    let (site, [turns, rows]) = db.site_reading(actor.site, reads).await?;
    let stored = match site.terms.workspace_bytes {
        Some(_) => db.query(quota::STORED_BYTES, &[&site.workspace]).await?,
        None => Vec::new(),
    };
    let (queues, growth) = (Queues::from_rows(&turns), quota::check_growth(site.terms, &stored, 0));
    let rules = Rules { actor: &actor, site: &site, queues: &queues };

    let others = rows.iter().filter(|row| !row.get::<_, ChatKey>("key").is_main()).count();
    let chats: Vec<_> = rows.iter().map(|row| describe(&rules, row, others as i64, &growth)).collect();
    let start = if others == chats.len() { rules.reopen_main() } else { rules.start(others as i64) };
    let start_refusal = refusal::<CreateChat>(&actor, start).map(|(_, problem)| problem);
    let started = |row: &Row| Some((row.get::<_, Option<std::time::SystemTime>>("admitted_at")?, row.get("key")));
    Ok(ChatList {
        can_start_chat: start_refusal.is_none(),
        start_refusal,
        open_chat_limit: site.terms.open_chats,
        running_chat_limit: site.terms.running_chats,
        live_chat_id: rows.iter().filter_map(started).min().map(|(_, key)| key),
        last_event_id: site.last_event,
        chats,
    })
}

fn describe(rules: &Rules, row: &Row, others: i64, growth: &Result<(), Refusal>) -> wire::Chat {
    let (Rules { actor, site, queues }, chat) = (rules, Chat::from_row(row));
    let would_wait = queues.is_running(chat.id) || queues.holders().count() >= site.terms.running_chats as usize;
    let room = if would_wait { queues.check_room(actor.member) } else { Ok(()) };
    let refusals = [
        refusal::<SendMessage>(actor, rules.send(&chat).and(growth.clone()).and(room)),
        refusal::<RenameChat>(actor, rules.rename(&chat)),
        refusal::<ForkChat>(actor, rules.start(others)),
        refusal::<SetSpendingCap>(actor, rules.cap(&chat)),
        refusal::<MergeChatChanges>(actor, rules.merge(&chat)),
        refusal::<DiscardChatChanges>(actor, rules.close(&chat)),
        refusal::<ClearSiteChat>(actor, rules.clear(&chat, row.get("has_messages"))),
        refusal::<ArchiveChat>(actor, rules.close(&chat)),
    ];
    let last_job = |job_id| LastJob { job_id, status: JobStatus::of(TurnState::Ended, true, row.get("outcome")) };
    wire::Chat {
        title: row.get::<_, Option<&str>>("title").unwrap_or(UNTITLED).to_owned(),
        mode: chat.mode,
        running_job_id: queues.holders().find(|turn| turn.chat == chat.id).map(|turn| turn.id),
        unmerged: chat.unmerged.map(|MergeReport { conflicts, problems, .. }| Unmerged { conflicts, problems }),
        started_by: chat.started_by,
        is_read_only: site.terms.makes_read_only(&chat.key),
        waiting_messages: queues.waiting_in(chat.id).count(),
        is_paused: queues.is_paused(chat.id),
        last_job: row.get::<_, Option<_>>("last_job").map(last_job),
        is_unread: row.get("is_unread"),
        spent: chat.spent,
        spending_cap: chat.spending_cap,
        refusals: refusals.into_iter().flatten().collect(),
        chat_key: chat.key,
    }
}

/// The operation's own scope and permission are checked ahead of `verdict`, as they are when it is called.
fn refusal<Op: Operation>(actor: &Actor, verdict: Result<(), Refusal>) -> Option<(String, Problem)> {
    let has_scope = Op::RULE.scope.is_none_or(|scope| actor.caller.scopes.contains(scope));
    let has_role = refuse_if(!actor.standing.allows(Op::RULE.permission), Refusal::RoleTooLow);
    let refusal = refuse_if(!has_scope, Refusal::MissingScope).and(has_role).and(verdict).err()?;
    Some((Op::NAME.to_owned(), Problem::from(&refusal)))
}
