//! Follows a site's event log in order. Redis is the shortcut; any gap is read from Postgres.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use anyhow::Result;
use plait_accounts::access;
use plait_db::Db;
use plait_domain::SiteId;
use plait_live::{Hub, Logged, Notice, TextPiece};
use plait_protocol::Event;
use tokio::{sync::broadcast, time::sleep};

const PAGE: i64 = 200;
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// The longest that a reader waits for an event whose notice was lost.
const LAST_EVENT_PERIOD: Duration = Duration::from_secs(1);

pub enum News {
    Event(Logged),
    Text(Arc<TextPiece>),
    Live(Arc<str>),
    /// The events after the cursor are gone, and the feed goes on after this one.
    Reset(i64),
    /// Postgres was read, and had nothing new.
    CaughtUp,
}

pub struct Feed {
    db: Db,
    site: SiteId,
    notices: broadcast::Receiver<Notice>,
    /// The last event that was yielded or is in `ready`.
    cursor: i64,
    ready: VecDeque<Logged>,
    is_behind: bool,
}

impl Feed {
    /// Starts listening. Read the site's state after this, then give the cursor that goes with that state.
    pub async fn listen(db: &Db, hub: &Hub, site: SiteId) -> Self {
        let notices = hub.watch(site).await;
        Self { db: db.clone(), site, notices, cursor: 0, ready: VecDeque::new(), is_behind: false }
    }

    /// `last_event` was read after [`Feed::listen`].
    pub fn start_after(&mut self, last_event: i64) {
        self.cursor = last_event;
    }

    /// Passes over the events up to `number`, for a reader that has read the state which they led to.
    pub fn skip_to(&mut self, number: i64) {
        self.ready.retain(|event| event.number > number);
        self.cursor = self.cursor.max(number);
    }

    /// For a cursor of any age. Zero means everything that is kept.
    pub fn resume_after(&mut self, cursor: i64) {
        (self.cursor, self.is_behind) = (cursor, true);
    }

    /// Whether every event that is known of has been yielded.
    pub fn is_current(&self) -> bool {
        !self.is_behind && self.ready.is_empty()
    }

    /// Outlasts outages of either store, and loses nothing when cancelled.
    pub async fn next(&mut self) -> News {
        loop {
            if let Some(event) = self.ready.pop_front() {
                return News::Event(event);
            }
            if self.is_behind {
                match self.catch_up().await {
                    Ok(Some(reset)) => return reset,
                    Ok(None) if self.is_current() => return News::CaughtUp,
                    Ok(None) => {}
                    Err(_) => sleep(RETRY_PAUSE).await,
                }
                continue;
            }
            match self.notices.recv().await {
                Ok(Notice::Text(piece)) => return News::Text(piece),
                Ok(Notice::Live(json)) => return News::Live(json),
                Ok(Notice::LastEvent(number)) => self.is_behind = number > self.cursor,
                Ok(Notice::Events(events)) => {
                    for event in events.iter() {
                        self.is_behind |= event.number > self.cursor + 1;
                        if event.number == self.cursor + 1 {
                            self.cursor += 1;
                            self.ready.push_back(event.clone());
                        }
                    }
                }
                Err(_) => self.is_behind = true,
            }
        }
    }

    /// The first event that `pick` wants, or `None` if events were lost on the way to it.
    pub async fn find<T>(&mut self, mut pick: impl FnMut(Event) -> Option<T>) -> Option<T> {
        loop {
            match self.next().await {
                News::Event(event) => {
                    if let Some(found) = serde_json::from_str(&event.json).ok().and_then(&mut pick) {
                        return Some(found);
                    }
                }
                News::Text(_) | News::Live(_) | News::CaughtUp => {}
                News::Reset(_) => return None,
            }
        }
    }

    async fn catch_up(&mut self) -> Result<Option<News>> {
        let sql = "SELECT s.last_event, s.pruned_events, e.number, e.body::text
                   FROM sites s LEFT JOIN LATERAL (
                       SELECT number, body FROM events WHERE site_id = s.id AND number > $2 ORDER BY number LIMIT $3
                   ) e ON true
                   WHERE s.id = $1
                   ORDER BY e.number";
        let rows = self.db.query(sql, &[&self.site, &self.cursor, &PAGE]).await?;
        let (last, pruned): (i64, i64) = rows.first().map_or((0, 0), |row| (row.get(0), row.get(1)));
        if self.cursor > last || self.cursor != 0 && self.cursor < pruned {
            (self.cursor, self.is_behind) = (last, false);
            return Ok(Some(News::Reset(last)));
        }
        let events = rows.iter().filter_map(|row| Some((row.get::<_, Option<i64>>(2)?, row.get::<_, &str>(3))));
        self.ready.extend(events.map(|(number, json)| Logged { number, json: json.into() }));
        // Clearing a chat leaves holes in the log, so a short page means that its end was reached.
        self.is_behind = rows.len() as i64 == PAGE;
        self.cursor = self.ready.back().filter(|_| self.is_behind).map_or(last, |event| event.number);
        Ok(None)
    }
}

/// Tells this node's readers how far each watched log reaches, with one query for them all. Never returns.
pub async fn announce_last_events(db: Db, hub: Hub) {
    loop {
        sleep(LAST_EVENT_PERIOD).await;
        let sites = hub.watched_sites();
        if sites.is_empty() {
            continue;
        }
        let logs = db.query("SELECT id, last_event FROM sites WHERE id = ANY($1)", &[&sites]).await.unwrap_or_default();
        // Read second and told first, so that with Redis away no reader gets an event from after it lost its access.
        let Ok(versions) = access::versions(&db, &hub.watched_users()).await else { continue };
        versions.into_iter().for_each(|(user, version)| hub.note_access(user, version));
        logs.iter().for_each(|row| hub.announce(row.get(0), Notice::LastEvent(row.get(1))));
    }
}
