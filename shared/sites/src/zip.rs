//! A site's files as a zip archive. People make those by hand, so what their systems add is left out.

use std::io::{Cursor, Read, Write};

use anyhow::Result;
use bytes::Bytes;
use plait_domain::{ObjectId, SitePath, limits};
use plait_protocol::Refusal;
use plait_repo::{Draft, Mode};
use unicode_normalization::UnicodeNormalization;
use zip::{CompressionMethod as Method, ZipArchive, ZipWriter, result::ZipError, write::SimpleFileOptions};

use crate::{NewFile, archive::is_link_target};

const CLUTTER: [&str; 7] = ["Icon\r", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "node_modules", ".git"];

struct Listed {
    index: usize,
    path: SitePath,
    size: u64,
}

pub fn unpack(archive: Bytes) -> Result<Vec<NewFile>, Refusal> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).map_err(unreadable)?;
    let listed = list(&mut archive)?;
    let wrappers = wrapping_folders(&listed).len();
    let read = |Listed { index, path, size }| {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let (is_link, is_executable) = (entry.is_symlink(), entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0));
        // The sizes that were checked are only the archive's word.
        let mut content = Vec::with_capacity(size as usize);
        if entry.take(size + 1).read_to_end(&mut content).ok() != Some(size as usize)
            || is_link && !is_link_target(&content)
        {
            return Err(Refusal::InvalidInput(format!("The archive is damaged at {path}.")));
        }
        let mode = if is_link {
            Mode::Symlink
        } else if is_executable {
            Mode::Executable
        } else {
            Mode::File
        };
        Ok(NewFile { path: path.as_str()[wrappers..].parse()?, mode, content: content.into() })
    };
    listed.into_iter().map(read).collect()
}

/// Reads no contents, so that an archive past a limit is refused at once.
fn list(archive: &mut ZipArchive<Cursor<Bytes>>) -> Result<Vec<Listed>, Refusal> {
    let (mut listed, mut total) = (Vec::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(unreadable)?;
        // macOS writes UTF-8 without saying so, with accents apart from their letters. Windows may write backslashes.
        let name = str::from_utf8(entry.name_raw())
            .map_or_else(|_| entry.name().map(String::from), |name| Ok(name.nfc().collect()));
        let name = name.map_err(unreadable)?.replace('\\', "/");
        if name.ends_with('/')
            || name.ends_with(":Zone.Identifier")
            || name.split('/').any(|part| CLUTTER.contains(&part) || part.starts_with("._"))
        {
            continue;
        }
        let (path, size): (SitePath, _) = (name.try_into()?, entry.size());
        total = size.saturating_add(total);
        match () {
            () if entry.encrypted() => {
                return Err(Refusal::InvalidInput("The archive has a password. Make one without.".to_owned()));
            }
            () if ![Method::STORE, Method::DEFLATE, Method::DEFLATE64].contains(&entry.compression()) => {
                return Err(Refusal::InvalidInput(format!(
                    "{path} is compressed in an unusual way. Make the archive with Deflate."
                )));
            }
            () if size > limits::FILE_BYTES as u64 => {
                return Err(Refusal::TooLarge { what: format!("The file {path}"), limit: limits::FILE_BYTES });
            }
            () if total > limits::ARCHIVE_BYTES as u64 => {
                return Err(Refusal::TooLarge {
                    what: "The unpacked archive".to_owned(),
                    limit: limits::ARCHIVE_BYTES,
                });
            }
            () if listed.len() == limits::FILES_PER_SITE => {
                return Err(Refusal::TooMany { what: "files", limit: limits::FILES_PER_SITE as i64 });
            }
            () => listed.push(Listed { index, path, size }),
        }
    }
    if listed.is_empty() { Err(Refusal::InvalidInput("The archive holds no files.".to_owned())) } else { Ok(listed) }
}

/// The folders that hold everything, with a slash at the end.
fn wrapping_folders(listed: &[Listed]) -> String {
    let folders = listed[0].path.ancestors().map(|folder| format!("{folder}/"));
    folders
        .take_while(|folder| listed.iter().all(|file| file.path.as_str().starts_with(folder)))
        .last()
        .unwrap_or_default()
}

fn unreadable(error: ZipError) -> Refusal {
    Refusal::InvalidInput(match error {
        ZipError::InvalidArchive(_) | ZipError::Io(_) => "This is not a whole zip archive.".to_owned(),
        unsupported => format!("Plait cannot read this archive: {unsupported}."),
    })
}

pub fn write(objects: &Draft, tree: ObjectId, to: impl Write) -> Result<()> {
    let mut archive = ZipWriter::new_stream(to);
    let options = SimpleFileOptions::default().last_modified_time(chrono::Utc::now().naive_utc().try_into()?);
    for (path, node) in objects.files(tree)? {
        let content = objects.read(node.id)?;
        if node.mode == Mode::Symlink {
            archive.add_symlink(path.as_str(), String::from_utf8_lossy(&content), options)?;
        } else {
            archive.start_file(
                path.as_str(),
                options.unix_permissions(if node.mode == Mode::File { 0o644 } else { 0o755 }),
            )?;
            archive.write_all(&content)?;
        }
    }
    Ok(archive.finish()?.flush()?)
}
