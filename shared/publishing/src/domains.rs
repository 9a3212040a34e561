//! A site's own domains, and the proof that they are its own.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use hickory_resolver::{
    Resolver,
    config::{NameServerConfig, ResolverConfig},
    net::runtime::TokioRuntimeProvider,
    proto::rr::RData,
};
use plait_accounts::{audit, secrets};
use plait_db::{Row, params};
use plait_domain::{Actor, SiteHost, SiteId};
use plait_protocol::{
    Done, Event, Refusal,
    domains::{Domain, DomainList},
};
use plait_sites::Platform;
use serde_json::json;
use url::{Host, Url};

use crate::switch::commit_route;

pub async fn add(platform: &Platform, api_url: &str, site: SiteId, typed: &str) -> Result<Domain> {
    let name = name_in(typed)?;
    let is_plaits = platform.addresses.classify(&name) != SiteHost::Other
        || [platform.addresses.domain.as_str(), Url::parse(api_url)?.host_str().unwrap_or_default()]
            .contains(&name.as_str());
    ensure!(!is_plaits, Refusal::InvalidInput(format!("{name} is one of Plait's own names.")));
    let count = "SELECT count(*) FROM domains WHERE site_id = $1";
    let mut tx = plait_sites::lock_with_room(&platform.db, site, "domains", count).await?;
    let proof = format!("plait-{:.32}", secrets::generate()?);
    tx.write("INSERT INTO domains VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", params![site, name.clone(), proof]);
    tx.emit(Event::SiteUpdated);
    tx.commit().await?;
    find(platform, site, &name).await
}

pub async fn list(platform: &Platform, site: SiteId) -> Result<DomainList> {
    let sql =
        "SELECT d.name, d.verified_at IS NOT NULL, d.proof, s.slug FROM domains d JOIN sites s ON s.id = d.site_id
               WHERE d.site_id = $1 ORDER BY d.name";
    let domain = |row: &Row| Domain {
        domain: row.get(0),
        is_verified: row.get(1),
        proof_name: format!("_plait.{}", row.get::<_, &str>(0)),
        proof_value: row.get(2),
        target: platform.addresses.host(row.get(3)),
    };
    Ok(DomainList { domains: platform.db.query(sql, &[&site]).await?.iter().map(domain).collect() })
}

/// With no `dns_server`, the machine's own are asked.
pub async fn verify(platform: &Platform, dns_server: Option<SocketAddr>, actor: Actor, typed: &str) -> Result<Domain> {
    let Domain { domain, proof_name, proof_value, .. } = find(platform, actor.site, &name_in(typed)?).await?;
    let texts = texts_at(dns_server, &proof_name).await?;
    let lack = if texts.is_empty() { "has no TXT record yet" } else { "has a TXT record, but not this site's" };
    ensure!(
        texts.contains(&proof_value),
        Refusal::DomainUnproven(format!("{proof_name} {lack}. A new record can take some minutes to show."))
    );

    let mut tx = platform.db.lock_site(actor.site).await?;
    let loser = "UPDATE domains SET verified_at = NULL WHERE name = $2 AND verified_at IS NOT NULL AND site_id <> $1 RETURNING site_id";
    if let Some(loser) = tx.query_opt(loser, &[&actor.site, &domain]).await?.map(|row| row.get(0)) {
        tx.after_commit(move |live| live.post_route(loser));
    }
    let sql = "UPDATE domains SET verified_at = coalesce(verified_at, now()) WHERE site_id = $1 AND name = $2";
    tx.write(sql, params![actor.site, domain.clone()]);
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "domain.verified",
        json!({"siteId": actor.site, "domain": domain}),
    );
    tx.emit(Event::SiteUpdated);
    commit_route(tx).await?;
    find(platform, actor.site, &domain).await
}

pub async fn remove(platform: &Platform, actor: Actor, typed: &str) -> Result<Done> {
    let (sql, name) = ("DELETE FROM domains WHERE site_id = $1 AND name = $2 RETURNING name", name_in(typed)?);
    let (mut tx, [removed]) = platform.db.lock_site_reading(actor.site, [(sql, &[&actor.site, &name])]).await?;
    ensure!(!removed.is_empty(), Refusal::NotFound("domain"));
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "domain.removed",
        json!({"siteId": actor.site, "domain": name}),
    );
    tx.emit(Event::SiteUpdated);
    commit_route(tx).await.map(|()| Done {})
}

async fn find(platform: &Platform, site: SiteId, name: &str) -> Result<Domain> {
    Ok(list(platform, site)
        .await?
        .domains
        .into_iter()
        .find(|domain| domain.domain == name)
        .ok_or(Refusal::NotFound("domain"))?)
}

/// People paste whole addresses.
fn name_in(typed: &str) -> Result<String, Refusal> {
    let bare = typed.trim().rsplit("://").next().unwrap_or_default().trim_end_matches(['/', '.']);
    let is_label = |label: &str| {
        (1..64).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    match Host::parse(bare) {
        Ok(Host::Domain(name)) if name.len() <= 240 && name.contains('.') && name.split('.').all(is_label) => Ok(name),
        _ => Err(Refusal::InvalidInput("`domain` should be a name such as www.example.com.".to_owned())),
    }
}

/// A new resolver each time, so that a record which was missing a moment ago is not remembered as missing.
async fn texts_at(dns_server: Option<SocketAddr>, name: &str) -> Result<Vec<String>> {
    let resolver = match dns_server {
        None => Resolver::builder_tokio()?,
        Some(address) => {
            let mut server = NameServerConfig::udp_and_tcp(address.ip());
            server.connections.iter_mut().for_each(|connection| connection.port = address.port());
            Resolver::builder_with_config(
                ResolverConfig::from_name_servers(vec![server]),
                TokioRuntimeProvider::default(),
            )
        }
    };
    match resolver.build()?.txt_lookup(format!("{name}.")).await {
        Ok(found) => {
            let text = |data: &RData| {
                if let RData::TXT(text) = data {
                    Some(text.to_string().trim().trim_matches('"').to_owned())
                } else {
                    None
                }
            };
            Ok(found.answers().iter().filter_map(|record| text(&record.data)).collect())
        }
        Err(error) if error.is_no_records_found() => Ok(Vec::new()),
        Err(_) => Err(Refusal::DomainUnproven(format!("The DNS gave no answer for {name}. Try again.")).into()),
    }
}
