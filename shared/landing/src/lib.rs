//! The one way that a site's head moves: a merge request, taken in order by the site's lane.

mod attempt;
mod backups;
mod lane;
mod relock;
mod request;
mod settle;
mod submit;
pub mod sweep;

pub use backups::{diff_backup, landings_since, list_backups};
pub use lane::{compact, run_lane};
pub use relock::relock_next;
pub use submit::{Changes, apply_task, finish_turn, merge_chat_changes, undo_turn, upload_file, write_file};
