//! Everything that crosses the public API: operations, events and refusals.

pub mod accounts;
pub mod chats;
mod event;
pub mod jobs;
mod operation;
mod refusal;
pub mod sites;
mod transcript;

pub use event::{Event, LiveEvent, TextDelta};
pub use operation::{Operation, SiteOperation};
pub use refusal::{Problem, Refusal, check_text};
pub use transcript::{Block, Message};
