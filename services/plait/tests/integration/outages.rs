//! A server is wiped or restarted in mid-turn. No role is restarted.

use plait_stack::Server;

use crate::{crashes::start_busy_site, prelude::*};

#[tokio::test]
async fn wiping_rabbitmq_loses_no_turn_and_no_merge() {
    let mut servers = OwnServers::start().await;
    let mut cluster = setup().on(&servers.stack.identity).roles(&["worker"]).start().await;
    let (site, chats, gate) = start_busy_site(&cluster).await;
    gate.open();
    for chat in &chats {
        site.reaches(&site.messages(chat).await[0].job, JobStatus::Merging).await;
    }
    // Merge messages wait in the broker for a merger, and a turn's message lies unread with a frozen worker.
    cluster.workers[0].freeze();
    let idle = cluster.site(&[]).await;
    idle.send_logging(&ChatKey::main(), &gate).await;
    servers.stack.wipe(Server::RabbitMq).await.unwrap();
    cluster.workers[0].wake();
    cluster.add("merger").await;

    let late = cluster.site(&[]).await;
    late.send_logging(&ChatKey::main(), &gate).await;
    servers.stack.start().await.unwrap();
    for site in [site, idle, late] {
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn wiping_redis_loses_no_slot_and_no_event() {
    let mut servers = OwnServers::start().await;
    let cluster = setup().on(&servers.stack.identity).start().await;
    let (site, chats, gate) = start_busy_site(&cluster).await;

    servers.stack.wipe(Server::Redis).await.unwrap();
    servers.stack.start().await.unwrap();
    eventually("the slots are rebuilt", async || (cluster.slots(site.id).await.len() == 4).then_some(())).await;

    // While Redis is away, running turns finish, Stop works, and messages are accepted but wait.
    let stopped = cluster.site(&[]).await;
    let never = Gate::default();
    let job = stopped.send(&ChatKey::main(), Script::of(done_after(&never))).await;
    arrivals(&never, 1).await;
    servers.stack.wipe(Server::Redis).await.unwrap();
    assert_eq!(stopped.stop(&job).await.status, JobStatus::Stopped);
    gate.open();
    for chat in &chats {
        let [first, second] = <[_; 2]>::try_from(site.messages(chat).await).unwrap();
        assert_eq!(site.ended(&first.job).await.status, JobStatus::Finished);
        assert_eq!(site.job(&second.job).await.wait_reason, Some(WaitReason::Starting));
    }
    site.send_logging(&chats[0], &gate).await;

    servers.stack.start().await.unwrap();
    site.audit(&cluster).await;
}

#[tokio::test]
async fn restarting_postgres_loses_no_step() {
    let mut servers = OwnServers::start().await;
    let cluster = setup().on(&servers.stack.identity).start().await;
    let (site, chats, gate) = start_busy_site(&cluster).await;

    // The responses arrive while there is nowhere to record them.
    servers.stack.stop(Server::Postgres).await;
    gate.open();
    assert_eq!(refusal(site.client.call(site.message(&chats[0], "Anyone?")).await), "unavailable");
    assert_eq!(http().get(format!("{}/readyz", cluster.url)).send().await.unwrap().status(), 503);
    servers.stack.start().await.unwrap();
    site.audit(&cluster).await;

    // And again, while transactions are in full flow.
    for round in 0..3 {
        let gate = Gate::default();
        for chat in chats.iter().chain(&chats) {
            site.send_logging(chat, &gate).await;
        }
        gate.open();
        arrivals(&gate, 4 + round).await;
        servers.stack.stop(Server::Postgres).await;
        servers.stack.start().await.unwrap();
        site.audit(&cluster).await;
    }
}
