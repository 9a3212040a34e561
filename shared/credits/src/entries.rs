//! Reads the ledger, entry by entry.

use anyhow::Result;
use chrono::DateTime;
use plait_db::{Db, Row};
use plait_domain::{Teammate, Usage};
use plait_protocol::{
    Refusal, Time,
    credits::{Ledger, LedgerEntry, ListLedger, Spender},
};

const PAGE: usize = 200;

/// Wraps a query of entries, or of their sums, with the names that [`spender_in`] reads.
/// A chat is named by the title that it was charged under; before it had one, by the one that it has now, unless
/// it has been cleared since.
macro_rules! with_names {
    ($entries:literal, $order:literal) => {
        concat!(
            "SELECT l.*, u.name AS member_name, s.name AS site_name, c.key, 
                 coalesce(l.chat_title, (SELECT c.title FROM turns WHERE id = l.turn_id AND text IS NOT NULL)) AS title FROM (",
            $entries,
            ") l LEFT JOIN members m ON m.id = l.member_id LEFT JOIN users u ON u.id = m.user_id
             LEFT JOIN sites s ON s.id = l.site_id LEFT JOIN chats c ON c.id = l.chat_id ORDER BY ",
            $order
        )
    };
}
pub(crate) use with_names;

pub(crate) fn spender_in(row: &Row) -> Spender {
    Spender {
        member_id: row.get("member_id"),
        member_name: row.get("member_name"),
        site_id: row.get("site_id"),
        site_name: row.get("site_name"),
        chat_id: row.get("key"),
        chat_title: row.get("title"),
    }
}

pub(crate) fn usage_in(row: &Row) -> Usage {
    Usage {
        input_tokens: row.get("input_tokens"),
        cache_read_tokens: row.get("cache_read_tokens"),
        cache_write_tokens: row.get("cache_write_tokens"),
        output_tokens: row.get("output_tokens"),
        estimated: row.get("usage_estimated"),
        credits: row.get("cost"),
    }
}

pub async fn list_ledger(db: &Db, teammate: Teammate, input: ListLedger) -> Result<Ledger> {
    let before = input.before.as_deref().map(|id| place_of(id).ok_or(Refusal::NotFound("entry"))).transpose()?;
    let (at, number) = before.unzip();
    let sql = with_names!(
        "SELECT * FROM ledger
         WHERE workspace_id = $1 AND (created_at, number) < (coalesce($2::timestamptz, 'infinity'), coalesce($3::bigint, 0))
         ORDER BY created_at DESC, number DESC LIMIT $4",
        "l.created_at DESC, l.number DESC"
    );
    let rows = db.query(sql, &[&teammate.workspace, &at, &number, &(PAGE as i64 + 1)]).await?;
    let entry = |row: &Row| {
        let at: Time = row.get("created_at");
        LedgerEntry {
            entry_id: format!("{}-{}", at.timestamp_micros(), row.get::<_, i64>("number")),
            at,
            kind: row.get("kind"),
            amount: row.get("amount"),
            description: row.get("description"),
            spender: spender_in(row),
            job_id: row.get("turn_id"),
            usage: usage_in(row),
        }
    };
    Ok(Ledger { entries: rows.iter().take(PAGE).map(entry).collect(), has_older: rows.len() > PAGE })
}

fn place_of(entry_id: &str) -> Option<(Time, i64)> {
    let (micros, number) = entry_id.split_once('-')?;
    Some((DateTime::from_timestamp_micros(micros.parse().ok()?)?, number.parse().ok()?))
}
