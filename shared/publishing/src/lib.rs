//! Publishes, the releases that they make, and the names that lead to them.

pub mod deploy_hooks;
pub mod domains;
mod history;
mod lease;
pub mod release;
mod routes;
mod settings;
mod start;
mod switch;

pub use history::{get_publish, list_publishes, summary_for_agent};
pub use lease::{Claim, claim, resend_waiting};
pub use routes::{Route, route};
pub use settings::{get_settings, redirect_for, set_settings};
pub use start::{Starter, publish_site, start};
pub use switch::{fail, finish, roll_back, stop_publish, unpublish};
