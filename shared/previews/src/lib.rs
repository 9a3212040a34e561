//! Where each site's preview runs, what it shows, and who may see it.

mod lease;
pub mod links;
pub mod passes;
mod placement;
pub mod screenshots;
mod view;

pub use lease::Claim;
pub use placement::{Place, get_preview, locate, restart_preview, sweep};
pub use view::View;

/// The header in which an edge names the claim that it has read. Nobody else can know one.
pub const CLAIM_HEADER: &str = "x-plait-claim";
