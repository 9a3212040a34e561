//! Git trees and packs with no repository folder: a site's objects are its packs, cached on each node.

mod blobs;
mod cache;
mod commit;
mod compact;
mod diff;
mod draft;
mod edit;
mod object;
mod objects;
mod pack;
pub mod search;
pub mod text;
mod tree;
mod walk;

pub use blobs::{BlobKey, Blobs, Form};
pub use cache::{ObjectCache, PackRow};
pub use commit::Commit;
pub use draft::Draft;
pub use edit::{Edited, Edits};
pub use object::{blob_id, is_binary};
pub use objects::{Held, Objects};
pub use pack::{IndexedPack, Pack};
pub use tree::{EMPTY_TREE, Mode, Node};
pub use walk::Change;
