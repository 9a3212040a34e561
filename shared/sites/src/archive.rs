//! A site's files as a tar archive, which carries what JSON cannot: bytes, executable bits and links.

use std::{
    ffi::OsStr,
    io::{Read, Write},
    os::unix::ffi::OsStrExt,
    time::SystemTime,
};

use anyhow::Result;
use bytes::Bytes;
use plait_domain::{ObjectId, SitePath, limits};
use plait_protocol::Refusal;
use plait_repo::{Draft, Mode};
use tar::{Archive, Builder, EntryType, Header};

use crate::NewFile;

/// Linux refuses a longer target.
const LINK_BYTES: usize = 4095;

pub(crate) fn is_link_target(target: &[u8]) -> bool {
    (1..=LINK_BYTES).contains(&target.len()) && !target.contains(&0)
}

pub fn unpack(archive: &Bytes) -> Result<Vec<NewFile>, Refusal> {
    let invalid = |problem: String| Refusal::InvalidInput(problem);
    let unreadable = |_| invalid("The body is not a whole, uncompressed tar archive.".to_owned());
    let mut files = Vec::new();
    for entry in Archive::new(&archive[..]).entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let kind = entry.header().entry_type();
        if matches!(kind, EntryType::Directory | EntryType::XGlobalHeader) {
            continue;
        }
        let name = String::from_utf8(entry.path_bytes().into_owned());
        let path: SitePath = name
            .map_err(|error| {
                invalid(format!("The name {:?} is not UTF-8.", String::from_utf8_lossy(error.as_bytes())))
            })?
            .try_into()?;
        let (mode, content) = match (kind, entry.link_name_bytes()) {
            (EntryType::Symlink, Some(target)) if is_link_target(&target) => {
                (Mode::Symlink, Bytes::from(target.into_owned()))
            }
            (EntryType::Regular, _) if entry.size() > limits::FILE_BYTES as u64 => {
                return Err(Refusal::TooLarge { what: format!("The file {path}"), limit: limits::FILE_BYTES });
            }
            (EntryType::Regular, _) => {
                let executable = entry.header().mode().map_err(unreadable)? & 0o100 != 0;
                let start = entry.raw_file_position() as usize;
                let length = std::io::copy(&mut entry.by_ref(), &mut std::io::sink()).map_err(unreadable)?;
                if length != entry.size() {
                    return Err(invalid(format!("The archive ends inside {path}.")));
                }
                (if executable { Mode::Executable } else { Mode::File }, archive.slice(start..start + length as usize))
            }
            _ => return Err(invalid(format!("{path} is neither a regular file nor a symbolic link."))),
        };
        files.push(NewFile { path, mode, content });
    }
    Ok(files)
}

pub fn write(objects: &Draft, tree: ObjectId, to: impl Write) -> Result<()> {
    let mut archive = Builder::new(to);
    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    for (path, node) in objects.files(tree)? {
        let content = objects.read(node.id)?;
        let mut header = Header::new_gnu();
        header.set_mtime(now);
        header.set_mode(if node.mode == Mode::File { 0o644 } else { 0o755 });
        if node.mode == Mode::Symlink {
            header.set_entry_type(EntryType::Symlink);
            header.set_size(0);
            archive.append_link(&mut header, path.as_str(), OsStr::from_bytes(&content))?;
        } else {
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, path.as_str(), &content[..])?;
        }
    }
    Ok(archive.into_inner()?.flush()?)
}
