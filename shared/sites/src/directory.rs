//! Which sites a caller can reach. Another workspace's site looks like one that does not exist.

use anyhow::Result;
use plait_db::Db;
use plait_domain::{Actor, Caller, Membership, SiteId};
use plait_protocol::{
    Refusal,
    sites::{ListSites, SiteList, SiteSummary},
};

pub async fn actor(db: &Db, caller: &Caller, site: SiteId) -> Result<Actor> {
    let row = db.query_opt("SELECT workspace_id FROM sites WHERE id = $1", &[&site]).await?;
    let membership = row.and_then(|row| caller.membership(Some(row.get(0))));
    let Membership { workspace, member } = membership.ok_or(Refusal::NotFound("site"))?;
    Ok(Actor { site, workspace, member })
}

pub async fn list_sites(db: &Db, caller: &Caller, input: ListSites) -> Result<SiteList> {
    let workspace = caller.membership(input.workspace_id).ok_or(Refusal::NotFound("workspace"))?.workspace;
    let sql = "SELECT id, name, head_commit FROM sites WHERE workspace_id = $1 ORDER BY id DESC";
    let rows = db.query(sql, &[&workspace]).await?;
    let sites = rows.iter().map(|row| SiteSummary { site_id: row.get(0), name: row.get(1), commit: row.get(2) });
    Ok(SiteList { sites: sites.collect() })
}
