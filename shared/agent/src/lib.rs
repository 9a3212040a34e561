//! The agent: asks the model, runs its tools on a chat's copy, and writes each step to a journal.

mod briefing;
mod history;
mod listing;
mod notices;
mod step;
mod title;
mod tools;
mod turn;

pub use history::Exchange;
pub use notices::{Landing, News};
pub use step::Step;
pub use title::Title;
pub use turn::{Agent, Ending, Journal, Progress, Turn, Workshop};
