//! The one way that a site's head moves: a merge request, taken in order by the site's lane.

mod attempt;
mod backups;
mod lane;
mod request;
mod settle;
mod submit;
pub mod sweep;

pub use backups::list_backups;
pub use lane::{compact, run_lane};
pub use submit::{finish_turn, merge_chat_changes, write_file};
