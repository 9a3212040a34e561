//! A chat's versions of files where the site's version won. They are kept until the chat is closed.

use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use plait_db::{Db, Json, Row, SiteTx, params};
use plait_domain::{Actor, LostVersion};
use plait_protocol::{
    Refusal,
    chats::{self as wire, ListLostVersions, LostVersionList, ReadLostVersion, VersionContent},
};
use plait_sites::{Platform, packs};

use crate::{Turn, chats};

pub(crate) fn keep(tx: &mut SiteTx, turn: &Turn, lost: &[LostVersion]) {
    if !lost.is_empty() {
        let (blobs, versions): (Vec<_>, Vec<_>) = lost.iter().map(|lost| (lost.blob, Json(lost.clone()))).unzip();
        let sql = "INSERT INTO lost_versions (site_id, chat_id, turn_id, blob, version)
                   SELECT $1, $2, $3, * FROM unnest($4::bytea[], $5::json[])";
        let site = tx.site.id;
        tx.write(sql, params![site, turn.chat, turn.id, blobs, versions]);
    }
}

pub async fn list_lost_versions(db: &Db, actor: Actor, input: ListLostVersions) -> Result<LostVersionList> {
    let chat = chats::open_chat_id(db, actor.site, &input.chat_id).await?;
    let sql = "SELECT version, turn_id FROM lost_versions WHERE site_id = $1 AND chat_id = $2 ORDER BY number DESC LIMIT 1000";
    let version = |row: &Row| {
        let Json(LostVersion { path, kind, blob }) = row.get(0);
        wire::LostVersion { version_id: blob, path, kind, job_id: row.get(1) }
    };
    Ok(LostVersionList {
        chat_id: input.chat_id,
        versions: db.query(sql, &[&actor.site, &chat]).await?.iter().map(version).collect(),
    })
}

pub async fn read_lost_version(platform: &Platform, actor: Actor, input: ReadLostVersion) -> Result<VersionContent> {
    let sql = "SELECT FROM lost_versions WHERE site_id = $1 AND blob = $2 LIMIT 1";
    platform.db.query_opt(sql, &[&actor.site, &input.version_id]).await?.ok_or(Refusal::NotFound("version"))?;
    let (_, mut objects) = packs::open_head(platform, actor.site).await?;
    objects
        .on_own_thread(move |objects| Ok(VersionContent { base64: STANDARD.encode(objects.read(input.version_id)?) }))
        .await
}
