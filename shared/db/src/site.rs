//! The site transaction: takes the site's lock, numbers its events, and tells others after the commit.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use plait_broker::{Queue, Work};
use plait_domain::{ChatKey, Credits, ObjectId, SiteCopy, SiteId, Terms, TurnId, WorkspaceId};
use plait_live::Live;
use plait_protocol::{Event, Refusal};
use tokio_postgres::Row;

use crate::{
    Db, Online, Query, Tx, online, params,
    transaction::{Answer, OwnedParams},
};

/// A site keeps at least this many events, and is pruned when it has a tenth more.
const KEPT_EVENTS: i64 = 20_000;

/// The columns that [`Site`] is read from, of a table aliased `s`.
#[macro_export]
macro_rules! site_columns {
    () => {
        "s.id, s.workspace_id, s.head_commit, s.head_tree, s.last_pack, s.compacted_to, s.last_event, s.pruned_events,
         s.stored_bytes, s.last_position, s.is_built, s.open_chats, s.running_chats, s.workspace_bytes, s.is_locked,
         (SELECT balance FROM balances WHERE workspace_id = s.workspace_id), s.offers_wallet, s.locks_version, s.facts_version,
         s.has_webhooks, s.has_page_errors, s.last_publish, s.is_publishing, s.is_previewing, s.live_turn, s.shows_merged_only"
    };
}

const SITE: &str = concat!("SELECT ", site_columns!(), " FROM sites s WHERE id = $1");

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub id: SiteId,
    pub workspace: WorkspaceId,
    pub head_commit: ObjectId,
    pub head_tree: ObjectId,
    pub packs: PackList,
    pub last_event: i64,
    pub pruned_events: i64,
    pub stored_bytes: i64,
    pub last_position: i64,
    /// It was made from files, or a turn has built it.
    pub is_built: bool,
    pub terms: Terms,
    /// The workspace's, if it is metered. Other sites' charges change it without this site's lock.
    pub balance: Option<Credits>,
    pub offers_wallet: bool,
    /// Zero until a path has been locked.
    pub locks_version: i64,
    /// Zero until a fact has been kept.
    pub facts_version: i64,
    pub online: Online,
}

/// Identifies one state of a site's list of packs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PackList {
    pub last: i64,
    pub compacted_to: i64,
}

impl Site {
    /// From a row that starts with [`site_columns`].
    pub fn from_row(row: &Row) -> Self {
        Self {
            id: row.get(0),
            workspace: row.get(1),
            head_commit: row.get(2),
            head_tree: row.get(3),
            packs: PackList { last: row.get(4), compacted_to: row.get(5) },
            last_event: row.get(6),
            pruned_events: row.get(7),
            stored_bytes: row.get(8),
            last_position: row.get(9),
            is_built: row.get(10),
            terms: Terms {
                open_chats: row.get(11),
                running_chats: row.get(12),
                workspace_bytes: row.get(13),
                is_locked: row.get(14),
            },
            balance: row.get(15),
            offers_wallet: row.get(16),
            locks_version: row.get(17),
            facts_version: row.get(18),
            online: Online::from_row(row, 19),
        }
    }

    /// A position behind that of every message so far.
    pub fn next_position(&mut self) -> i64 {
        self.last_position += 1;
        self.last_position
    }

    pub fn fresh_copy(&self) -> SiteCopy {
        SiteCopy { base: self.head_commit, tree: self.head_tree }
    }
}

type AfterCommit = Box<dyn FnOnce(&Live) + Send + Sync>;

pub struct SiteTx {
    /// Changes to this, apart from its settings, terms and balance, are stored by the commit.
    pub site: Site,
    as_locked: Site,
    tx: Tx,
    db: Db,
    events: Vec<Event>,
    work: Vec<Work>,
    after_commit: Vec<AfterCommit>,
    charged: Option<Answer>,
}

impl Db {
    /// Reads a site without locking it.
    pub async fn site(&self, site: SiteId) -> Result<Site> {
        let row = self.query_opt(SITE, &[&site]).await?;
        Ok(Site::from_row(&row.ok_or(Refusal::NotFound("site"))?))
    }

    pub async fn lock_site(&self, site: SiteId) -> Result<SiteTx> {
        Ok(self.lock_site_reading(site, []).await?.0)
    }

    /// Sends `reads` straight behind the lock, so that others wait for no round trip of theirs.
    pub async fn lock_site_reading<const N: usize>(
        &self,
        site: SiteId,
        reads: [Query<'_>; N],
    ) -> Result<(SiteTx, [Vec<Row>; N])> {
        let mut tx = self.begin().await?;
        let lock: Query =
            (concat!("SELECT ", site_columns!(), " FROM sites s WHERE id = $1 FOR NO KEY UPDATE"), &[&site]);
        let (site, answers) = read_behind(&mut tx, lock, reads).await?;
        Ok((self.adopt(tx, &site), answers))
    }

    /// Reads a site and more as of one moment, without holding up its changes.
    pub async fn site_reading<const N: usize>(
        &self,
        site: SiteId,
        reads: [Query<'_>; N],
    ) -> Result<(Site, [Vec<Row>; N])> {
        let mut tx = self.begin().await?;
        tx.write("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", params![]);
        let (site, answers) = read_behind(&mut tx, (SITE, &[&site]), reads).await?;
        tx.commit().await.map(|()| (Site::from_row(&site), answers))
    }

    /// For a transaction that has locked or inserted the site whose [`site_columns`] are `row`.
    pub fn adopt(&self, tx: Tx, row: &Row) -> SiteTx {
        let (site, db) = (Site::from_row(row), self.clone());
        SiteTx {
            site,
            as_locked: site,
            tx,
            db,
            events: Vec::new(),
            work: Vec::new(),
            after_commit: Vec::new(),
            charged: None,
        }
    }
}

async fn read_behind<const N: usize>(
    tx: &mut Tx,
    site: Query<'_>,
    reads: [Query<'_>; N],
) -> Result<(Row, [Vec<Row>; N])> {
    let mut answers = tx.queries(&[&[site], &reads[..]].concat()).await?.into_iter();
    let site = answers.next().and_then(|mut rows| rows.pop()).ok_or(Refusal::NotFound("site"))?;
    Ok((site, std::array::from_fn(|_| answers.next().unwrap_or_default())))
}

impl SiteTx {
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn mark_built(&mut self) {
        if !std::mem::replace(&mut self.site.is_built, true) {
            self.emit(Event::SiteUpdated);
        }
    }

    /// Sends a message after the commit. The work itself must be a row that the sweep would find.
    pub fn hand_out(&mut self, queue: Queue, trace_parent: Option<String>) {
        self.work.push(Work { queue, site: self.site.id, trace_parent });
    }

    pub fn after_commit(&mut self, action: impl FnOnce(&Live) + Send + Sync + 'static) {
        self.after_commit.push(Box::new(action));
    }

    /// Queues a statement that returns the workspace's new balance, which the commit then reports. It goes out with
    /// the commit, so the balance's lock, which every site of the workspace needs, is held for no round trip.
    pub fn write_charge(&mut self, cost: Credits, sql: &'static str, params: OwnedParams) {
        self.site.balance = self.site.balance.map(|balance| (balance - cost).max(Credits::ZERO));
        self.charged = Some(self.tx.write_returning(sql, params));
    }

    pub fn live(&self) -> &Live {
        &self.db.live
    }

    /// Removes the stored events that repeat what was said in `turns`.
    pub fn forget_transcripts(&mut self, turns: Vec<TurnId>, first_event: i64) {
        let sql = "DELETE FROM events WHERE site_id = $1 AND number >= $2 AND transcript_of = ANY($3)";
        self.tx.write(sql, params![self.site.id, first_event, turns]);
    }

    /// Removes the stored events that repeat a chat's markers.
    pub fn forget_markers(&mut self, chat: ChatKey, first_event: i64) {
        let sql = "DELETE FROM events WHERE site_id = $1 AND number >= $2 AND starts_with(body::text, $3)";
        let start = format!(r#"{{"type":"marker.added","chatId":"{chat}""#);
        self.tx.write(sql, params![self.site.id, first_event, start]);
    }

    /// Returns the site as it now stands.
    pub async fn commit(self) -> Result<Site> {
        let Self { mut site, as_locked, mut tx, db, events, mut work, after_commit, charged } = self;
        if site.online != as_locked.online {
            site.online.store(&mut tx, site.id);
        }
        if site.online.has_webhooks && online::queue_deliveries(&mut tx, site.id, &events)? {
            work.push(Work { queue: Queue::Webhooks, site: site.id, trace_parent: None });
        }
        let first_event = site.last_event + 1;
        let bodies = events.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let transcripts: Vec<_> = events.iter().map(Event::transcript_of).collect();
        site.last_event += events.len() as i64;
        if site.last_event - site.pruned_events > KEPT_EVENTS + KEPT_EVENTS / 10 {
            site.pruned_events = site.last_event - KEPT_EVENTS;
            tx.write("DELETE FROM events WHERE site_id = $1 AND number <= $2", params![site.id, site.pruned_events]);
        }
        if site != as_locked {
            tx.write(
                "WITH logged AS (
                     INSERT INTO events (site_id, number, transcript_of, body)
                     SELECT $1, $2::bigint + place - 1, transcript_of, body::json
                     FROM unnest($3::uuid[], $4::text[]) WITH ORDINALITY AS e (transcript_of, body, place)
                 )
                 UPDATE sites SET head_commit = $5, head_tree = $6, last_pack = $7, compacted_to = $8,
                     last_event = $9, pruned_events = $10, stored_bytes = $11, last_position = $12, is_built = $13,
                     locks_version = $14, facts_version = $15, needs_screenshot = needs_screenshot OR head_commit <> $5
                 WHERE id = $1",
                params![
                    site.id,
                    first_event,
                    transcripts,
                    bodies.clone(),
                    site.head_commit,
                    site.head_tree,
                    site.packs.last,
                    site.packs.compacted_to,
                    site.last_event,
                    site.pruned_events,
                    site.stored_bytes,
                    site.last_position,
                    site.is_built,
                    site.locks_version,
                    site.facts_version
                ],
            );
        }
        tx.commit().await?;
        if let Some(rows) = charged.as_ref().and_then(|answer| answer.get()) {
            site.balance = rows.first().map(|row| row.get(0));
        }

        work.into_iter().for_each(|work| db.broker.send(work));
        after_commit.into_iter().for_each(|action| action(&db.live));
        if !bodies.is_empty() {
            db.live.publish_events(site.id, first_event, &bodies);
        }
        Ok(site)
    }
}

impl Deref for SiteTx {
    type Target = Tx;

    fn deref(&self) -> &Tx {
        &self.tx
    }
}

impl DerefMut for SiteTx {
    fn deref_mut(&mut self) -> &mut Tx {
        &mut self.tx
    }
}
