//! Injects each fault into a site with four running chats, and times how long its work pauses.

use std::time::Instant;

use anyhow::Result;
use plait_domain::ChatKey;
use plait_scripted_model::Gate;
use plait_stack::Server;
use plait_testkit::{Cluster, OwnServers, Setup, Site, until};

pub async fn run(setup: Setup, servers: &mut OwnServers) -> Result<()> {
    let mut cluster = setup.roles(&[]).start().await;
    println!("| Fault | Seconds until all eight turns have landed |\n|---|--:|");
    for (role, frozen) in [("worker", false), ("worker", true), ("merger", false), ("merger", true)] {
        let (site, gate) = start_work(&mut cluster).await;
        cluster.add(role).await;
        let first = if role == "worker" { &mut cluster.workers[0] } else { &mut cluster.mergers[0] };
        if frozen {
            first.freeze()
        } else {
            first.kill()
        }
        gate.open();
        report(&format!("A {role} is {}", if frozen { "frozen" } else { "killed" }), &site, &cluster).await;
    }
    for (server, wiped) in
        [(Server::RabbitMq, false), (Server::RabbitMq, true), (Server::Redis, true), (Server::Postgres, false)]
    {
        let (site, gate) = start_work(&mut cluster).await;
        if wiped {
            servers.stack.wipe(server).await?
        } else {
            servers.stack.stop(server).await
        }
        gate.open();
        servers.stack.start().await?;
        report(&format!("{server:?} returns, {}", if wiped { "wiped" } else { "restarted" }), &site, &cluster).await;
    }
    Ok(())
}

/// With one fresh worker and merger, which hold all of the work.
async fn start_work(cluster: &mut Cluster) -> (Site, Gate) {
    (cluster.workers, cluster.mergers) = (Vec::new(), Vec::new());
    cluster.add("worker").await;
    cluster.add("merger").await;
    let site = cluster.site(&[]).await;
    site.write("index.html", "The merger is consuming.").await;
    let (chats, gate): ([ChatKey; 4], _) = (site.chats().await, Gate::default());
    for chat in chats.iter().chain(&chats) {
        site.send_logging(chat, &gate).await;
    }
    until("four turns are running", || gate.arrivals() == 4).await;
    (site, gate)
}

async fn report(fault: &str, site: &Site, cluster: &Cluster) {
    let started = Instant::now();
    site.audit(cluster).await;
    println!("| {fault} | {:.1} |", started.elapsed().as_secs_f64());
}
