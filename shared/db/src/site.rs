//! The site transaction: takes the site's lock, numbers its events, and tells others after the commit.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use plait_broker::{Queue, Work};
use plait_domain::{ObjectId, SiteCopy, SiteId, TurnId, WorkspaceId};
use plait_live::Live;
use plait_protocol::{Event, Refusal};
use tokio_postgres::Row;

use crate::{Db, Query, Tx, params};

/// A site keeps at least this many events, and is pruned when it has a tenth more.
const KEPT_EVENTS: i64 = 20_000;

/// The columns that [`Site`] is read from, of a table aliased `s`.
#[macro_export]
macro_rules! site_columns {
    () => {
        "s.id, s.workspace_id, s.head_commit, s.head_tree, s.last_pack, s.compacted_to, s.last_event, s.pruned_events"
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub id: SiteId,
    pub workspace: WorkspaceId,
    pub head_commit: ObjectId,
    pub head_tree: ObjectId,
    pub packs: PackList,
    pub last_event: i64,
    pub pruned_events: i64,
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
        }
    }

    pub fn fresh_copy(&self) -> SiteCopy {
        SiteCopy { base: self.head_commit, tree: self.head_tree }
    }
}

type AfterCommit = Box<dyn FnOnce(&Live) + Send + Sync>;

pub struct SiteTx {
    /// Changes to this are stored by the commit.
    pub site: Site,
    as_locked: Site,
    tx: Tx,
    db: Db,
    events: Vec<Event>,
    work: Vec<Work>,
    after_commit: Vec<AfterCommit>,
}

impl Db {
    /// Reads a site without locking it.
    pub async fn site(&self, site: SiteId) -> Result<Site> {
        let row = self.query_opt(concat!("SELECT ", site_columns!(), " FROM sites s WHERE id = $1"), &[&site]).await?;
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
        let mut answers = tx.queries(&[&[lock], &reads[..]].concat()).await?.into_iter();
        let site = answers.next().and_then(|mut rows| rows.pop()).ok_or(Refusal::NotFound("site"))?;
        Ok((self.adopt(tx, &site), std::array::from_fn(|_| answers.next().unwrap_or_default())))
    }

    /// For a transaction that has locked or inserted the site whose [`site_columns`] are `row`.
    pub fn adopt(&self, tx: Tx, row: &Row) -> SiteTx {
        let (site, db) = (Site::from_row(row), self.clone());
        SiteTx { site, as_locked: site, tx, db, events: Vec::new(), work: Vec::new(), after_commit: Vec::new() }
    }
}

impl SiteTx {
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Sends a message after the commit. The work itself must be a row that the sweep would find.
    pub fn hand_out(&mut self, queue: Queue, trace_parent: Option<String>) {
        self.work.push(Work { queue, site: self.site.id, trace_parent });
    }

    pub fn after_commit(&mut self, action: impl FnOnce(&Live) + Send + Sync + 'static) {
        self.after_commit.push(Box::new(action));
    }

    pub fn live(&self) -> &Live {
        &self.db.live
    }

    /// Removes the stored events that repeat what was said in `turns`.
    pub fn forget_transcripts(&mut self, turns: Vec<TurnId>, first_event: i64) {
        let sql = "DELETE FROM events WHERE site_id = $1 AND number >= $2 AND transcript_of = ANY($3)";
        self.tx.write(sql, params![self.site.id, first_event, turns]);
    }

    /// Returns the site as it now stands.
    pub async fn commit(self) -> Result<Site> {
        let Self { mut site, as_locked, mut tx, db, events, work, after_commit } = self;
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
                     last_event = $9, pruned_events = $10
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
                    site.pruned_events
                ],
            );
        }
        tx.commit().await?;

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
