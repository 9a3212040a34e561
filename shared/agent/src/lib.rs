//! The agent: asks the model, runs its tools on a chat's copy, and writes each step to a journal.

mod briefing;
mod compaction;
mod history;
mod host;
mod listing;
mod notices;
pub mod recall;
mod repeats;
mod step;
mod title;
mod tools;
mod turn;

pub use briefing::Knowledge;
pub use history::Exchange;
pub use host::{Host, Journal, Progress};
pub use notices::{Landing, News};
pub use step::Step;
pub use title::{Title, write_title};
pub use turn::{Agent, Ending, Turn};
