//! Secrets and signatures, as the Standard Webhooks specification has them.

use anyhow::Result;
use aws_lc_rs::hmac;
use base64::{Engine, engine::general_purpose::STANDARD};

const PREFIX: &str = "whsec_";

pub(crate) fn new_secret() -> Result<String> {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    Ok(format!("{PREFIX}{}", STANDARD.encode(key)))
}

pub(crate) fn sign(secret: &str, id: &str, timestamp: i64, body: &str) -> Result<String> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, &STANDARD.decode(secret.trim_start_matches(PREFIX))?);
    Ok(format!("v1,{}", STANDARD.encode(hmac::sign(&key, format!("{id}.{timestamp}.{body}").as_bytes()))))
}
