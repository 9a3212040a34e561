//! Chats, their queues, and each turn from its message to its end.

pub mod chats;
mod claim;
pub mod jobs;
mod journal;
mod queues;
mod slots;
pub mod sweep;
mod transcript;
mod turn;

pub use claim::{Claim, Claimed, LEASE, Renewal, claim_next, renew_leases};
pub use journal::{Fenced, append_steps, history};
pub use queues::Queues;
pub use transcript::list_messages;
pub use turn::Turn;
