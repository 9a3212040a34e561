//! The site as each landing left it.

use anyhow::Result;
use plait_agent::Landing;
use plait_db::{Db, Json, Row, SiteTx, params};
use plait_domain::{Actor, ChatId, ObjectId, SiteId, SitePath, TurnId};
use plait_protocol::{
    Refusal,
    sites::{Backup, BackupList, ListBackups},
};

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

/// A turn lands at most once, and is undone at most once.
pub(crate) async fn commit_of(db: &Db, site: SiteId, turn: TurnId) -> Result<Option<ObjectId>> {
    let sql =
        "SELECT commit FROM backups WHERE turn_id = $2 AND site_id = $1 AND NOT is_undone ORDER BY number DESC LIMIT 1";
    Ok(db.query_opt(sql, &[&site, &turn]).await?.map(|row| row.get(0)))
}

pub(crate) fn mark_undone(tx: &mut SiteTx, turn: TurnId, commit: ObjectId) {
    tx.write("UPDATE backups SET is_undone = true WHERE turn_id = $1 AND commit = $2", params![turn, commit]);
}

pub async fn list_backups(db: &Db, actor: Actor, input: ListBackups) -> Result<BackupList> {
    let before: i64 = input.before.map_or(Ok(i64::MAX), |id| id.parse()).map_err(|_| Refusal::NotFound("backup"))?;
    let sql = "SELECT number, commit, turn_id FROM backups WHERE site_id = $1 AND number < $2 ORDER BY number DESC LIMIT 1000";
    let backup =
        |row: &Row| Backup { backup_id: row.get::<_, i64>(0).to_string(), commit: row.get(1), job_id: row.get(2) };
    Ok(BackupList { backups: db.query(sql, &[&actor.site, &before]).await?.iter().map(backup).collect() })
}
