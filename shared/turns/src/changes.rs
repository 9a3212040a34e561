//! A chat's changed files, their states, and who else is editing them.

use std::collections::HashSet;

use anyhow::Result;
use plait_db::{Db, SiteTx};
use plait_domain::{Actor, ChatId, FileChange, MergePhase, MergeReport, MergeState, SitePath, TurnState};
use plait_protocol::{
    LiveEvent,
    chats::{ChangeList, ChangedFile, FileState, ListChanges},
    files::{Diff, DiffChat, ReadChatFile},
    sites::FileContent,
};
use plait_repo::EMPTY_TREE;
use plait_sites::Platform;

use crate::{Queues, Turn, chats};

pub async fn list_changes(db: &Db, actor: Actor, input: ListChanges) -> Result<ChangeList> {
    let (_locked, queues, chat) = chats::lock_open(db, actor.site, &input.chat_id).await?;
    let turns: Vec<&Turn> = queues.iter().collect();
    let files = match queues.holders().find(|turn| turn.chat == chat.id).filter(|_| chat.unmerged.is_none()) {
        Some(turn) => files_of(turn, &turns),
        None => describe(chat.id, &chat.changes, chat.unmerged.as_ref(), &turns),
    };
    Ok(ChangeList { chat_id: chat.key, files })
}

pub async fn diff_chat(platform: &Platform, actor: Actor, input: DiffChat) -> Result<Diff> {
    let copy = chats::lock_open(&platform.db, actor.site, &input.chat_id).await?.2.copy;
    let Some(copy) = copy else { return Ok(Diff::default()) };
    plait_sites::diff(platform, actor.site, move |objects| {
        Ok([objects.find_tree_of(copy.base)?.unwrap_or(EMPTY_TREE), copy.tree])
    })
    .await
}

pub async fn read_chat_file(platform: &Platform, actor: Actor, input: ReadChatFile) -> Result<FileContent> {
    let copy = chats::lock_open(&platform.db, actor.site, &input.chat_id).await?.2.copy;
    plait_sites::read_text(platform, actor.site, copy.map(|copy| copy.tree), input.path).await
}

impl Queues {
    /// Each file that `turn` and another running chat have both changed, with that chat's name.
    pub fn shared_files(&self, turn: &Turn) -> Vec<(SitePath, String)> {
        let own: HashSet<_> = turn.changes.iter().map(|change| &change.path).collect();
        let shared = |other: &Turn| {
            let name = other.chat_title.as_ref().map_or(other.chat_key.to_string(), |title| format!("{title:?}"));
            let paths = other.changes.iter().filter(|change| own.contains(&change.path));
            paths.map(|change| (change.path.clone(), name.clone())).collect::<Vec<_>>()
        };
        self.holders().filter(|other| other.id != turn.id && other.parent.is_none()).flat_map(shared).collect()
    }
}

/// Tells clients of each running or just ended chat whose list differs from what it was.
pub(crate) fn announce(tx: &mut SiteTx, before: &[&Turn], after: &[&Turn]) {
    for was in before.iter().filter(|turn| turn.slot.is_some()) {
        let Some(turn) = after.iter().find(|turn| turn.id == was.id) else { continue };
        let files = files_of(turn, after);
        if files != files_of(was, before) {
            let (site, event) =
                (tx.site.id, LiveEvent::ChangesUpdated(ChangeList { chat_id: turn.chat_key.clone(), files }));
            tx.after_commit(move |live| live.publish_live(site, &event));
        }
    }
}

fn files_of(turn: &Turn, turns: &[&Turn]) -> Vec<ChangedFile> {
    let is_current = turn.state == TurnState::Ended
        || matches!(turn.phase, Some(MergePhase::Resolving | MergePhase::Fixing | MergePhase::Checking));
    describe(turn.chat, &turn.changes, turn.merge.as_ref().filter(|_| is_current), turns)
}

fn describe(chat: ChatId, changes: &[FileChange], merge: Option<&MergeReport>, turns: &[&Turn]) -> Vec<ChangedFile> {
    let in_the_way: HashSet<&SitePath> = match merge {
        Some(merge) if merge.state == MergeState::Nothing => return Vec::new(),
        Some(merge) if merge.state == MergeState::Unmerged => merge
            .conflicts
            .iter()
            .map(|conflict| &conflict.path)
            .chain(merge.problems.iter().map(|problem| &problem.path))
            .collect(),
        _ => HashSet::new(),
    };
    let others = turns.iter().filter(|other| other.chat != chat && other.slot.is_some() && other.parent.is_none());
    let others: Vec<(_, HashSet<_>)> =
        others.map(|other| (&other.chat_key, other.changes.iter().map(|change| &change.path).collect())).collect();
    let file = |FileChange { path, deleted }: &FileChange| {
        let state = match merge.map(|merge| merge.state) {
            Some(MergeState::Merged) => FileState::Merged,
            _ if in_the_way.contains(path) => FileState::Conflict,
            _ if *deleted => FileState::Deleted,
            _ => FileState::Changed,
        };
        let also_edited_in =
            others.iter().filter(|(_, paths)| paths.contains(path)).map(|(key, _)| (*key).clone()).collect();
        ChangedFile { path: path.clone(), state, also_edited_in }
    };
    // Where the site's version was kept, the copy no longer differs from it.
    let listed: HashSet<_> = changes.iter().map(|change| &change.path).collect();
    let given_way = in_the_way.difference(&listed).map(|path| FileChange { path: (*path).clone(), deleted: false });
    let mut files: Vec<_> = changes.iter().map(file).chain(given_way.map(|change| file(&change))).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}
