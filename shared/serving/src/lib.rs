//! The HTTP that previews and published sites share.

pub mod files;
mod home_page;
mod listen;
mod notice;
pub mod paths;
mod proxy;

pub use home_page::HomePage;
pub use listen::{serve, serve_connection};
pub use notice::{notice, redirect};
pub use proxy::forward;

pub type Request = axum::extract::Request;
pub type Response = axum::response::Response;
