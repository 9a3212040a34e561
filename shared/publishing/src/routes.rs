//! From a host name to what it serves.

use anyhow::Result;
use plait_db::Json;
use plait_domain::{SiteHost, SiteId};
use plait_protocol::publishing::{PublishSettings, Redirect};
use plait_repo::BlobKey;
use plait_sites::Platform;

pub struct Route {
    pub site: SiteId,
    /// The one that is online, then those that were before it. Empty while the site is offline.
    pub releases: Vec<BlobKey>,
    pub redirects: Vec<Redirect>,
}

macro_rules! route_where {
    ($condition:literal) => {
        concat!(
            "SELECT s.id, s.publish_settings, ARRAY(
                 SELECT blob_key FROM unnest(s.releases) WITH ORDINALITY r (id, place) JOIN publishes p USING (id) ORDER BY place
             ) FROM sites s WHERE ",
            $condition
        )
    };
}

pub async fn route(platform: &Platform, host: &str) -> Result<Option<Route>> {
    let (sql, name) = match platform.addresses.classify(host) {
        SiteHost::Published { slug } | SiteHost::Preview { slug } => (route_where!("s.slug = $1"), slug),
        SiteHost::Other => {
            (route_where!("s.id = (SELECT site_id FROM domains WHERE name = $1 AND verified_at IS NOT NULL)"), host)
        }
    };
    Ok(platform.db.query_opt(sql, &[&name]).await?.map(|row| Route {
        site: row.get(0),
        redirects: row.get::<_, Json<PublishSettings>>(1).0.redirects,
        releases: row.get::<_, Vec<String>>(2).into_iter().map(BlobKey).collect(),
    }))
}
