//! What a workspace used, by day, member and chat.

use anyhow::{Result, ensure};
use chrono::{Datelike, Days, Utc};
use plait_db::{Db, Row};
use plait_domain::{Teammate, limits};
use plait_protocol::{
    Refusal,
    credits::{GetUsage, UsageReport, UsageRow},
};

use crate::entries::{spender_in, usage_in, with_names};

const USUAL_DAYS: u64 = 30;

pub async fn get_usage(db: &Db, teammate: Teammate, input: GetUsage) -> Result<UsageReport> {
    let to = input.to.unwrap_or_else(|| Utc::now().date_naive());
    let from = input.from.or(to.checked_sub_days(Days::new(USUAL_DAYS - 1))).unwrap_or(to);
    ensure!(
        (0..limits::USAGE_DAYS).contains(&(to - from).num_days()) && (2000..10_000).contains(&to.year()),
        Refusal::InvalidInput(format!("`from` and `to` should span 1 to {} days since 2000.", limits::USAGE_DAYS))
    );
    // A title's entry costs the workspace nothing, and is read only for the title.
    let sql = with_names!(
        "SELECT (created_at AT TIME ZONE 'UTC')::date AS day, member_id, site_id, chat_id,
             CASE WHEN kind = 'charge' THEN description END AS purpose,
             (max(ARRAY[lpad(number::text, 19, '0'), chat_title] COLLATE \"C\") FILTER (WHERE chat_title IS NOT NULL))[2]
                 AS chat_title,
             count(*) FILTER (WHERE kind = 'response') AS responses,
             -coalesce(sum(amount) FILTER (WHERE kind <> 'title'), 0)::bigint AS charged,
             coalesce(sum(cost) FILTER (WHERE kind <> 'title'), 0)::bigint AS cost,
             coalesce(sum(input_tokens) FILTER (WHERE kind <> 'title'), 0)::bigint AS input_tokens,
             coalesce(sum(cache_read_tokens) FILTER (WHERE kind <> 'title'), 0)::bigint AS cache_read_tokens,
             coalesce(sum(cache_write_tokens) FILTER (WHERE kind <> 'title'), 0)::bigint AS cache_write_tokens,
             coalesce(sum(output_tokens) FILTER (WHERE kind <> 'title'), 0)::bigint AS output_tokens,
             coalesce(bool_or(usage_estimated) FILTER (WHERE kind <> 'title'), false) AS usage_estimated,
             max(turn_id::text)::uuid AS turn_id
         FROM ledger
         WHERE workspace_id = $1 AND kind <> 'grant'
             AND created_at >= $2::date::timestamp AT TIME ZONE 'UTC' AND created_at < ($3::date + 1)::timestamp AT TIME ZONE 'UTC'
         GROUP BY 1, 2, 3, 4, 5 HAVING bool_or(kind <> 'title')",
        "l.day, l.member_id, l.site_id, l.chat_id, l.purpose"
    );
    let row = |row: &Row| UsageRow {
        day: row.get("day"),
        spender: spender_in(row),
        description: row.get("purpose"),
        responses: row.get("responses"),
        usage: usage_in(row),
        charged: row.get("charged"),
    };
    Ok(UsageReport {
        from,
        to,
        rows: db.query(sql, &[&teammate.workspace, &from, &to]).await?.iter().map(row).collect(),
    })
}

pub fn to_csv(report: &UsageReport) -> Result<Vec<u8>> {
    const COLUMNS: &str = "day,member,site,chat,description,responses,input_tokens,cache_read_tokens,cache_write_tokens,\
                           output_tokens,estimated,cost,charged";
    // Without the byte-order mark, Excel reads UTF-8 as the local code page. Every text is quoted, so that a program
    // which splits on semicolons cannot start a cell in the middle of one.
    let mut csv = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer("\u{feff}".as_bytes().to_vec());
    csv.write_record(COLUMNS.split(','))?;
    for UsageRow { day, spender, description, responses, usage, charged } in &report.rows {
        let chat = spender.chat_title.as_deref().or(spender.chat_id.as_ref().map(|key| key.as_str()));
        let texts = [spender.member_name.as_deref(), spender.site_name.as_deref(), chat, description.as_deref()];
        let counts =
            [*responses, usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.output_tokens];
        let cells = [day.to_string()].into_iter().chain(texts.map(|text| inert(text.unwrap_or_default())));
        let totals = [usage.estimated.to_string(), usage.credits.to_string(), charged.to_string()];
        csv.write_record(cells.chain(counts.map(|count| count.to_string())).chain(totals))?;
    }
    Ok(csv.into_inner()?)
}

/// Puts an apostrophe before whatever a spreadsheet could take for the start of a formula.
fn inert(text: &str) -> String {
    let is_formula = |part: &str| part.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let parts = text.split_inclusive([';', '\t', '\r', '\n']);
    parts.flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect()
}
