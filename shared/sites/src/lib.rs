//! Sites: their settings, merged files, stored packs and event logs.

pub mod archive;
pub mod compaction;
mod create;
mod directory;
mod feed;
mod files;
pub mod locks;
pub mod packs;
mod search;
mod templates;
pub mod zip;

pub use create::{NewFile, Origin, begin_site, files_of};
pub use directory::{get_site, list_sites, lock_with_room, slug_of, update_site};
pub use feed::{Feed, News, announce_last_events};
pub use files::{diff, list_files, read_file, read_text};
use plait_accounts::Vault;
use plait_broker::Broker;
use plait_db::Db;
use plait_domain::Addresses;
use plait_live::Live;
use plait_model::Catalogue;
use plait_repo::ObjectCache;
pub use search::search_files;
use std::sync::Arc;
pub use templates::Templates;

/// A node's handles on the services that every feature works through.
#[derive(Clone)]
pub struct Platform {
    pub db: Db,
    pub broker: Broker,
    pub live: Live,
    pub cache: ObjectCache,
    pub catalogue: Arc<Catalogue>,
    pub vault: Vault,
    pub addresses: Arc<Addresses>,
}
