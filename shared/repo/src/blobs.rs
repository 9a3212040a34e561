//! The blob store, which holds large packs, attachments and releases.

use std::{fs::File, ops::Range, sync::Arc};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::{
    ObjectStore, ObjectStoreExt, aws::AmazonS3Builder, local::LocalFileSystem, path::Path, prefix::PrefixStore,
};
use plait_domain::{AttachmentId, SiteId};
use tokio::io::AsyncWriteExt;
use url::Url;

use crate::IndexedPack;

#[derive(Clone)]
pub struct Blobs(Arc<dyn ObjectStore>);

/// Names a stored pack and its index, or the forms of an attachment. A key is never used twice, so deleting one cannot race with an upload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlobKey(pub String);

/// The forms in which an attachment or a release is stored.
#[derive(Clone, Copy)]
pub enum Form {
    Original,
    /// An image, made small enough for a model.
    View,
    /// A release's files, one after another.
    Bodies,
    /// Where each of them lies.
    Manifest,
}

impl Form {
    fn extension(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::View => "view",
            Self::Bodies => "bodies",
            Self::Manifest => "manifest",
        }
    }
}

impl BlobKey {
    pub fn generate(site: SiteId) -> Self {
        Self(format!("sites/{site}/packs/{}", uuid::Uuid::now_v7().simple()))
    }

    pub fn of_attachment(site: SiteId, id: AttachmentId) -> Self {
        Self(format!("sites/{site}/attachments/{id}"))
    }

    pub fn for_release(site: SiteId) -> Self {
        Self(format!("sites/{site}/releases/{}", uuid::Uuid::now_v7().simple()))
    }

    pub(crate) fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    fn path(&self, extension: &str) -> Path {
        format!("{}.{extension}", self.0).into()
    }
}

impl Blobs {
    /// `file:///folder`, or `s3://bucket/prefix` with the usual `AWS_*` variables.
    pub fn open(url: &str) -> Result<Self> {
        let url: Url = url.parse().context("not a file:// or s3:// URL")?;
        Ok(Self(match (url.scheme(), url.to_file_path()) {
            ("file", Ok(folder)) => {
                std::fs::create_dir_all(&folder).with_context(|| format!("creating {}", folder.display()))?;
                Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true))
            }
            ("s3", _) => {
                let bucket = AmazonS3Builder::from_env().with_url(url.as_str()).build()?;
                Arc::new(PrefixStore::new(bucket, Path::from_url_path(url.path())?))
            }
            _ => bail!("not a file:// or s3:// URL"),
        }))
    }

    /// The URL that [`Blobs::open`] takes for an absolute folder.
    pub fn url_of_folder(folder: &std::path::Path) -> Result<String> {
        Ok(Url::from_file_path(folder).ok().context("the folder's path is not absolute")?.into())
    }

    pub async fn upload(&self, key: &BlobKey, pack: IndexedPack) -> Result<()> {
        let (pack_path, index_path) = (key.path("pack"), key.path("idx"));
        tokio::try_join!(self.0.put(&pack_path, pack.pack.into()), self.0.put(&index_path, pack.index.into()))
            .context("writing to the blob store")?;
        Ok(())
    }

    pub async fn put(&self, key: &BlobKey, form: Form, content: Bytes) -> Result<()> {
        self.0.put(&key.path(form.extension()), content.into()).await.map(drop).context("writing to the blob store")
    }

    pub async fn get(&self, key: &BlobKey, form: Form) -> Result<Bytes> {
        Ok(self.0.get(&key.path(form.extension())).await.context("reading the blob store")?.bytes().await?)
    }

    pub async fn put_file(&self, key: &BlobKey, form: Form, file: File) -> Result<()> {
        let mut to = object_store::buffered::BufWriter::new(self.0.clone(), key.path(form.extension()));
        let mut from = tokio::io::BufReader::with_capacity(1 << 20, tokio::fs::File::from_std(file));
        tokio::io::copy_buf(&mut from, &mut to).await.context("writing to the blob store")?;
        to.shutdown().await.context("writing to the blob store")
    }

    /// `range` must not be empty.
    pub async fn get_part(&self, key: &BlobKey, form: Form, range: Range<u64>) -> Result<Bytes> {
        self.0.get_range(&key.path(form.extension()), range).await.context("reading the blob store")
    }

    pub(crate) async fn download(&self, key: &BlobKey, extension: &str, to: File) -> Result<()> {
        let blob = self.0.get(&key.path(extension)).await.context("reading the blob store")?;
        if let object_store::GetResultPayload::File(mut from, _) = blob.payload {
            tokio::task::spawn_blocking(move || std::io::copy(&mut from, &mut &to)).await??;
            return Ok(());
        }
        let mut chunks = blob.into_stream();
        let mut to = tokio::io::BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(to));
        while let Some(chunk) = chunks.try_next().await? {
            to.write_all(&chunk).await?;
        }
        Ok(to.flush().await?)
    }

    pub async fn delete(&self, key: &BlobKey) -> Result<()> {
        let forms = [Form::Original, Form::View, Form::Bodies, Form::Manifest].map(Form::extension);
        for extension in ["idx", "pack"].into_iter().chain(forms) {
            match self.0.delete(&key.path(extension)).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(error).context("deleting from the blob store"),
            }
        }
        Ok(())
    }
}
