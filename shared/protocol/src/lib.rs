//! Everything that crosses the public API: operations, events and refusals.

pub mod accounts;
pub mod chats;
pub mod credits;
mod event;
pub mod jobs;
mod operation;
pub mod queues;
mod refusal;
pub mod sign_in;
pub mod sites;
pub mod team;
mod transcript;

pub use event::{Event, LiveEvent, TextDelta};
pub use operation::{Done, Operation, SiteOperation, WorkspaceOperation};
pub use refusal::{Problem, Refusal, check_text};
pub use transcript::{Block, Message};

pub type Time = chrono::DateTime<chrono::Utc>;
