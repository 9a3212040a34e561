//! What a workspace may have and what it has used: plans, the ledger, and reports from it.

mod entries;
pub mod ledger;
pub mod plans;
pub mod quota;
pub mod usage;

pub use entries::list_ledger;
