//! Chats, their queues, and each turn from its message to its end.

pub mod attachments;
mod changes;
pub mod chats;
mod claim;
pub mod context;
mod export;
pub mod facts;
pub mod follow_ups;
mod holds;
pub mod jobs;
mod journal;
mod live_chat;
mod lost_versions;
pub mod markers;
pub mod models;
pub mod preview_checks;
mod queues;
pub mod sending;
mod slots;
pub mod sweep;
pub mod tasks;
mod transcript;
mod turn;
pub mod waiting;

pub use changes::{diff_chat, list_changes, read_chat_file};
pub use claim::{Claim, Claimed, LEASE, Renewal, claim_next, renew_leases};
pub use export::export_chat;
pub use holds::{Budget, get_credits};
pub use journal::{Entry, Fenced, append_steps, long_output};
pub use live_chat::show_live_changes;
pub use lost_versions::{list_lost_versions, read_lost_version};
pub use queues::Queues;
pub use transcript::{list_messages, list_queue};
pub use turn::{Landed, Turn};
