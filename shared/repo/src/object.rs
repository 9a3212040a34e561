//! One git object.

use anyhow::Result;
use bytes::Bytes;
use git2::{ObjectType, Oid};
use plait_domain::ObjectId;

#[derive(Clone)]
pub(crate) struct Object {
    pub kind: ObjectType,
    pub data: Bytes,
}

impl Object {
    pub fn id(&self) -> Result<ObjectId> {
        hash(self.kind, &self.data)
    }

    /// The objects that this one refers to, each with its name in a tree.
    pub fn children(&self) -> Result<Vec<(ObjectId, &str)>> {
        Ok(match self.kind {
            ObjectType::Tree => {
                crate::tree::parse(&self.data)?.into_iter().map(|(name, node)| (node.id, name)).collect()
            }
            ObjectType::Commit => crate::commit::links(&self.data)?.into_iter().map(|id| (id, "")).collect(),
            _ => Vec::new(),
        })
    }
}

fn hash(kind: ObjectType, data: &[u8]) -> Result<ObjectId> {
    Ok(ObjectId(Oid::hash_object(kind, data)?.as_bytes().try_into()?))
}

pub(crate) fn oid(id: ObjectId) -> Result<Oid> {
    Ok(Oid::from_bytes(&id.0)?)
}

pub fn blob_id(content: &[u8]) -> Result<ObjectId> {
    hash(ObjectType::Blob, content)
}

/// Git's own rule: a NUL among the first 8,000 bytes.
pub fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}
