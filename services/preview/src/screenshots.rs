//! Takes a screenshot of each site that has changed, one at a time and at low priority.

use std::time::Duration;

use anyhow::Result;
use plait_db::report;
use plait_domain::SiteId;
use plait_previews::screenshots;
use plait_protocol::context::PageError;
use plait_sites::packs;
use plait_workshop::{Broken, Fault, Inspection, Itinerary, Purpose, Source, Viewport};

use crate::Node;

const PERIOD: Duration = Duration::from_secs(1);
const VIEWPORT: Viewport = Viewport { width: 1280, height: 800, full_page: false };

/// Never returns.
pub(crate) async fn keep_current(node: &Node) {
    loop {
        match report(screenshots::claim_next(&node.platform.db).await).flatten() {
            Some(site) => drop(report(take(node, site).await)),
            None => tokio::time::sleep(PERIOD).await,
        }
    }
}

async fn take(Node { platform, workshop, .. }: &Node, site: SiteId) -> Result<()> {
    let (site, objects) = packs::open_head(platform, site).await?;
    let source = Source { workspace: site.workspace, objects, tree: site.head_tree };
    let itinerary = Itinerary {
        pages: vec!["/".to_owned()],
        follow_links: 0,
        screenshot: Some(VIEWPORT),
        purpose: Purpose::Background,
    };
    let seen = match source.has_pages()? {
        true => workshop
            .inspect_apart(&source, &itinerary)
            .await
            .or_else(|error| error.downcast().map(|Broken(_)| Inspection::default()))?,
        false => Inspection::default(),
    };
    let errors = seen.errors.into_iter().map(|Fault { message, page, .. }| PageError { message, page }).collect();
    screenshots::store(&platform.db, site.id, site.head_commit, seen.screenshot, errors).await
}
