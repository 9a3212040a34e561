//! Webhooks, and the delivery of their events. A site's transaction writes the deliveries; see `plait_db`.

mod attempt;
pub mod deliveries;
pub mod endpoints;
mod signature;

pub use attempt::{deliver_due, endpoints_with_work, forget_old};
use plait_domain::{Actor, SiteId};

/// Whose webhooks an operation works on.
#[derive(Clone, Copy)]
pub enum Owner {
    Site(SiteId),
    Operator,
}

impl Owner {
    fn of(actor: Option<Actor>) -> Self {
        actor.map_or(Self::Operator, |actor| Self::Site(actor.site))
    }

    fn id(self) -> SiteId {
        match self {
            Self::Site(site) => site,
            Self::Operator => SiteId::NIL,
        }
    }
}
