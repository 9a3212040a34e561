//! The secrets in tokens, cookies and links. Only their hashes are stored.

use anyhow::Result;
use aws_lc_rs::digest::{SHA256, digest};

pub fn generate() -> Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    Ok(hex::encode(secret))
}

/// A secret is 256 random bits, so a slow hash would add nothing.
pub fn hash(secret: &str) -> Vec<u8> {
    digest(&SHA256, secret.as_bytes()).as_ref().to_vec()
}
