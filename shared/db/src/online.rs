//! The part of a site's row about its preview, publishes and webhooks. It spares a turn any query of their tables.

use anyhow::Result;
use plait_domain::{SiteId, TurnId};
use plait_protocol::Event;
use serde_json::json;
use tokio_postgres::Row;

use crate::{Tx, params};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Online {
    pub has_webhooks: bool,
    /// A browser found errors when it last looked at the merged site.
    pub has_page_errors: bool,
    /// Zero until there has been one.
    pub last_publish: i64,
    pub is_publishing: bool,
    /// A preview has been ready since it was claimed, so turns wait for its check.
    pub is_previewing: bool,
    /// The turn that somebody chose for the preview. It counts only while it runs.
    pub live_turn: Option<TurnId>,
    pub shows_merged_only: bool,
}

impl Online {
    pub(crate) fn from_row(row: &Row, first: usize) -> Self {
        Self {
            has_webhooks: row.get(first),
            has_page_errors: row.get(first + 1),
            last_publish: row.get(first + 2),
            is_publishing: row.get(first + 3),
            is_previewing: row.get(first + 4),
            live_turn: row.get(first + 5),
            shows_merged_only: row.get(first + 6),
        }
    }

    pub(crate) fn store(self, tx: &mut Tx, site: SiteId) {
        let Self {
            has_webhooks,
            has_page_errors,
            last_publish,
            is_publishing,
            is_previewing,
            live_turn,
            shows_merged_only,
        } = self;
        tx.write(
            "UPDATE sites SET has_webhooks = $2, has_page_errors = $3, last_publish = $4, is_publishing = $5,
                 is_previewing = $6, live_turn = $7, shows_merged_only = $8
             WHERE id = $1",
            params![
                site,
                has_webhooks,
                has_page_errors,
                last_publish,
                is_publishing,
                is_previewing,
                live_turn,
                shows_merged_only
            ],
        );
    }
}

/// Writes the deliveries for those of `events` that webhooks know, and says whether there were any such.
pub(crate) fn queue_deliveries(tx: &mut Tx, site: SiteId, events: &[Event]) -> Result<bool> {
    let mut any = false;
    for (event, kind) in events.iter().filter_map(|event| Some((event, event.for_webhooks()?))) {
        let mut data = serde_json::to_value(event)?;
        data.as_object_mut().map(|fields| fields.remove("type"));
        data["siteId"] = json!(site);
        tx.write("SELECT queue_deliveries($1, $2, $3)", params![site, kind, data]);
        any = true;
    }
    Ok(any)
}
