//! What a site's agents have noted for all of its chats.

use anyhow::{Result, ensure};
use plait_db::{Db, SiteTx, params};
use plait_domain::{Actor, SiteId, limits};
use plait_protocol::{
    Done, Refusal, check_text,
    context::{Fact, FactList, ForgetFact},
};

use crate::{Claim, Queues};

pub async fn list_facts(db: &Db, site: SiteId) -> Result<FactList> {
    let rows = db.query("SELECT number, text FROM facts WHERE site_id = $1 ORDER BY number", &[&site]).await?;
    Ok(FactList { facts: rows.iter().map(|row| Fact { fact_id: row.get(0), text: row.get(1) }).collect() })
}

pub async fn forget_fact(db: &Db, actor: Actor, input: ForgetFact) -> Result<Done> {
    let mut tx = db.lock_site(actor.site).await?;
    remove(&mut tx, input.fact_id).await?;
    tx.commit().await.map(|_| Done {})
}

/// Returns the fact's number.
pub async fn remember(db: &Db, claim: Claim, fact: &str, replaces: Option<i64>) -> Result<i64> {
    check_text("fact", fact, limits::FACT_CHARS)?;
    let fact = fact.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut tx, mut queues) = Queues::lock(db, claim.site).await?;
    claim.turn_in(&mut queues)?;
    if let Some(outdated) = replaces {
        remove(&mut tx, outdated).await?;
    }
    let sql = "SELECT count(*), max(number) FILTER (WHERE text = $2) FROM facts WHERE site_id = $1";
    let (kept, limit) = (tx.query_one(sql, &[&claim.site, &fact]).await?, limits::FACTS_PER_SITE);
    if let Some(number) = kept.get(1) {
        return tx.commit().await.map(|_| number);
    }
    ensure!(kept.get::<_, i64>(0) < limit, Refusal::TooMany { what: "facts on one site", limit });
    tx.site.facts_version += 1;
    let number = tx.site.facts_version;
    tx.write("INSERT INTO facts VALUES ($1, $2, $3)", params![claim.site, number, fact]);
    tx.commit().await.map(|_| number)
}

async fn remove(tx: &mut SiteTx, number: i64) -> Result<()> {
    let site = tx.site.id;
    let removed = tx
        .query_opt("DELETE FROM facts WHERE site_id = $1 AND number = $2 RETURNING number", &[&site, &number])
        .await?;
    Ok(removed.map(drop).ok_or(Refusal::NotFound("fact"))?)
}
