//! Anthropic's Messages protocol.

mod events;
mod request;

pub(crate) use events::Events;
pub(crate) use request::encode;
