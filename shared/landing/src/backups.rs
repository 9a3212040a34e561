//! The site as each landing left it.

use anyhow::Result;
use plait_db::{Db, Row, SiteTx, params};
use plait_domain::{Actor, TurnId};
use plait_protocol::{
    Refusal,
    sites::{Backup, BackupList, ListBackups},
};

pub(crate) fn record(tx: &mut SiteTx, turn: Option<TurnId>) {
    let (site, commit) = (tx.site.id, tx.site.head_commit);
    tx.write("INSERT INTO backups (site_id, commit, turn_id) VALUES ($1, $2, $3)", params![site, commit, turn]);
}

pub async fn list_backups(db: &Db, actor: Actor, input: ListBackups) -> Result<BackupList> {
    let before: i64 = input.before.map_or(Ok(i64::MAX), |id| id.parse()).map_err(|_| Refusal::NotFound("backup"))?;
    let sql = "SELECT number, commit, turn_id FROM backups WHERE site_id = $1 AND number < $2 ORDER BY number DESC LIMIT 1000";
    let backup =
        |row: &Row| Backup { backup_id: row.get::<_, i64>(0).to_string(), commit: row.get(1), job_id: row.get(2) };
    Ok(BackupList { backups: db.query(sql, &[&actor.site, &before]).await?.iter().map(backup).collect() })
}
