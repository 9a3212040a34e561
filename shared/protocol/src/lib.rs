//! Everything that crosses the public API: operations, events and refusals.

pub mod accounts;
pub mod chats;
pub mod context;
pub mod credits;
pub mod deploy_hooks;
pub mod domains;
mod event;
pub mod files;
pub mod follow_ups;
pub mod jobs;
pub mod models;
mod operation;
pub mod previews;
pub mod publishing;
mod questions;
pub mod queues;
mod refusal;
pub mod sign_in;
pub mod sites;
pub mod tasks;
pub mod team;
mod transcript;
pub mod webhooks;

pub use event::{Event, LiveEvent, TextDelta};
pub use operation::{Done, Operation, SiteOperation, WorkspaceOperation};
pub use questions::{Answer, Field, FieldKind, Question};
pub use refusal::{Problem, Refusal, check_text, check_wait, decode_base64};
pub use transcript::{Block, Chapter, Marker, MarkerKind, Message, PlacedMarker, Stage, StageStatus};

pub type Time = chrono::DateTime<chrono::Utc>;
