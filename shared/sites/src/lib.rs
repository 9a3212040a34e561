//! Sites: their settings, merged files, stored packs and event logs.

pub mod archive;
pub mod compaction;
mod create;
mod directory;
mod feed;
mod files;
pub mod packs;

pub use create::{NewFile, begin_site, files_of};
pub use directory::{get_site, list_sites, update_site};
pub use feed::{Feed, News, announce_last_events};
pub use files::{list_files, read_file};
use plait_broker::Broker;
use plait_db::Db;
use plait_live::Live;
use plait_repo::ObjectCache;

/// A node's handles on the services that every feature works through.
#[derive(Clone)]
pub struct Platform {
    pub db: Db,
    pub broker: Broker,
    pub live: Live,
    pub cache: ObjectCache,
}
