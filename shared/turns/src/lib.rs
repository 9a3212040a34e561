//! Chats, their queues, and each turn from its message to its end.

mod changes;
pub mod chats;
mod claim;
mod holds;
pub mod jobs;
mod journal;
mod lost_versions;
mod queues;
mod slots;
pub mod sweep;
mod transcript;
mod turn;
pub mod waiting;

pub use changes::list_changes;
pub use claim::{Claim, Claimed, LEASE, Renewal, claim_next, renew_leases};
pub use holds::{Budget, get_credits};
pub use journal::{Entry, Fenced, append_steps, history};
pub use lost_versions::{list_lost_versions, read_lost_version};
pub use queues::Queues;
pub use transcript::{list_messages, list_queue};
pub use turn::Turn;
