//! A release as it is stored: a manifest, and one blob with every file in each of its encodings. This is a stored format.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufWriter, Seek, Write},
    ops::Range,
};

use anyhow::{Result, ensure};
use bytes::Bytes;
use plait_domain::{SiteId, SitePath, limits};
use plait_protocol::{Refusal, publishing::UnknownPages};
use plait_repo::{BlobKey, Blobs, Form, blob_id};
use plait_serving::{HomePage, files, paths};
use plait_sites::{Platform, packs};
use serde::{Deserialize, Serialize};

const COMPRESSED_BYTES: Range<usize> = 200..32 << 20;
/// Where build tools put the files that they name by their contents.
const ASSET_FOLDERS: [&str; 7] =
    ["assets/", "_astro/", "_app/immutable/", "_next/static/", "_nuxt/", "static/", "build/"];

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub unknown_pages: UnknownPages,
    /// The files are also served under this folder, which ends in a slash.
    pub base: Option<String>,
    pub files: HashMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub content_type: String,
    pub hash: String,
    /// Its name changes with its contents.
    pub is_immutable: bool,
    pub plain: Range<u64>,
    pub gzip: Option<Range<u64>>,
    pub brotli: Option<Range<u64>>,
}

/// A release that is being written, to a temporary file.
pub struct Packer {
    bodies: BufWriter<File>,
    length: u64,
    plain_bytes: u64,
    files: HashMap<String, Entry>,
    index: Bytes,
}

pub struct Stored {
    pub(crate) key: BlobKey,
    pub(crate) files: i32,
    pub(crate) bytes: i64,
    pub(crate) stored_bytes: i64,
}

impl Manifest {
    pub async fn load(blobs: &Blobs, key: &BlobKey) -> Result<Self> {
        let json = blobs.get(key, Form::Manifest).await?;
        Ok(tokio::task::spawn_blocking(move || serde_json::from_slice(&json)).await??)
    }
}

impl Packer {
    pub fn new(scratch: File) -> Self {
        Self { bodies: BufWriter::new(scratch), length: 0, plain_bytes: 0, files: HashMap::new(), index: Bytes::new() }
    }

    /// Blocks.
    pub fn add(&mut self, path: &SitePath, content: Bytes, is_named_by_build: bool) -> Result<()> {
        self.plain_bytes += content.len() as u64;
        ensure!(
            self.plain_bytes <= limits::RELEASE_BYTES,
            Refusal::TooLarge { what: "The release".to_owned(), limit: limits::RELEASE_BYTES as usize }
        );
        let (path, content_type) = (path.as_str(), files::content_type(path.as_str(), &content));
        let compresses = COMPRESSED_BYTES.contains(&content.len())
            && ["text/", "json", "xml", "wasm", "font/ttf", "font-sfnt", "x-icon"]
                .iter()
                .any(|kind| content_type.contains(kind));
        let mut smaller = |compress: fn(&[u8]) -> Result<Vec<u8>>| {
            let compressed = compresses.then(|| compress(&content)).transpose()?;
            compressed
                .filter(|compressed| compressed.len() < content.len())
                .map(|compressed| self.append(&compressed))
                .transpose()
        };
        let (gzip, brotli) = (smaller(gzip)?, smaller(brotli)?);
        let (plain, hash) = (self.append(&content)?, format!("{:.20}", blob_id(&content)?.to_string()));
        let is_immutable = !content_type.starts_with("text/html") && is_hashed(path, is_named_by_build);
        self.files.insert(path.to_owned(), Entry { content_type, hash, is_immutable, plain, gzip, brotli });
        if path == paths::INDEX {
            self.index = content;
        }
        Ok(())
    }

    /// It is deleted again unless a publish names it.
    pub async fn upload(
        self,
        platform: &Platform,
        site: SiteId,
        unknown_pages: Option<UnknownPages>,
    ) -> Result<Stored> {
        let pages = self.files.keys().filter(|path| path.ends_with(".html")).count();
        let home = HomePage::read(&self.index);
        let base = home.base(|path| self.files.contains_key(path));
        let is_app = home.is_an_app(pages, self.files.contains_key(paths::NOT_FOUND_PAGE));
        let usual = if is_app { UnknownPages::App } else { UnknownPages::NotFound };
        let (key, files, mut bodies) = (BlobKey::for_release(site), self.files.len() as i32, self.bodies.into_inner()?);
        let manifest =
            serde_json::to_vec(&Manifest { unknown_pages: unknown_pages.unwrap_or(usual), base, files: self.files })?;
        let stored_bytes = self.length as i64 + manifest.len() as i64;
        bodies.rewind()?;
        packs::announce_blob(&platform.db, &key).await?;
        let blobs = &platform.cache.blobs;
        tokio::try_join!(blobs.put_file(&key, Form::Bodies, bodies), blobs.put(&key, Form::Manifest, manifest.into()))?;
        Ok(Stored { key, files, bytes: self.plain_bytes as i64, stored_bytes })
    }

    fn append(&mut self, body: &[u8]) -> Result<Range<u64>> {
        self.bodies.write_all(body)?;
        self.length += body.len() as u64;
        Ok(self.length - body.len() as u64..self.length)
    }
}

fn gzip(content: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content)?;
    Ok(encoder.finish()?)
}

fn brotli(content: &[u8]) -> Result<Vec<u8>> {
    // The encoder's tables grow with its quality and its window, and clearing them is most of a small file's cost.
    let quality = if content.len() < 32 << 10 { 5 } else { 7 };
    let lgwin = (content.len().ilog2() as i32 + 1).clamp(17, 22);
    let settings = brotli::enc::BrotliEncoderParams { quality, lgwin, size_hint: content.len(), ..Default::default() };
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut &content[..], &mut compressed, &settings)?;
    Ok(compressed)
}

/// A wrong yes would leave visitors with a stale file for a year, and a deleted one online.
/// So a name that a person chose must be a script's or a style sheet's, and hold hex.
fn is_hashed(path: &str, is_named_by_build: bool) -> bool {
    let stem = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem);
    let is_hex = |part: &str| {
        let has = |kind: fn(&char) -> bool| part.chars().any(|c| kind(&c));
        part.len() >= 8
            && part.chars().all(|c| c.is_ascii_hexdigit())
            && has(char::is_ascii_digit)
            && has(char::is_ascii_alphabetic)
    };
    // Rollup's hashes are eight characters of base64, which can hold a hyphen. Words are told apart by their case.
    let ends_in_hash = stem.len().checked_sub(9).and_then(|start| stem.get(start..)?.strip_prefix(['-', '.']));
    let is_generated =
        ends_in_hash.is_some_and(|hash| hash.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()));
    let folder = ASSET_FOLDERS.into_iter().find(|folder| path.starts_with(folder)).filter(|_| is_named_by_build);
    let can_be_hashed = is_named_by_build || [".js", ".mjs", ".css"].iter().any(|extension| path.ends_with(extension));
    can_be_hashed && stem.split(['-', '.']).skip(1).any(is_hex)
        || folder.is_some_and(|folder| is_generated || folder.starts_with('_') && !path.ends_with(".json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_change_with_their_contents_are_immutable() {
        let built = ["assets/index-B-x9_kQa.js", "_astro/hero.Dk2_Z1a.webp", "static/js/main.1a2b3c4d.chunk.js"];
        assert!(built.iter().all(|path| is_hashed(path, true)) && is_hashed("app.3f9a1c2b.css", false));
        let plain = [
            "assets/app.js",
            "assets/main-compiled.css",
            "sitemap-Products.xml",
            "photo-20240101.jpg",
            "_nuxt/builds/latest.json",
        ];
        assert!(
            !plain.iter().any(|path| is_hashed(path, true))
                && !is_hashed("assets/logo-Original.png", false)
                && !is_hashed("pay-550e8400.pdf", false)
        );
    }
}
