//! Background tasks. Each is a chat of its own, with its own slots, whose changes wait for a person.

use anyhow::{Result, ensure};
use plait_db::{Db, Json, Query, Row, SiteTx, params};
use plait_domain::{
    Actor, ChatId, ChatKey, MemberId, MergeReport, Mode, Outcome, SiteId, StopReason, TurnState, limits, text,
};
use plait_protocol::{
    Event, Marker, MarkerKind, Refusal, Stage, StageStatus,
    chats::Unmerged,
    check_text,
    tasks::{StartTask, Task, TaskList, TaskState},
};
use plait_sites::Platform;

use crate::{
    Claim, Queues, Turn,
    chats::{self, Rules},
    markers,
    queues::UNENDED_TURNS,
    sending::{Placement, Sending},
    turn::{Wait, Words},
};

const SUMMARY_BYTES: usize = 1500;

pub async fn start_task(
    platform: &Platform,
    actor: Actor,
    StartTask { chat_id, text, title, queue, .. }: StartTask,
) -> Result<Task> {
    let sending = Sending::lock(platform, actor.site, actor.member, &chat_id).await?;
    ensure!(queue || !is_full(&sending.queues), Refusal::TaskLimit);
    start(platform, sending, actor.member, title, text, false).await
}

/// For an agent, whose task waits for a person's consent if it cannot start at once.
pub async fn propose_task(platform: &Platform, claim: Claim, turn: &Turn, title: &str, text: &str) -> Result<Task> {
    let mut sending = Sending::lock(platform, claim.site, turn.member, &turn.chat_key).await?;
    claim.turn_in(&mut sending.queues)?;
    let needs_consent = is_full(&sending.queues);
    start(
        platform,
        sending,
        turn.member,
        Some(title.chars().take(limits::TITLE_CHARS).collect()),
        text.to_owned(),
        needs_consent,
    )
    .await
}

fn is_full(queues: &Queues) -> bool {
    queues.iter().filter(|turn| turn.chat_key.is_task() && !turn.wait.is_paused).count()
        >= limits::RUNNING_TASKS_PER_SITE
}

async fn start(
    platform: &Platform,
    mut sending: Sending<'_>,
    member: MemberId,
    title: Option<String>,
    text: String,
    is_paused: bool,
) -> Result<Task> {
    check_text("text", &text, limits::MESSAGE_CHARS)?;
    let title = chats::checked_title(&title.unwrap_or_else(|| text::one_line(&text, limits::TITLE_CHARS - 1)))?;
    let (tx, parent, limit) = (&mut sending.tx, &sending.chat, limits::OPEN_TASKS_PER_SITE);
    ensure!(parent.is_open && parent.parent.is_none(), Refusal::NotFound("chat"));
    // A task spends the workspace's credits in its chat's name, so it needs whatever a message there would.
    sending.sender.check(platform, &tx.site, parent, &Default::default())?;

    let (site, id) = (tx.site.id, ChatId::generate());
    let sql = "SELECT count(*), count(*) FILTER (WHERE parent_key IS NOT NULL AND task_end IS NULL) FROM chats WHERE site_id = $1";
    let counts = tx.query_one(sql, &[&site]).await?;
    ensure!(
        counts.get::<_, i64>(1) < limit,
        Refusal::TooMany { what: "tasks that are neither applied nor discarded", limit }
    );
    let key = ChatKey::of_task(counts.get::<_, i64>(0) + 1);
    tx.write(
        "INSERT INTO chats (id, site_id, key, title, title_source, started_by, parent_key, model)
         SELECT $1, site_id, $2, $3, 'person', $4, key, model FROM chats WHERE id = $5",
        params![id, key.clone(), title, member, parent.id],
    );
    sending.chat = chats::find(tx, &key).await?;
    let placement = Placement { mode: Some(Mode::Build), wait: Wait { is_paused, ..Wait::default() }, follows: None };
    sending.send(Words { text, context: Default::default(), idempotency_key: None }, placement).await?;
    read(&platform.db, site, &key).await
}

pub async fn confirm_task(db: &Db, actor: Actor, task: ChatKey) -> Result<Task> {
    ensure!(task.is_task(), Refusal::NotFound("task"));
    crate::waiting::set_queue_paused(db, actor, task.clone(), false).await?;
    read(db, actor.site, &task).await
}

pub async fn discard_task(db: &Db, actor: Actor, task: ChatKey) -> Result<Task> {
    ensure!(task.is_task(), Refusal::NotFound("task"));
    let (mut tx, mut queues, chat) = chats::lock_open(db, actor.site, &task).await?;
    Rules { actor: &actor, site: &tx.site, queues: &queues }.close(&chat)?;
    if !chat.has_ended {
        for waiting in queues.iter_mut().filter(|turn| turn.chat == chat.id) {
            waiting.end(Outcome::Stopped, MergeReport::NOTHING);
            waiting.stop_reason = Some(StopReason::Removed);
        }
        queues.store(&mut tx).await;
        chats::discard(&mut tx, &actor, &chat);
        tx.commit().await?;
    }
    read(db, actor.site, &task).await
}

/// Ends a task's turn without a merge. `report` is the agent's last text.
pub fn finish(tx: &mut SiteTx, turn: &mut Turn, outcome: Outcome, has_changes: bool, report: &str) {
    if !has_changes {
        chats::reset_copy(tx, turn.chat);
        turn.copy = None;
    }
    turn.end(outcome, if has_changes { MergeReport::unmerged(Vec::new(), Vec::new()) } else { MergeReport::NOTHING });
    note_end(tx, turn, report);
}

/// Tells the parent chat that `turn` has ended, if it is a task's.
pub(crate) fn note_end(tx: &mut SiteTx, turn: &Turn, report: &str) {
    let Some(parent) = turn.parent.clone() else { return };
    let how = match (turn.outcome, &turn.error) {
        (Some(Outcome::Finished), _) => "finished".to_owned(),
        (_, Some(error)) => format!("failed ({error})"),
        _ => "was stopped".to_owned(),
    };
    let changes = if turn.copy.is_some() { "Its changes wait for review." } else { "It changed nothing." };
    let title = turn.chat_title.as_deref().unwrap_or_default();
    let text = format!("The task {title:?} {how}. {changes} {}", text::head(report.trim(), SUMMARY_BYTES));
    let marker = Marker { task_id: Some(turn.chat_key.clone()), ..Marker::new(MarkerKind::TaskEnded, text.trim_end()) };
    markers::add(tx, parent, marker);
}

/// As far as a task's turns among the queues say; `None` if they say nothing.
pub(crate) fn state_of<'a>(turns: impl Iterator<Item = &'a Turn>) -> Option<TaskState> {
    let state = |turn: &Turn| match turn.state {
        TurnState::Ended if turn.stop_reason == Some(StopReason::Removed) && turn.copy.is_none() => {
            (0, TaskState::Discarded)
        }
        TurnState::Ended if turn.copy.is_none() => (1, TaskState::NoChanges),
        TurnState::Ended => (2, TaskState::InReview),
        TurnState::Waiting if turn.wait.is_paused && turn.copy.is_some() => (2, TaskState::InReview),
        TurnState::Waiting if turn.wait.is_paused => (3, TaskState::Proposed),
        TurnState::Waiting => (4, TaskState::Queued),
        TurnState::Ready | TurnState::Running | TurnState::Merging => (5, TaskState::Running),
    };
    turns.map(state).max_by_key(|(rank, _)| *rank).map(|(_, state)| state)
}

/// Records and announces a task's new state.
pub fn announce(tx: &mut SiteTx, task_id: ChatKey, state: TaskState) {
    let (site, end) = (tx.site.id, ENDS.iter().find(|(end, _)| *end == state).map(|(_, name)| *name));
    tx.write(
        "UPDATE chats SET task_end = $3::text::task_end WHERE site_id = $1 AND key = $2",
        params![site, task_id.clone(), end],
    );
    tx.emit(Event::TaskUpdated { task_id, state, stages: stages(state) });
}

const ENDS: [(TaskState, &str); 3] =
    [(TaskState::Applied, "applied"), (TaskState::Discarded, "discarded"), (TaskState::NoChanges, "no_changes")];

fn stages(state: TaskState) -> Vec<Stage> {
    use StageStatus::*;
    let statuses = match state {
        TaskState::Proposed | TaskState::Queued => [Pending, Pending, Pending],
        TaskState::Running => [Active, Pending, Pending],
        TaskState::InReview => [Done, Active, Pending],
        TaskState::Applied => [Done, Done, Done],
        TaskState::Discarded => [Done, Failed, Pending],
        TaskState::NoChanges => [Done, Pending, Pending],
    };
    ["Work", "Review", "Merge"]
        .into_iter()
        .zip(statuses)
        .map(|(text, status)| Stage { text: text.to_owned(), status })
        .collect()
}

pub async fn list_tasks(db: &Db, site: SiteId) -> Result<TaskList> {
    Ok(TaskList { tasks: find(db, site, None).await? })
}

async fn read(db: &Db, site: SiteId, task: &ChatKey) -> Result<Task> {
    Ok(find(db, site, Some(task)).await?.pop().ok_or(Refusal::NotFound("task"))?)
}

async fn find(db: &Db, site: SiteId, only: Option<&ChatKey>) -> Result<Vec<Task>> {
    let sql = "SELECT key, parent_key, title, started_by, task_end::text, unmerged,
                   (SELECT id FROM turns WHERE chat_id = c.id AND text IS NOT NULL ORDER BY position DESC LIMIT 1)
               FROM (SELECT * FROM chats WHERE site_id = $1 AND parent_key IS NOT NULL AND key = coalesce($2, key)
                     ORDER BY task_end IS NULL DESC, id DESC LIMIT 100) c
               ORDER BY id DESC";
    let reads: [Query; 2] = [(UNENDED_TURNS, &[&site]), (sql, &[&site, &only])];
    let (_, [turns, rows]) = db.site_reading(site, reads).await?;
    let queues = Queues::from_rows(&turns);
    let task = |row: &Row| {
        let task_id: ChatKey = row.get(0);
        let end = ENDS.iter().find(|(_, name)| row.get::<_, Option<&str>>(4) == Some(name)).map(|(end, _)| *end);
        let state =
            state_of(queues.iter().filter(|turn| turn.chat_key == task_id)).or(end).unwrap_or(TaskState::InReview);
        let unmerged = row
            .get::<_, Option<Json<MergeReport>>>(5)
            .map(|Json(MergeReport { conflicts, problems, .. })| Unmerged { conflicts, problems });
        Task {
            task_id,
            chat_id: row.get(1),
            title: row.get(2),
            started_by: row.get(3),
            job_id: row.get(6),
            state,
            stages: stages(state),
            unmerged,
        }
    };
    Ok(rows.iter().map(task).collect())
}
