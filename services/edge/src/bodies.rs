//! Releases' manifests and files, from memory where they fit and from the blob store otherwise.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::{Result, anyhow};
use axum::{body::Body, http::HeaderValue};
use bytes::Bytes;
use moka::future::Cache;
use plait_protocol::publishing::UnknownPages;
use plait_publishing::release::{Entry, Manifest};
use plait_repo::{BlobKey, Blobs, Form};

/// A larger file is read and cached in pieces of this size.
const PIECE_BYTES: u64 = 2 << 20;
const FILES_IN_MANIFESTS: u64 = 1_000_000;

pub(crate) struct Bodies {
    blobs: Blobs,
    releases: Cache<String, Arc<Release>>,
    /// By a release's number and an offset in its blob.
    pieces: Cache<(u64, u64), Bytes>,
}

pub(crate) struct Release {
    key: BlobKey,
    /// Unique in this process.
    number: u64,
    pub unknown_pages: UnknownPages,
    pub base: Option<String>,
    pub files: HashMap<String, File>,
}

/// An entry of the manifest, with its headers made once.
pub(crate) struct File {
    pub content_type: HeaderValue,
    pub is_immutable: bool,
    /// Best first, and the plain one last.
    pub variants: Vec<Variant>,
}

pub(crate) struct Variant {
    pub encoding: Option<&'static str>,
    pub etag: HeaderValue,
    pub bytes: Range<u64>,
}

impl Bodies {
    pub fn new(blobs: Blobs, cache_bytes: u64) -> Self {
        let releases = Cache::builder()
            .max_capacity(FILES_IN_MANIFESTS)
            .weigher(|_, release: &Arc<Release>| release.files.len() as u32);
        let pieces = Cache::builder().max_capacity(cache_bytes).weigher(|_, piece: &Bytes| piece.len() as u32 + 200);
        Self { blobs, releases: releases.build(), pieces: pieces.build() }
    }

    pub async fn release(&self, key: &BlobKey) -> Result<Arc<Release>> {
        static LOADED: AtomicU64 = AtomicU64::new(0);
        if let Some(release) = self.releases.get(&key.0).await {
            return Ok(release);
        }
        let loading = async {
            let Manifest { unknown_pages, base, files } = Manifest::load(&self.blobs, key).await?;
            let files = files.into_iter().map(|(path, entry)| Ok((path, File::of(entry)?))).collect::<Result<_>>()?;
            anyhow::Ok(Arc::new(Release {
                key: key.clone(),
                number: LOADED.fetch_add(1, Ordering::Relaxed),
                unknown_pages,
                base,
                files,
            }))
        };
        Box::pin(self.releases.try_get_with(key.0.clone(), loading)).await.map_err(|error| anyhow!("{error:#}"))
    }

    /// `part` counts from the start of `whole`. The first piece is read at once, so that a failure can still be said.
    pub async fn read(self: &Arc<Self>, release: &Arc<Release>, whole: &Range<u64>, part: Range<u64>) -> Result<Body> {
        if part.is_empty() {
            return Ok(Body::empty());
        }
        let first = self.piece(release, whole, &part).await?;
        let mut rest = part.start + first.len() as u64..part.end;
        if rest.is_empty() {
            return Ok(first.into());
        }
        let (bodies, release, whole) = (self.clone(), release.clone(), whole.clone());
        Ok(Body::from_stream(async_stream::stream! {
            yield anyhow::Ok(first);
            while !rest.is_empty() {
                let piece = bodies.piece(&release, &whole, &rest).await?;
                rest.start += piece.len() as u64;
                yield Ok(piece);
            }
        }))
    }

    /// As much of the start of `part` as lies in one piece.
    async fn piece(&self, release: &Release, whole: &Range<u64>, part: &Range<u64>) -> Result<Bytes> {
        let skipped = part.start % PIECE_BYTES;
        let start = whole.start + part.start - skipped;
        let piece = match self.pieces.get(&(release.number, start)).await {
            Some(piece) => piece,
            None => {
                let reading =
                    self.blobs.get_part(&release.key, Form::Bodies, start..whole.end.min(start + PIECE_BYTES));
                Box::pin(self.pieces.try_get_with((release.number, start), reading))
                    .await
                    .map_err(|error| anyhow!("{error:#}"))?
            }
        };
        anyhow::ensure!(piece.len() as u64 > skipped, "a stored release is cut short");
        Ok(piece.slice(skipped as usize..piece.len().min((skipped + part.end - part.start) as usize)))
    }
}

impl File {
    fn of(Entry { content_type, hash, is_immutable, plain, gzip, brotli }: Entry) -> Result<Self> {
        let stored = [(Some("br"), brotli), (Some("gzip"), gzip), (None, Some(plain))];
        let variants =
            stored.into_iter().filter_map(|(encoding, bytes)| Some((encoding, bytes?))).map(|(encoding, bytes)| {
                Ok(Variant { etag: format!("\"{hash}{}\"", encoding.unwrap_or_default()).parse()?, encoding, bytes })
            });
        Ok(Self { content_type: content_type.parse()?, is_immutable, variants: variants.collect::<Result<_>>()? })
    }
}
