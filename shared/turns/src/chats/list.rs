//! A site's open chats as one member sees them, with the reason for everything that they cannot do.

use std::collections::BTreeMap;

use anyhow::Result;
use plait_db::{Query, Row};
use plait_domain::{Actor, ChatKey, JobStatus, MergeReport, TurnState};
use plait_protocol::{
    Answer, Operation, Problem, Refusal,
    chats::{self as wire, *},
    follow_ups::*,
    jobs::{CompactChat, SendMessage},
    models::SetChatModel,
};
use plait_sites::Platform;

use super::{Chat, Rules, UNTITLED, chat_columns, rules::refuse_if};
use crate::{
    Queues, Turn,
    follow_ups::{FollowUp, latest_turn},
    queues::UNENDED_TURNS,
    sending::{Sender, sender_columns},
    turn::turn_columns,
};

const OPEN_CHATS: &str = concat!(
    "SELECT ",
    chat_columns!(),
    ", EXISTS (SELECT FROM turns WHERE chat_id = c.id AND text IS NOT NULL) AS has_messages,
         last.id AS last_job, last.outcome,
         coalesce(last.position > coalesce(own.read_position, 0) AND last.ended_at > m.created_at, false) AS is_unread
     FROM chats c JOIN members m ON m.id = $2
     LEFT JOIN chat_members own ON own.chat_id = c.id AND own.member_id = $2
     LEFT JOIN LATERAL (
         SELECT id, outcome, position, ended_at FROM turns
         WHERE chat_id = c.id AND text IS NOT NULL AND state = 'ended' AND epoch > 0 ORDER BY position DESC LIMIT 1
     ) last ON true
     WHERE c.site_id = $1 AND c.is_open AND c.parent_key IS NULL ORDER BY c.id"
);

/// Each open chat's latest job that has started.
const LATEST_TURNS: &str = concat!(
    "SELECT ",
    turn_columns!(),
    " FROM chats c JOIN turns t ON t.id = ",
    latest_turn!(),
    " WHERE c.site_id = $1 AND c.is_open AND c.parent_key IS NULL"
);

pub async fn list_chats(platform: &Platform, actor: Actor) -> Result<ChatList> {
    let reads: [Query; 4] = [
        (UNENDED_TURNS, &[&actor.site]),
        (LATEST_TURNS, &[&actor.site]),
        (concat!("SELECT ", sender_columns!(), " FROM sites s WHERE s.id = $1"), &[&actor.site, &actor.member]),
        (OPEN_CHATS, &[&actor.site, &actor.member]),
    ];
    let (site, [turns, latest, sender, rows]) = platform.db.site_reading(actor.site, reads).await?;
    let (queues, sender) = (Queues::from_rows(&turns), Sender::from_row(actor.member, &sender[0]));
    let (rules, latest) =
        (Rules { actor: &actor, site: &site, queues: &queues }, Vec::from_iter(latest.iter().map(Turn::from_row)));

    let others = rows.iter().filter(|row| !row.get::<_, ChatKey>("key").is_main()).count();
    let described = |row: &Row| {
        let chat = Chat::from_row(row);
        let send = sender.check(platform, &site, &chat, &Default::default()).map(drop);
        let refusals = refusals(
            &rules,
            &chat,
            row.get("has_messages"),
            others as i64,
            send,
            latest.iter().find(|turn| turn.chat == chat.id),
        );
        describe(&rules, row, chat, refusals)
    };
    let chats: Vec<_> = rows.iter().map(described).collect();
    let start = if others == chats.len() { rules.reopen_main() } else { rules.start(others as i64) };
    let start_refusal = refusal::<CreateChat>(&actor, start).map(|(_, problem)| problem);
    Ok(ChatList {
        can_start_chat: start_refusal.is_none(),
        start_refusal,
        open_chat_limit: site.terms.open_chats,
        running_chat_limit: site.terms.running_chats,
        live_chat_id: queues.live_turn(&site).map(|turn| turn.chat_key.clone()),
        last_event_id: site.last_event,
        chats,
    })
}

fn refusals(
    rules: &Rules,
    chat: &Chat,
    has_messages: bool,
    others: i64,
    send: Result<(), Refusal>,
    latest: Option<&Turn>,
) -> BTreeMap<String, Problem> {
    let Rules { actor, site, queues } = rules;
    let would_wait = queues.is_running(chat.id) || queues.running(false) >= site.terms.running_chats as usize;
    let send = send.and(if would_wait { queues.check_room(actor.member) } else { Ok(()) });
    let follow = |follow_up: FollowUp| {
        latest.map_or(Err(Refusal::ChatEmpty), |latest| follow_up.check(latest, queues)).and(send.clone())
    };
    let refusals = [
        refusal::<SendMessage>(actor, send.clone()),
        refusal::<CompactChat>(actor, refuse_if(!has_messages, Refusal::ChatEmpty).and(send.clone())),
        refusal::<AnswerQuestion>(actor, follow(FollowUp::Answer(Answer::default()))),
        refusal::<ApprovePlan>(actor, follow(FollowUp::ApprovePlan)),
        refusal::<RetryJob>(actor, follow(FollowUp::Retry)),
        refusal::<ContinueJob>(actor, follow(FollowUp::Continue)),
        refusal::<GetUnstuck>(actor, follow(FollowUp::Unstuck)),
        refusal::<RenameChat>(actor, Rules::change(site, chat)),
        refusal::<SetChatModel>(actor, Rules::change(site, chat)),
        refusal::<ForkChat>(actor, rules.start(others)),
        refusal::<SetSpendingCap>(actor, rules.cap(chat)),
        refusal::<MergeChatChanges>(actor, rules.merge(chat)),
        refusal::<DiscardChatChanges>(actor, rules.close(chat)),
        refusal::<ClearSiteChat>(actor, rules.clear(chat, has_messages)),
        refusal::<ArchiveChat>(actor, rules.close(chat)),
    ];
    refusals.into_iter().flatten().collect()
}

fn describe(
    Rules { site, queues, .. }: &Rules,
    row: &Row,
    chat: Chat,
    refusals: BTreeMap<String, Problem>,
) -> wire::Chat {
    let last_job = |job_id| LastJob { job_id, status: JobStatus::of(TurnState::Ended, true, row.get("outcome")) };
    wire::Chat {
        title: chat.title.unwrap_or_else(|| UNTITLED.to_owned()),
        mode: chat.mode,
        model: chat.model,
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
        refusals,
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
