//! Webhooks, and the delivery of their events. A site's transaction writes the deliveries; see `plait_db`.

mod attempt;
pub mod deliveries;
pub mod endpoints;
mod signature;

pub use attempt::{deliver_due, endpoints_with_work, forget_old};
use plait_domain::SiteId;

/// Whose webhooks an operation works on.
#[derive(Clone, Copy)]
pub enum Owner {
    Site(SiteId),
    Operator,
}

impl Owner {
    fn id(self) -> SiteId {
        match self {
            Self::Site(site) => site,
            Self::Operator => SiteId::NIL,
        }
    }
}
