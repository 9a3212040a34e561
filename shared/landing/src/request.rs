//! A request to merge a copy into its site.

use anyhow::Result;
use plait_broker::Queue;
use plait_db::{Db, Query, Site, SiteTx, params, site_columns};
use plait_domain::{ChatId, ChatKey, MemberId, MergePhase, MergeRequestId, ObjectId, SiteCopy, SiteId, TurnId};
use plait_telemetry::spans;
use plait_turns::Queues;

/// How long a request may wait before the sweep sends its message again.
pub(crate) const RESEND_SECONDS: f64 = 2.0;

#[derive(Clone)]
pub(crate) enum Source {
    Turn {
        chat: ChatId,
        key: ChatKey,
        turn: TurnId,
    },
    /// Changes that a turn left unmerged.
    Unmerged {
        chat: ChatId,
        key: ChatKey,
    },
    /// Files written through the API, which replace whatever the site has.
    Write,
    /// The reverse of a landing: its base is that commit, and its tree the one before.
    Undo {
        turn: TurnId,
    },
}

#[derive(Clone)]
pub(crate) struct Request {
    pub id: MergeRequestId,
    pub source: Source,
    pub copy: SiteCopy,
    pub trace_parent: Option<String>,
    pub failures: i32,
    /// How often a worker has been asked for a lock file.
    pub relocks: i32,
    /// The merged copy that a worker last made one for, and why it could not.
    pub relocked: Option<(SiteCopy, Option<String>)>,
}

pub(crate) struct Pending {
    pub site: Site,
    pub request: Request,
    pub has_more: bool,
}

impl Source {
    pub fn chat(&self) -> Option<(ChatId, &ChatKey)> {
        match self {
            Self::Turn { chat, key, .. } | Self::Unmerged { chat, key } => Some((*chat, key)),
            Self::Write | Self::Undo { .. } => None,
        }
    }

    pub fn turn(&self) -> Option<TurnId> {
        if let Self::Turn { turn, .. } = self { Some(*turn) } else { None }
    }
}

/// Whether a turn's request is pending. The lane checks this as it settles each request, and goes on if so.
pub(crate) fn has_merging_turn(queues: &Queues, other_than: Option<TurnId>) -> bool {
    queues.iter().any(|turn| turn.phase == Some(MergePhase::Waiting) && Some(turn.id) != other_than)
}

/// No message is needed when the lane `is_awake`, with an earlier request still to settle.
pub(crate) fn enqueue(
    tx: &mut SiteTx,
    source: &Source,
    member: MemberId,
    copy: SiteCopy,
    is_awake: bool,
) -> MergeRequestId {
    let (id, site, trace_parent) = (MergeRequestId::generate(), tx.site.id, spans::trace_parent());
    let chat = source.chat().map(|(chat, _)| chat);
    let turn = if let Source::Undo { turn } = source { Some(*turn) } else { source.turn() };
    tx.write(
        "INSERT INTO merge_requests (id, site_id, chat_id, turn_id, member_id, base, tree, trace_parent, retry_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, clock_timestamp() + make_interval(secs => $9))",
        params![id, site, chat, turn, member, copy.base, copy.tree, trace_parent.clone(), RESEND_SECONDS],
    );
    if !is_awake {
        tx.hand_out(Queue::Merges, trace_parent);
    }
    id
}

/// The site's oldest request, and the site as of the same moment.
pub(crate) async fn oldest_pending(db: &Db, site: SiteId) -> Result<Option<Pending>> {
    let sql = concat!(
        "SELECT ",
        site_columns!(),
        ", r.id AS request, r.chat_id, c.key, r.turn_id, r.base, r.tree, r.trace_parent, r.failures,
         r.relocks, r.relock_base, r.relock_tree, r.relock_error
         FROM merge_requests r JOIN sites s ON s.id = r.site_id LEFT JOIN chats c ON c.id = r.chat_id
         WHERE r.site_id = $1 AND NOT r.needs_lock
         ORDER BY r.position LIMIT 2"
    );
    let rows = db.query(sql, &[&site]).await?;
    let Some(row) = rows.first() else { return Ok(None) };
    let source = match (row.get("chat_id"), row.get("turn_id")) {
        (Some(chat), Some(turn)) => Source::Turn { chat, key: row.get("key"), turn },
        (Some(chat), None) => Source::Unmerged { chat, key: row.get("key") },
        (None, Some(turn)) => Source::Undo { turn },
        (None, None) => Source::Write,
    };
    let copy = SiteCopy { base: row.get("base"), tree: row.get("tree") };
    let request = Request {
        id: row.get("request"),
        source,
        copy,
        trace_parent: row.get("trace_parent"),
        failures: row.get("failures"),
        relocks: row.get("relocks"),
        relocked: row
            .get::<_, Option<_>>("relock_base")
            .map(|base| (SiteCopy { base, tree: row.get("relock_tree") }, row.get("relock_error"))),
    };
    Ok(Some(Pending { site: Site::from_row(row), request, has_more: rows.len() > 1 }))
}

/// Locks the site and takes the request out of the lane: for good, or until a worker has made a lock file
/// for the copy `to_relock`. `None` when another merger already has.
pub(crate) async fn lock_and_take(
    db: &Db,
    site: SiteId,
    request: &Request,
    to_relock: Option<SiteCopy>,
) -> Result<Option<(SiteTx, Queues)>> {
    let query: Query = match &to_relock {
        Some(copy) => (
            "UPDATE merge_requests SET needs_lock = true, relocks = relocks + 1, relock_base = $3, relock_tree = $4,
                 relock_lease = NULL, failures = 0, retry_at = clock_timestamp() + make_interval(secs => $5)
             WHERE id = $1 AND relocks = $2 RETURNING id",
            &[&request.id, &request.relocks, &copy.base, &copy.tree, &RESEND_SECONDS],
        ),
        None => {
            ("DELETE FROM merge_requests WHERE id = $1 AND relocks = $2 RETURNING id", &[&request.id, &request.relocks])
        }
    };
    let (tx, queues, taken) = Queues::lock_reading(db, site, query).await?;
    Ok((!taken.is_empty()).then_some((tx, queues)))
}

pub(crate) async fn count_failure(db: &Db, request: MergeRequestId) -> Result<()> {
    db.query("UPDATE merge_requests SET failures = failures + 1 WHERE id = $1", &[&request]).await.map(drop)
}

pub(crate) async fn trees(tx: &mut SiteTx) -> Result<Vec<ObjectId>> {
    let sql = "SELECT unnest(array_remove(ARRAY[tree, relock_tree], NULL)) FROM merge_requests WHERE site_id = $1";
    let site = tx.site.id;
    Ok(tx.query(sql, &[&site]).await?.iter().map(|row| row.get(0)).collect())
}
