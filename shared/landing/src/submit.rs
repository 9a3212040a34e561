//! The ways that changes enter the merge queue.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use plait_agent::{Ending, Step};
use plait_credits::quota;
use plait_db::{Db, SiteTx};
use plait_domain::{
    Actor, ChatKey, Conflict, MergeReport, MergeRequestId, MergeState, ObjectId, Outcome, Permission, SiteCopy,
    SitePath, limits,
};
use plait_live::Hub;
use plait_merge::{Sides, merge_trees};
use plait_protocol::{
    Event, Refusal,
    chats::{ChatMerged, MergeChatChanges},
    decode_base64,
    files::UploadFile,
    jobs::{TurnUndone, UndoTurn},
    sites::{Landed, WriteFile},
    tasks::{ApplyTask, TaskApplied},
};
use plait_repo::{Draft, Edits, Mode, Node};
use plait_sites::{Feed, Platform, locks, packs};
use plait_turns::{Claim, Entry, Queues, append_steps, chats, jobs, tasks};
use tokio::{task::spawn_blocking, time::timeout};

use crate::{
    backups,
    request::{Source, enqueue, has_merging_turn},
};

/// What a turn leaves in its chat's copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Changes {
    None,
    ToMerge,
    /// An earlier turn's, which no agent has looked at in this one.
    ToKeep,
    /// A merge found them damaged, and the agent changed nothing. Another merge could no longer see that.
    Unrepaired,
}

/// Records a turn's last steps and gives up its claim. With no changes it ends here. The caller commits.
pub async fn finish_turn(db: &Db, claim: Claim, entry: Entry<'_>, changes: Changes, ending: &Ending) -> Result<SiteTx> {
    let (mut locked, mut queues) = Queues::lock(db, claim.site).await?;
    let tx = &mut locked;
    let is_awake = has_merging_turn(&queues, None);
    let turn = claim.turn_in(&mut queues)?;
    append_steps(tx, turn, entry)?;
    // No marker would stop this copy from landing without the work that the agent never got to settle.
    let outstanding = turn
        .merge
        .clone()
        .filter(|_| changes == Changes::Unrepaired || turn.dropped_work && ending.outcome != Outcome::Finished);
    turn.begin_merging(ending.clone());
    if turn.chat_key.is_task() {
        let report = entry
            .steps
            .iter()
            .rev()
            .find_map(|step| if let Step::Response(response) = step { Some(response.text()) } else { None });
        tasks::finish(tx, turn, ending.outcome, changes != Changes::None, &report.unwrap_or_default());
    } else if let Some(report) = outstanding {
        chats::keep_unmerged(tx, turn.chat, &turn.chat_key, Some(turn.id), &report);
        turn.end(ending.outcome, report);
    } else if changes == Changes::ToKeep {
        turn.end(ending.outcome, MergeReport::NOTHING);
    } else if changes == Changes::ToMerge {
        let source = Source::Turn { chat: turn.chat, key: turn.chat_key.clone(), turn: turn.id };
        enqueue(tx, &source, turn.member, entry.copy, is_awake);
    } else {
        chats::reset_copy(tx, turn.chat);
        turn.end(ending.outcome, MergeReport::NOTHING.after(turn.merge.as_ref()));
    }
    queues.store(tx).await;
    Ok(locked)
}

pub async fn merge_chat_changes(
    platform: &Platform,
    hub: &Hub,
    actor: Actor,
    input: MergeChatChanges,
) -> Result<ChatMerged> {
    let feed = Feed::listen(&platform.db, hub, actor.site).await;
    let (mut tx, queues, chat) = chats::lock_open(&platform.db, actor.site, &input.chat_id).await?;
    chats::Rules { actor: &actor, site: &tx.site, queues: &queues }.merge(&chat)?;
    let Some(copy) = chat.copy else {
        return Ok(ChatMerged { chat_id: chat.key, merge: MergeReport::NOTHING });
    };
    let request = enqueue(&mut tx, &Source::Unmerged { chat: chat.id, key: chat.key }, actor.member, copy, false);
    Ok(ChatMerged { chat_id: input.chat_id, merge: commit_and_wait(tx, feed, request).await? })
}

pub async fn apply_task(
    platform: &Platform,
    hub: &Hub,
    actor: Actor,
    ApplyTask { site_id, task_id }: ApplyTask,
) -> Result<TaskApplied> {
    ensure!(task_id.is_task(), Refusal::NotFound("task"));
    Ok(TaskApplied {
        merge: merge_chat_changes(platform, hub, actor, MergeChatChanges { site_id, chat_id: task_id }).await?.merge,
    })
}

pub async fn write_file(
    platform: &Platform,
    hub: &Hub,
    actor: Actor,
    WriteFile { path, content, .. }: WriteFile,
) -> Result<Landed> {
    let limit = limits::INLINE_FILES_BYTES;
    ensure!(content.len() <= limit, Refusal::TooLarge { what: "`content`".to_owned(), limit });
    put_file(platform, hub, actor, path, content.into(), false).await
}

pub async fn upload_file(
    platform: &Platform,
    hub: &Hub,
    actor: Actor,
    UploadFile { path, base64, .. }: UploadFile,
) -> Result<Landed> {
    let (content, limit) = (spawn_blocking(|| decode_base64(base64)).await??, limits::FILE_BYTES);
    ensure!(content.len() <= limit, Refusal::TooLarge { what: path.to_string(), limit });
    put_file(platform, hub, actor, path, content.into(), true).await
}

async fn put_file(
    platform: &Platform,
    hub: &Hub,
    actor: Actor,
    path: SitePath,
    content: Bytes,
    locks_it: bool,
) -> Result<Landed> {
    ensure!(path.is_content() || actor.standing.allows(Permission::EditSite), Refusal::NotContent);
    let lock = locks_it.then(|| path.clone());
    let (site, mut objects) = packs::open_head(platform, actor.site).await?;
    let writing = objects.on_own_thread(move |objects| {
        let is_executable = objects.find(site.head_tree, &path)?.is_some_and(|old| old.mode == Mode::Executable);
        let mode = if is_executable { Mode::Executable } else { Mode::File };
        let file = Node { mode, id: objects.write_blob(content)? };
        let edited = objects.edit(site.head_tree, &Edits::from([(path, Some(file))]))?;
        edited.clashes.first().map_or(Ok(edited.tree), |path| Err(clash(path).into()))
    });
    let tree = writing.await?;
    if tree == site.head_tree && lock.is_none() {
        return Ok(Landed { commit: site.head_commit });
    }

    let mut pack = packs::stage(platform, site.id, &objects, tree).await?;
    let feed = Feed::listen(&platform.db, hub, site.id).await;
    let mut tx = platform.db.lock_site(site.id).await?;
    quota::allow_growth(&mut tx, pack.size()).await?;
    pack.attach(&mut tx);
    tx.mark_built();
    if let Some(path) = &lock {
        locks::add(&mut tx, path).await?;
    }
    let request = enqueue(&mut tx, &Source::Write, actor.member, SiteCopy { base: site.head_commit, tree }, false);
    let report = commit_and_wait(tx, feed, request).await?;
    match (report.state, report.commit, report.conflicts.first()) {
        (_, Some(commit), _) => Ok(Landed { commit }),
        (_, _, Some(conflict)) => bail!(clash(&conflict.path)),
        (MergeState::Unmerged, ..) => bail!(Refusal::Unavailable),
        _ => Ok(Landed { commit: platform.db.site(site.id).await?.head_commit }),
    }
}

pub async fn undo_turn(platform: &Platform, hub: &Hub, actor: Actor, input: UndoTurn) -> Result<TurnUndone> {
    if let Some(job) = input.job_id {
        let (job, _) = jobs::read_job(&platform.db, actor.site, job, input.chat_id.as_ref()).await?;
        ensure!(job.status.has_ended(), Refusal::ChatRunning);
    }
    let chat = input.chat_id.unwrap_or_else(ChatKey::main);
    let Some((turn, commits)) = backups::undoable(&platform.db, actor.site, &chat, input.job_id).await? else {
        return Ok(TurnUndone { merge: MergeReport::NOTHING });
    };
    let (_, mut objects) = packs::open_head(platform, actor.site).await?;
    let reverse = match objects.on_own_thread(move |objects| reverse_of(objects, &commits)).await? {
        Ok(reverse) => reverse,
        Err(conflicts) => return Ok(TurnUndone { merge: MergeReport::unmerged(conflicts, Vec::new()) }),
    };
    let mut pack = packs::stage(platform, actor.site, &objects, reverse.tree).await?;

    let feed = Feed::listen(&platform.db, hub, actor.site).await;
    let mut tx = platform.db.lock_site(actor.site).await?;
    ensure!(!tx.site.terms.is_locked, Refusal::SiteLocked);
    pack.attach(&mut tx);
    let request = enqueue(&mut tx, &Source::Undo { turn }, actor.member, reverse, false);
    Ok(TurnUndone { merge: commit_and_wait(tx, feed, request).await? })
}

/// The newest of `commits` as a copy from which all of them are taken back, unless what landed between them is in the way.
fn reverse_of(objects: &mut Draft, commits: &[ObjectId]) -> Result<Result<SiteCopy, Vec<Conflict>>> {
    let mut tree = objects.tree_of(objects.parent_of(commits[0])?)?;
    for commit in &commits[1..] {
        let sides =
            Sides { base: objects.tree_of(*commit)?, site: tree, chat: objects.tree_of(objects.parent_of(*commit)?)? };
        match merge_trees(objects, sides)? {
            merged if merged.conflicts.is_empty() => tree = merged.tree,
            merged => return Ok(Err(merged.conflicts)),
        }
    }
    Ok(Ok(SiteCopy { base: commits[0], tree }))
}

fn clash(path: &SitePath) -> Refusal {
    Refusal::InvalidInput(format!("{path} cannot be both a file and a folder."))
}

async fn commit_and_wait(tx: SiteTx, mut feed: Feed, request: MergeRequestId) -> Result<MergeReport> {
    feed.start_after(tx.commit().await?.last_event);
    let settled = feed.find(|event| match event {
        Event::MergeSettled { request_id, merge, .. } if request_id == request => Some(merge),
        _ => None,
    });
    let report = timeout(Duration::from_secs(limits::WAIT_SECONDS), settled).await;
    Ok(report.ok().flatten().ok_or(Refusal::MergePending)?)
}
