//! The site as each landing left it.

use anyhow::Result;
use plait_agent::Landing;
use plait_db::{Db, Json, Row, SiteTx, params};
use plait_domain::{Actor, ChatId, ChatKey, ObjectId, Permission, SiteId, SitePath, TurnId, text};
use plait_protocol::{
    Marker, MarkerKind, Refusal,
    files::{Diff, DiffBackup},
    sites::{Backup, BackupList, ListBackups},
};
use plait_sites::Platform;
use plait_turns::{chats, markers};

/// Changes that a person merges by hand count as those of their chat's last turn.
pub(crate) fn record(tx: &mut SiteTx, turn: Option<TurnId>, chat: Option<ChatId>, paths: Vec<SitePath>) {
    let (site, commit) = (tx.site.id, tx.site.head_commit);
    tx.write(
        "INSERT INTO backups (site_id, commit, paths, turn_id) VALUES ($1, $2, $3, coalesce($4, (
             SELECT id FROM turns WHERE chat_id = $5 AND text IS NOT NULL AND epoch > 0 ORDER BY position DESC LIMIT 1
         )))",
        params![site, commit, Json(paths), turn, chat],
    );
}

/// The latest 500 landings after `commit` and up to `head`, oldest first.
pub async fn landings_since(db: &Db, site: SiteId, commit: ObjectId, head: ObjectId) -> Result<Vec<Landing>> {
    if commit == head {
        return Ok(Vec::new());
    }
    let sql = "SELECT b.commit, b.paths, (SELECT left(text, 600) FROM turns WHERE id = b.turn_id)
               FROM backups b
               WHERE b.site_id = $1 AND b.number > coalesce((
                   SELECT number FROM (SELECT number, commit FROM backups WHERE site_id = $1 ORDER BY number DESC LIMIT 500) r
                   WHERE commit = $2 LIMIT 1
               ), 0)
               ORDER BY b.number DESC LIMIT 500";
    let rows = db.query(sql, &[&site, &commit]).await?;
    let between = rows.iter().skip_while(|row| row.get::<_, ObjectId>(0) != head);
    let mut landings: Vec<_> =
        between.map(|row| Landing { request: row.get(2), paths: row.get::<_, Json<_>>(1).0 }).collect();
    landings.reverse();
    Ok(landings)
}

/// A turn's landings that have not been undone, newest first. With no `turn`, those of the chat's latest that has any.
pub(crate) async fn undoable(
    db: &Db,
    site: SiteId,
    chat: &ChatKey,
    turn: Option<TurnId>,
) -> Result<Option<(TurnId, Vec<ObjectId>)>> {
    let latest = "SELECT t.id FROM turns t JOIN backups b ON b.turn_id = t.id AND NOT b.is_undone
                  WHERE t.chat_id = $1 AND t.text IS NOT NULL ORDER BY t.position DESC LIMIT 1";
    let turn = match turn {
        None => db.query_opt(latest, &[&chats::open_chat_id(db, site, chat).await?]).await?.map(|row| row.get(0)),
        given => given,
    };
    let sql = "SELECT commit FROM backups WHERE turn_id = $2 AND site_id = $1 AND NOT is_undone ORDER BY number DESC";
    let commits: Vec<_> = db.query(sql, &[&site, &turn]).await?.iter().map(|row| row.get(0)).collect();
    Ok(turn.zip((!commits.is_empty()).then_some(commits)))
}

/// `commit` is the newest of those that were undone.
pub(crate) async fn mark_undone(tx: &mut SiteTx, turn: TurnId, commit: ObjectId) -> Result<()> {
    tx.write(
        "UPDATE backups SET is_undone = true
         WHERE turn_id = $1 AND number <= (SELECT max(number) FROM backups WHERE turn_id = $1 AND commit = $2)",
        params![turn, commit],
    );
    let sql = "SELECT coalesce(c.parent_key, c.key), left(t.text, 200) FROM turns t JOIN chats c ON c.id = t.chat_id
               WHERE t.id = $1 AND t.text IS NOT NULL";
    if let Some(row) = tx.query_opt(sql, &[&turn]).await? {
        let text = format!("The changes for {:?} were undone.", text::one_line(row.get(1), 120));
        markers::add(tx, row.get(0), Marker { job_id: Some(turn), ..Marker::new(MarkerKind::Undone, text) });
    }
    Ok(())
}

pub async fn list_backups(db: &Db, actor: Actor, input: ListBackups) -> Result<BackupList> {
    let before = input.before.as_deref().map_or(Ok(i64::MAX), number_of)?;
    let sql = "SELECT number, commit, turn_id, created_at, paths, is_undone, (SELECT left(text, 200) FROM turns WHERE id = turn_id AND $3)
               FROM backups WHERE site_id = $1 AND number < $2 ORDER BY number DESC LIMIT 1000";
    let backup = |row: &Row| Backup {
        backup_id: row.get::<_, i64>(0).to_string(),
        commit: row.get(1),
        job_id: row.get(2),
        at: row.get(3),
        paths: row.get::<_, Json<_>>(4).0,
        is_undone: row.get(5),
        request: row.get(6),
    };
    let rows = db.query(sql, &[&actor.site, &before, &actor.standing.allows(Permission::ReadChats)]).await?;
    Ok(BackupList { backups: rows.iter().map(backup).collect() })
}

pub async fn diff_backup(platform: &Platform, actor: Actor, input: DiffBackup) -> Result<Diff> {
    let sql = "SELECT commit FROM backups WHERE site_id = $1 AND number = $2";
    let row = platform.db.query_opt(sql, &[&actor.site, &number_of(&input.backup_id)?]).await?;
    let commit = row.ok_or(Refusal::NotFound("backup"))?.get(0);
    plait_sites::diff(platform, actor.site, move |objects| {
        Ok([objects.tree_of(objects.parent_of(commit)?)?, objects.tree_of(commit)?])
    })
    .await
}

fn number_of(backup_id: &str) -> Result<i64, Refusal> {
    backup_id.parse().map_err(|_| Refusal::NotFound("backup"))
}
