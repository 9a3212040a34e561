//! Files that come with a message. They are kept for as long as a message holds them.

mod inspect;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use bytes::Bytes;
use plait_credits::quota;
use plait_db::{Db, Json, Row, SiteTx, params};
use plait_domain::{Actor, AttachmentId, ChatId, SiteId, limits};
use plait_model::Input;
use plait_protocol::{
    Refusal, check_text,
    context::{Attachment, AttachmentKind, MessageContext, UploadAttachment},
    decode_base64,
};
use plait_repo::{BlobKey, Form};
use plait_sites::{Platform, packs};
use tokio::{sync::Semaphore, task::spawn_blocking};

/// A large photograph takes a quarter of a gigabyte while it is being shrunk.
static INSPECTING: Semaphore = Semaphore::const_new(2);

pub async fn upload_attachment(
    platform: &Platform,
    actor: Actor,
    UploadAttachment { name, base64, .. }: UploadAttachment,
) -> Result<Attachment> {
    check_text("name", &name, limits::PATH_PART_BYTES)?;
    let (turn, named) = (INSPECTING.acquire().await?, name.clone());
    let inspecting = spawn_blocking(move || {
        let content = Bytes::from(decode_base64(base64)?);
        inspect::inspect(&named, &content).map(|(kind, view)| (content, kind, view))
    });
    let (content, kind, view) = inspecting.await??;
    drop(turn);

    let (id, bytes) = (AttachmentId::generate(), content.len() as i64);
    let key = BlobKey::of_attachment(actor.site, id);
    packs::announce_blob(&platform.db, &key).await?;
    for (form, content) in [(Form::Original, content)].into_iter().chain(view.map(|view| (Form::View, view))) {
        platform.cache.blobs.put(&key, form, content).await?;
    }
    let mut tx = platform.db.lock_site(actor.site).await?;
    quota::allow_growth(&mut tx, bytes).await?;
    packs::keep_blob(&mut tx, &key);
    tx.site.stored_bytes += bytes;
    tx.write(
        "INSERT INTO attachments VALUES ($1, $2, $3, $4, $5, now() + interval '7 days')",
        params![id, actor.site, name.clone(), kind, bytes],
    );
    tx.commit().await.map(|_| Attachment { attachment_id: id, name, kind, bytes })
}

const BY_IDS: &str =
    "SELECT id, name, kind, size FROM attachments WHERE site_id = $1 AND id = ANY($2) ORDER BY array_position($2, id)";

fn attachment_in(row: &Row) -> Attachment {
    Attachment { attachment_id: row.get(0), name: row.get(1), kind: row.get(2), bytes: row.get(3) }
}

/// For one message.
pub(crate) async fn find(tx: &mut SiteTx, ids: &[AttachmentId]) -> Result<Vec<Attachment>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let site = tx.site.id;
    let mut found: Vec<_> = tx.query(BY_IDS, &[&site, &ids]).await?.iter().map(attachment_in).collect();
    ensure!(ids.iter().all(|id| found.iter().any(|found| found.attachment_id == *id)), Refusal::NotFound("attachment"));
    let (names, sizes): (Vec<_>, Vec<_>) =
        found.iter().filter(|file| file.kind == AttachmentKind::Pdf).map(|pdf| (pdf.name.as_str(), pdf.bytes)).unzip();
    let limit = limits::PDF_BYTES;
    ensure!(
        sizes.iter().sum::<i64>() <= limit as i64,
        Refusal::TooLarge { what: format!("The total of {}", names.join(" and ")), limit }
    );
    make_names_differ(&mut found);
    Ok(found)
}

/// The agent saves an attachment by its name, and browsers call every pasted picture `image.png`.
fn make_names_differ(attachments: &mut [Attachment]) {
    let mut taken = HashSet::new();
    for Attachment { name, .. } in attachments {
        let (given, mut number) = (name.clone(), 1);
        let (stem, extension) = given.split_at(given.rfind('.').unwrap_or(given.len()));
        while !taken.insert(name.clone()) {
            number += 1;
            *name = format!("{stem} ({number}){extension}");
        }
    }
}

pub(crate) async fn read(platform: &Platform, site: SiteId, id: AttachmentId, form: Form) -> Result<Bytes> {
    platform.cache.blobs.get(&BlobKey::of_attachment(site, id), form).await
}

pub(crate) async fn for_model(platform: &Platform, site: SiteId, attachment: &Attachment) -> Result<Input> {
    let form = if attachment.kind == AttachmentKind::Image { Form::View } else { Form::Original };
    let content = read(platform, site, attachment.attachment_id, form).await?;
    Ok(Input::file(attachment.name.clone(), inspect::media_type(attachment.kind, &content), &content))
}

/// The file as it was uploaded, with its media type.
pub async fn download(platform: &Platform, site: SiteId, id: AttachmentId) -> Result<(&'static str, Bytes)> {
    let row =
        platform.db.query_opt(BY_IDS, &[&site, &[id].as_slice()]).await?.ok_or(Refusal::NotFound("attachment"))?;
    let content = read(platform, site, id, Form::Original).await?;
    Ok((inspect::media_type(attachment_in(&row).kind, &content), content))
}

/// The latest of that name among the chat's messages that have started.
pub async fn named(platform: &Platform, site: SiteId, chat: ChatId, name: &str) -> Result<Bytes> {
    let sql = "SELECT context FROM turns
               WHERE chat_id = $1 AND text IS NOT NULL AND epoch > 0 AND attachment_ids IS NOT NULL ORDER BY position DESC";
    let rows = platform.db.query(sql, &[&chat]).await?;
    let mut attachments = rows.iter().flat_map(|row| row.get::<_, Json<MessageContext>>(0).0.attachments);
    let found = attachments.find(|attachment| attachment.name == name).ok_or(Refusal::NotFound("attachment"))?;
    read(platform, site, found.attachment_id, Form::Original).await
}

/// Deletes those that were never sent, or whose messages are all gone.
pub async fn delete_unheld(db: &Db) -> Result<()> {
    for row in db.query("SELECT site_id, id FROM attachments WHERE check_at < now() LIMIT 500", &[]).await? {
        let (site, id): (SiteId, AttachmentId) = (row.get(0), row.get(1));
        let mut tx = db.lock_site(site).await?;
        // The one query whose index needs a bitmap scan.
        tx.write("SET LOCAL enable_bitmapscan = on", params![]);
        let sql = "DELETE FROM attachments WHERE id = $1 AND NOT EXISTS
                       (SELECT FROM turns WHERE attachment_ids IS NOT NULL AND attachment_ids @> ARRAY[$1::uuid])
                   RETURNING size";
        match tx.query_opt(sql, &[&id]).await? {
            Some(deleted) => {
                tx.site.stored_bytes -= deleted.get::<_, i64>(0);
                tx.write("INSERT INTO unnamed_blobs VALUES ($1, now())", params![BlobKey::of_attachment(site, id).0]);
            }
            None => tx.write("UPDATE attachments SET check_at = NULL WHERE id = $1", params![id]),
        }
        tx.commit().await?;
    }
    Ok(())
}
