//! Workspaces, their members, and the tokens that act for them.

mod tokens;
mod workspaces;

pub use tokens::{authenticate, create_token, generate_token};
pub use workspaces::{create_workspace, ensure_operator};
