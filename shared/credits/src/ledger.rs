//! Writes the ledger. An entry and its change to the balance always commit together.

use anyhow::{Context, Result, ensure};
use plait_accounts::{audit, workspaces};
use plait_db::{Db, SiteTx, Tx, params};
use plait_domain::{Caller, ChatId, Credits, MemberId, TurnId, Usage, WorkspaceId, limits};
use plait_protocol::{
    Refusal, check_text,
    credits::{Balance, ChargeCredits, EntryKind, GrantCredits},
};
use serde_json::json;

/// A model's work for one message.
pub struct Spending<'a> {
    pub member: MemberId,
    pub chat: ChatId,
    pub chat_title: Option<&'a str>,
    pub turn: TurnId,
    pub model: &'a str,
    pub usage: Usage,
}

/// Takes as much of the cost as the balance has; the rest is absorbed.
pub fn charge(tx: &mut SiteTx, kind: EntryKind, spending: Spending) {
    record(tx, kind, spending.usage.credits, spending);
}

/// Recorded so that the operator sees what it cost, and never charged.
pub fn record_title(tx: &mut SiteTx, spending: Spending) {
    record(tx, EntryKind::Title, Credits::ZERO, spending);
}

fn record(tx: &mut SiteTx, kind: EntryKind, due: Credits, spending: Spending) {
    let Spending { member, chat, chat_title, turn, model, usage } = spending;
    let sql = "WITH paid AS (
                   UPDATE balances SET last_paid = least(balance, $2), balance = balance - least(balance, $2)
                   WHERE workspace_id = $1 RETURNING balance, last_paid
               ), entered AS (
                   INSERT INTO ledger (workspace_id, amount, kind, cost, member_id, site_id, chat_id, chat_title, turn_id,
                       description, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, usage_estimated)
                   VALUES ($1, coalesce((SELECT -last_paid FROM paid), 0), $3, $4, $5, $6, $7, $8, $9, $10, $11, $12,
                       $13, $14, $15)
               )
               SELECT balance FROM paid";
    let params = params![
        tx.site.workspace,
        due,
        kind,
        usage.credits,
        member,
        tx.site.id,
        chat,
        chat_title.map(str::to_owned),
        turn,
        model.to_owned(),
        usage.input_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens,
        usage.output_tokens,
        usage.estimated
    ];
    tx.write_charge(due, sql, params);
}

/// `None` for an unmetered workspace.
pub async fn balance(db: &Db, workspace: WorkspaceId) -> Result<Option<Credits>> {
    let row = db.query_opt("SELECT balance FROM balances WHERE workspace_id = $1", &[&workspace]).await?;
    Ok(row.map(|row| row.get(0)))
}

pub async fn grant_credits(db: &Db, caller: Caller, input: GrantCredits) -> Result<Balance> {
    let GrantCredits { workspace_id, credits, description, idempotency_key } = input;
    adjust(db, caller, workspace_id, Adjustment { kind: EntryKind::Grant, credits, description, idempotency_key }).await
}

pub async fn charge_credits(db: &Db, caller: Caller, input: ChargeCredits) -> Result<Balance> {
    let ChargeCredits { workspace_id, credits, description, idempotency_key } = input;
    let charge = Adjustment { kind: EntryKind::Charge, credits, description: Some(description), idempotency_key };
    adjust(db, caller, workspace_id, charge).await
}

/// A grant, or a charge from outside any turn. Such a charge is paid whole or refused, and ignores holds.
struct Adjustment {
    kind: EntryKind,
    credits: Credits,
    description: Option<String>,
    idempotency_key: Option<String>,
}

async fn adjust(db: &Db, caller: Caller, workspace: WorkspaceId, adjustment: Adjustment) -> Result<Balance> {
    let Adjustment { kind, credits, description, idempotency_key: key } = &adjustment;
    ensure!(*credits > Credits::ZERO, Refusal::InvalidInput("`credits` should be at least 0.000001.".to_owned()));
    description.iter().try_for_each(|text| check_text("description", text, limits::NAME_CHARS))?;
    key.iter().try_for_each(|key| check_text("idempotencyKey", key, limits::IDEMPOTENCY_KEY_CHARS))?;

    // The workspace's lock orders repeats of a key without making any turn's charge wait for a round trip.
    let mut tx = db.begin().await?;
    workspaces::lock(&mut tx, workspace).await?;
    let sql = "SELECT FROM ledger WHERE workspace_id = $1 AND kind = $2 AND idempotency_key = $3";
    if tx.query_opt(sql, &[&workspace, kind, key]).await?.is_some() {
        drop(tx);
        return Ok(Balance { balance: balance(db, workspace).await?.unwrap_or_default() });
    }
    let action = if *kind == EntryKind::Grant { "credits.granted" } else { "credits.charged" };
    audit::record(&mut tx, &caller, workspace, action, json!({"credits": credits, "description": description}));
    let balance = apply(&mut tx, workspace, adjustment).await?;
    tx.commit().await?;
    db.live().announce_credits(workspace);
    Ok(Balance { balance })
}

async fn apply(tx: &mut Tx, workspace: WorkspaceId, adjustment: Adjustment) -> Result<Credits> {
    let Adjustment { kind, credits, description, idempotency_key } = adjustment;
    let before =
        tx.query_opt("SELECT balance FROM balances WHERE workspace_id = $1 FOR NO KEY UPDATE", &[&workspace]).await?;
    let before: Option<Credits> = before.map(|row| row.get(0));
    let (amount, cost) = match kind {
        EntryKind::Grant => {
            before.context(Refusal::InvalidInput("This workspace is unmetered, so it needs no credits.".to_owned()))?;
            (credits, Credits::ZERO)
        }
        _ => (before.map_or(Credits::ZERO, |_| -credits), credits),
    };
    let after = before.unwrap_or_default() + amount;
    ensure!(after >= Credits::ZERO, Refusal::OutOfCredits);
    ensure!(
        after <= Credits::MOST,
        Refusal::InvalidInput(format!("A balance cannot be over {} credits.", Credits::MOST))
    );
    let sql = "UPDATE balances SET balance = $2, low_mark = CASE WHEN $2 > balance THEN $2 / 10 ELSE low_mark END
               WHERE workspace_id = $1";
    tx.write(sql, params![workspace, after]);
    tx.write(
        "INSERT INTO ledger (workspace_id, kind, amount, cost, description, idempotency_key) VALUES ($1, $2, $3, $4, $5, $6)",
        params![workspace, kind, amount, cost, description, idempotency_key],
    );
    Ok(after)
}
