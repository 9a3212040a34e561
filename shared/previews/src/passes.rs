//! What lets a browser into a preview: a short-lived ticket in an address, which the edge trades for a cookie.

use anyhow::Result;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::Utc;
use plait_accounts::{Vault, access};
use plait_db::Db;
use plait_domain::{PreviewLinkId, SiteId, TokenId};
use plait_sites::Platform;
use serde::{Deserialize, Serialize};

use crate::links;

pub const TICKET_PARAMETER: &str = "plait_ticket";

/// A pass is good only for as long as its holder is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Holder {
    Member(TokenId),
    Link(PreviewLinkId),
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Ticket,
    Cookie,
}

impl Kind {
    pub fn seconds(self) -> i64 {
        match self {
            Self::Ticket => 300,
            Self::Cookie => 7 * 24 * 3600,
        }
    }

    pub fn issue(self, vault: &Vault, site: SiteId, holder: Holder) -> Result<String> {
        let pass = serde_json::to_string(&(holder, Utc::now().timestamp() + self.seconds()))?;
        Ok(URL_SAFE_NO_PAD.encode(vault.seal(&format!("{self:?} {site}"), &pass)?))
    }

    pub fn read(self, vault: &Vault, site: SiteId, pass: &str) -> Option<Holder> {
        let pass = vault.open(&format!("{self:?} {site}"), URL_SAFE_NO_PAD.decode(pass).ok()?).ok()?;
        let (holder, expiry): (Holder, i64) = serde_json::from_str(&pass).ok()?;
        (Utc::now().timestamp() < expiry).then_some(holder)
    }
}

impl Holder {
    pub async fn may_see(self, db: &Db, site: SiteId) -> Result<bool> {
        match self {
            Self::Member(token) => access::still_sees(db, token, site).await,
            Self::Link(link) => links::is_good(db, link).await,
        }
    }
}

pub(crate) async fn entry_url(platform: &Platform, site: SiteId, holder: Holder, page: &str) -> Result<String> {
    let origin = platform.addresses.preview(&plait_sites::slug_of(&platform.db, site).await?);
    let mut url = url::Url::parse(&format!("{origin}{page}"))?;
    url.query_pairs_mut().append_pair(TICKET_PARAMETER, &Kind::Ticket.issue(&platform.vault, site, holder)?);
    Ok(url.into())
}
