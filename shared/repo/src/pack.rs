//! Git's pack format, without deltas. A turn's pack has too few objects to gain from them; compaction adds them.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use bytes::Bytes;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use git2::{Indexer, ObjectType};
use plait_domain::ObjectId;

use crate::{Objects, object::Object};

const SIGNATURE: &[u8] = b"PACK\0\0\0\x02";
const KINDS: [ObjectType; 3] = [ObjectType::Commit, ObjectType::Tree, ObjectType::Blob];
/// Before compression, since that is what a node then holds in memory.
const SMALL_PACK_BYTES: usize = 512 * 1024;

#[derive(Clone)]
pub struct Pack {
    pub(crate) objects: Vec<(ObjectId, Object)>,
}

/// A pack with its index, so that a node can use it as soon as it is downloaded.
pub struct IndexedPack {
    pub pack: Bytes,
    pub index: Bytes,
}

impl Pack {
    /// A small pack is stored in Postgres, in the transaction that names its tree.
    pub fn is_small(&self) -> bool {
        self.objects.iter().map(|(_, object)| object.data.len()).sum::<usize>() <= SMALL_PACK_BYTES
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut pack = [SIGNATURE, &u32::try_from(self.objects.len())?.to_be_bytes()].concat();
        let mut deflate = Compress::new(Compression::fast(), true);
        for (_, Object { kind, data }) in &self.objects {
            let kind = KINDS.iter().position(|known| known == kind).context("an unknown kind of object")? + 1;
            let (mut byte, mut size) = ((kind << 4 | data.len() & 15) as u8, data.len() >> 4);
            while size > 0 {
                pack.push(byte | 0x80);
                (byte, size) = ((size & 0x7f) as u8, size >> 7);
            }
            pack.push(byte);
            deflate.reset();
            // The fastest level spends at most nine bits on a byte.
            let start = pack.len();
            pack.resize(start + data.len() + data.len() / 7 + 64, 0);
            ensure!(deflate.compress(data, &mut pack[start..], FlushCompress::Finish)? == Status::StreamEnd);
            pack.truncate(start + deflate.total_out() as usize);
        }
        let checksum = digest(&SHA1_FOR_LEGACY_USE_ONLY, &pack);
        pack.extend(checksum.as_ref());
        Ok(pack)
    }

    pub fn encode_indexed(&self, objects: &Objects) -> Result<IndexedPack> {
        let pack = self.encode()?;
        let scratch = objects.scratch()?;
        let mut indexer = Indexer::new(None, scratch.path(), 0, false)?;
        indexer.write_all(&pack)?;
        let index = read_pack_file(scratch.path(), &indexer.commit()?, "idx")?;
        Ok(IndexedPack { pack: pack.into(), index })
    }
}

pub(crate) fn read_pack_file(folder: &Path, name: &str, extension: &str) -> Result<Bytes> {
    Ok(fs::read(folder.join(format!("pack-{name}.{extension}")))?.into())
}

/// Reads what [`Pack::encode`] wrote.
pub(crate) fn decode(pack: &[u8]) -> Result<Vec<(ObjectId, Object)>> {
    let damaged = "a stored pack is damaged";
    let (count, mut rest) = pack.strip_prefix(SIGNATURE).and_then(<[u8]>::split_first_chunk).context(damaged)?;
    let mut inflate = Decompress::new(true);
    let mut objects = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let header = rest.iter().take(4).position(|byte| byte & 0x80 == 0).and_then(|last| rest.split_off(..=last));
        let header = header.context(damaged)?;
        let kind = *KINDS.get(usize::from(header[0] >> 4 & 7).wrapping_sub(1)).context(damaged)?;
        let size = header[1..].iter().rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let mut data = vec![0; size << 4 | usize::from(header[0] & 15)];
        inflate.reset(true);
        ensure!(inflate.decompress(rest, &mut data, FlushDecompress::Finish)? == Status::StreamEnd, damaged);
        rest = &rest[inflate.total_in() as usize..];
        let object = Object { kind, data: data.into() };
        objects.push((object.id()?, object));
    }
    Ok(objects)
}
