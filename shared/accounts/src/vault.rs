//! Encrypts what Plait must be able to read again, with the operator's secret key.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey},
    hmac,
};
use plait_protocol::Refusal;

const LEAST_SECRET_CHARS: usize = 32;

#[derive(Clone, Default)]
pub struct Vault(Option<Arc<RandomizedNonceKey>>);

impl Vault {
    pub fn new(secret: &str) -> Result<Self> {
        ensure!(secret.len() >= LEAST_SECRET_CHARS, "it should be at least {LEAST_SECRET_CHARS} random characters");
        // The secret has other uses, so each gets a key of its own.
        let key = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), b"stored secrets");
        Ok(Self(Some(Arc::new(RandomizedNonceKey::new(&AES_256_GCM, key.as_ref())?))))
    }

    /// It opens only for the same `owner`, so a row copied to another workspace is useless there.
    pub fn seal(&self, owner: &str, secret: &str) -> Result<Vec<u8>> {
        let mut sealed = secret.as_bytes().to_vec();
        let nonce = self.key()?.seal_in_place_append_tag(Aad::from(owner), &mut sealed)?;
        Ok([nonce.as_ref(), &sealed[..]].concat())
    }

    pub fn open(&self, owner: &str, mut sealed: Vec<u8>) -> Result<String> {
        let (nonce, text) = sealed.split_first_chunk_mut::<NONCE_LEN>().context("a sealed secret is cut short")?;
        Ok(str::from_utf8(self.key()?.open_in_place(Nonce::from(&*nonce), Aad::from(owner), text)?)?.to_owned())
    }

    fn key(&self) -> Result<&RandomizedNonceKey, Refusal> {
        self.0.as_deref().ok_or(Refusal::NoSecretKey)
    }
}
