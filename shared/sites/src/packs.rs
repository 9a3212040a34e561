//! A site's list of packs. Objects are stored before anything in Postgres names them.

use anyhow::Result;
use plait_db::{Db, Row, Site, SiteTx, params};
use plait_domain::{ObjectId, SiteId};
use plait_repo::{BlobKey, Draft, Held, IndexedPack, Pack, PackRow};
use tokio::task::spawn_blocking;

use crate::Platform;

/// New objects that are ready to join a site.
#[derive(Default)]
pub struct Staged {
    pack: Option<(Pack, Stored)>,
    /// Known once it is attached.
    number: Option<i64>,
}

#[derive(Clone)]
pub(crate) enum Stored {
    Inline(Vec<u8>),
    Blob { key: BlobKey, size: usize },
}

/// Every object that the site, as it was read, can name.
pub async fn open(platform: &Platform, site: &Site) -> Result<Draft> {
    let list = |Held { through, also }| async move {
        // A compacted pack takes the number of the last one that it replaced, so only inline packs are passed over.
        let sql = "SELECT number, bytes, blob_key FROM packs
                   WHERE site_id = $1 AND number > $2 AND (number <> ALL($3) OR bytes IS NULL) ORDER BY number";
        let rows = platform.db.query(sql, &[&site.id, &through, &also]).await?;
        Ok((rows.iter().map(pack_row).collect(), rows.last().map_or(through, |row| row.get("number"))))
    };
    Ok(Draft::new(platform.cache.load(site.id, site.packs.last, site.packs.compacted_to, list).await?))
}

pub async fn open_head(platform: &Platform, site: SiteId) -> Result<(Site, Draft)> {
    let site = platform.db.site(site).await?;
    Ok((site, open(platform, &site).await?))
}

pub(crate) fn pack_row(row: &Row) -> PackRow {
    match row.get("blob_key") {
        Some(key) => PackRow::Stored(BlobKey(key)),
        None => PackRow::Inline(row.get("bytes")),
    }
}

/// Packs the new objects that `root` needs, and uploads them if they are too large to ride in a transaction.
pub async fn stage(platform: &Platform, site: SiteId, objects: &Draft, root: ObjectId) -> Result<Staged> {
    let Some(pack) = objects.pack(root)? else { return Ok(Staged::default()) };
    let stored = if pack.is_small() {
        Stored::Inline(pack.encode()?)
    } else {
        let (pack, durable) = (pack.clone(), objects.durable().clone());
        upload(platform, site, spawn_blocking(move || pack.encode_indexed(&durable)).await??).await?
    };
    Ok(Staged { pack: Some((pack, stored)), number: None })
}

/// Marks a blob for deletion before it is uploaded, so that a crash before its commit leaks nothing.
pub async fn announce_blob(db: &Db, key: &BlobKey) -> Result<()> {
    db.query("INSERT INTO unnamed_blobs VALUES ($1, now() + interval '1 day')", &[&key.0]).await.map(drop)
}

/// Call in the transaction that last names the blob. A node that has just read its name may still be using it.
pub fn retire_blob(tx: &mut SiteTx, key: BlobKey) {
    tx.write("INSERT INTO unnamed_blobs VALUES ($1, now() + interval '1 day')", params![key.0]);
}

/// Call in the transaction that first names the blob.
pub fn keep_blob(tx: &mut SiteTx, key: &BlobKey) {
    tx.write("DELETE FROM unnamed_blobs WHERE blob_key = $1", params![key.0.clone()]);
}

pub(crate) async fn upload(platform: &Platform, site: SiteId, pack: IndexedPack) -> Result<Stored> {
    let (key, size) = (BlobKey::generate(site), pack.pack.len());
    announce_blob(&platform.db, &key).await?;
    platform.cache.blobs.upload(&key, pack).await?;
    Ok(Stored::Blob { key, size })
}

pub(crate) fn insert(tx: &mut SiteTx, number: i64, stored: Stored) {
    let size = stored.size();
    tx.site.stored_bytes += size;
    let (bytes, key) = match stored {
        Stored::Inline(bytes) => (Some(bytes), None),
        Stored::Blob { key, .. } => {
            keep_blob(tx, &key);
            (None, Some(key.0))
        }
    };
    let site = tx.site.id;
    let sql = "INSERT INTO packs (site_id, number, size, bytes, blob_key) VALUES ($1, $2, $3, $4, $5)";
    tx.write(sql, params![site, number, size, bytes, key]);
}

impl Stored {
    fn size(&self) -> i64 {
        match self {
            Self::Inline(bytes) => bytes.len() as i64,
            Self::Blob { size, .. } => *size as i64,
        }
    }
}

impl Staged {
    pub fn size(&self) -> i64 {
        self.pack.as_ref().map_or(0, |(_, stored)| stored.size())
    }

    pub fn attach(&mut self, tx: &mut SiteTx) {
        if let Some((_, stored)) = &self.pack {
            tx.site.packs.last += 1;
            let number = *self.number.insert(tx.site.packs.last);
            insert(tx, number, stored.clone());
        }
    }

    /// Call after the commit: moves the objects from the draft to this node's cache, if they were attached.
    pub async fn settle(&mut self, platform: &Platform, objects: &mut Draft) -> Result<()> {
        let Some(((pack, stored), number)) = self.pack.take().zip(self.number) else { return Ok(()) };
        if let Stored::Blob { key, .. } = stored {
            objects.durable().add_stored(&platform.cache.blobs, &key, None).await?;
        }
        objects.settle(pack, number);
        Ok(())
    }
}

/// Deletes the blobs whose time has come.
pub async fn delete_unnamed_blobs(platform: &Platform) -> Result<()> {
    for key in due_blobs(&platform.db).await? {
        platform.cache.blobs.delete(&key).await?;
        platform.db.query("DELETE FROM unnamed_blobs WHERE blob_key = $1", &[&key.0]).await?;
    }
    Ok(())
}

async fn due_blobs(db: &Db) -> Result<Vec<BlobKey>> {
    let rows = db.query("SELECT blob_key FROM unnamed_blobs WHERE delete_after < now() LIMIT 500", &[]).await?;
    Ok(rows.iter().map(|row| BlobKey(row.get(0))).collect())
}
