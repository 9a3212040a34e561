//! Plait's own processes are killed and frozen in mid-turn.

use crate::prelude::*;

/// Two turns for each of four chats; the first four are waiting at the returned gate.
pub async fn start_busy_site(cluster: &Cluster) -> (Site, [ChatKey; 4], Gate) {
    let site = cluster.site(&[("index.html", "home")]).await;
    let (chats, gate) = (site.chats().await, Gate::default());
    for chat in chats.iter().chain(&chats) {
        site.send_logging(chat, &gate).await;
    }
    arrivals(&gate, 4).await;
    (site, chats, gate)
}

#[tokio::test]
async fn a_killed_workers_turns_go_on_from_their_last_step() {
    let mut cluster = setup().start().await;
    let (site, _, gate) = start_busy_site(&cluster).await;
    cluster.add("worker").await;
    cluster.workers[0].kill();
    gate.open();
    site.audit(&cluster).await;
    // Only the four responses in flight were asked for again.
    assert_eq!(cluster.model.requests().len(), 8 * 3 + 4);
}

#[tokio::test]
async fn a_frozen_worker_that_wakes_has_its_step_refused() {
    let mut cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let (for_a, for_b) = (Gate::default(), Gate::default());
    let write = |by: &str| Reply::say(by).call("write_file", json!({"path": by, "content": ""}));
    let script = Script::writing("before", "").then(write("A").held_by(&for_a)).on_retry(write("B").held_by(&for_b));
    let job = site.send(&ChatKey::main(), script).await;
    arrivals(&for_a, 1).await;
    cluster.workers[0].freeze();
    for_a.open();
    cluster.add("worker").await;

    // A wakes with a whole response in hand while the turn is running again, so only the epoch tells them apart.
    arrivals(&for_b, 1).await;
    cluster.workers[0].wake();
    cluster.workers[0].says("no longer this worker's").await;
    for_b.open();

    assert_eq!(site.ended(&job).await.usage.output_tokens, 30);
    site.expect("before", "");
    site.expect("B", "");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_frozen_worker_that_wakes_cannot_merge_its_finished_turn() {
    let mut cluster = setup().start().await;
    let (site, _, gate) = start_busy_site(&cluster).await;
    cluster.add("worker").await;
    cluster.workers[0].freeze();
    gate.open();
    site.audit(&cluster).await;
    cluster.workers[0].wake();
    until("the woken worker has dropped its turns", || cluster.workers[0].output().matches("leaving job").count() >= 4)
        .await;
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_command_cut_off_by_a_crash_is_reported_and_not_run_again() {
    for protocol in BOTH_PROTOCOLS {
        let mut cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        let seconds = unique_seconds();
        let calls = (Reply::default().call("bash", json!({"command": "echo first >> log"})))
            .call("bash", json!({"command": format!("echo second >> log; sleep {seconds}")}))
            .call("bash", json!({"command": "echo third >> log"}));
        let job = site.send(&ChatKey::main(), Script::of(calls)).await;
        until("the second command runs", || is_running(&seconds)).await;
        cluster.workers[0].kill();
        until("the sandbox has died with its worker", || !is_running(&seconds)).await;
        cluster.add("worker").await;

        assert_eq!(site.ended(&job).await.status, JobStatus::Finished);
        assert!(cluster.model.last_request().last_results()[1].contains("interrupted"));
        site.expect("log", "first\nthird\n");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn calls_left_without_results_do_not_break_the_next_turn() {
    for protocol in BOTH_PROTOCOLS {
        let mut cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        for crashes in [false, true] {
            let seconds = unique_seconds();
            let calls = (Reply::default().call("bash", json!({"command": format!("sleep {seconds}")})))
                .call("write_file", json!({"path": "never", "content": ""}));
            let job = site.send(&ChatKey::main(), Script::of(calls)).await;
            until("the command runs", || is_running(&seconds)).await;
            if crashes {
                cluster.workers.clear();
                cluster.add("worker").await;
            }
            assert_eq!(site.stop(&job).await.status, JobStatus::Stopped);
            assert!(!is_running(&seconds));

            // The scripted model refuses a history with a gap, as both providers do.
            assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
            assert_eq!(cluster.model.last_request().last_results().len(), 2);
        }
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn deleting_the_cache_folder_in_mid_turn_loses_nothing() {
    let cluster = setup().start().await;
    let large = "large enough to be a pack on disk\n".repeat(30_000);
    let site = cluster.site(&[("large", &large), ("small", "")]).await;
    let gate = Gate::default();
    let second = Reply::default().call("bash", json!({"command": "wc -l < large >> log"})).held_by(&gate);
    site.send(&ChatKey::main(), Script::running("echo one >> log").then(second)).await;
    site.send_logging(&ChatKey::main(), &gate).await;
    arrivals(&gate, 1).await;
    std::fs::remove_dir_all(cluster.folder().join("cache")).unwrap();
    gate.open();

    site.expect("log", "one\n30000\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_turn_that_keeps_losing_its_worker_fails_with_its_edits_merged() {
    let mut cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let never = Gate::default();
    let job = site.send(&ChatKey::main(), Script::writing("a", "kept").then(done_after(&never))).await;
    for lost in 1..=5 {
        arrivals(&never, lost).await;
        cluster.workers.clear();
        cluster.sql.execute("UPDATE turns SET lease_until = now()", &[]).await.unwrap();
        cluster.add("worker").await;
    }
    assert_eq!(outcome(&site.ended(&job).await), (JobStatus::Failed, MergeState::Merged));
    site.expect("a", "kept");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_merger_killed_at_any_point_of_a_landing_lands_it_once() {
    let cluster = setup().roles(&["worker"]).start().await;
    let site = cluster.site(&[]).await;
    let (mut killed_before_commit, mut killed_after_commit) = (0, 0);
    for requests in 1.. {
        let cutter = Cutter::start(&cluster).await;
        let mut doomed = cluster.serve("merger", &[("PLAIT_DATABASE_URL", &cutter.database_url)]).await;
        cutter.allow(requests);
        let job = site.send_logging(&ChatKey::main(), &open_gate()).await;
        let has_ended = async || site.job(&job).await.status.has_ended();
        eventually("the merger is cut off or done", async || (cutter.has_cut() || has_ended().await).then_some(()))
            .await;
        if !cutter.has_cut() {
            break;
        }
        doomed.kill();
        let working =
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query = 'COMMIT' AND state = 'active'";
        eventually("Postgres is idle", async || {
            cluster.sql.query(working, &[]).await.unwrap().is_empty().then_some(())
        })
        .await;
        drop(cutter);
        *if has_ended().await { &mut killed_after_commit } else { &mut killed_before_commit } += 1;

        let _standby = cluster.serve("merger", &[]).await;
        site.ended(&job).await;
    }
    assert!(killed_before_commit >= 10 && killed_after_commit >= 1, "{killed_before_commit} {killed_after_commit}");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_killed_mergers_sites_pass_to_its_standby() {
    let mut cluster = setup().start().await;
    let (site, chats, gate) = start_busy_site(&cluster).await;
    site.write("proof", "the first merger is the active one").await;
    cluster.add("merger").await;
    cluster.mergers[0].freeze();
    gate.open();
    site.reaches(&site.messages(&chats[0]).await[0].job, JobStatus::Merging).await;
    cluster.mergers[0].kill();
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_frozen_merger_that_wakes_lands_nothing_twice() {
    let mut cluster = setup().start().await;
    let (site, chats, gate) = start_busy_site(&cluster).await;
    site.write("proof", "the first merger is the active one").await;
    cluster.add("merger").await;
    cluster.mergers[0].freeze();
    gate.open();
    site.audit(&cluster).await;

    cluster.mergers[0].wake();
    cluster.mergers.pop();
    site.send_logging(&chats[0], &gate).await;
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_killed_api_node_takes_nothing_with_it() {
    let mut cluster = setup().start().await;
    let (mut site, chats, gate) = start_busy_site(&cluster).await;
    cluster.api.kill();
    gate.open();
    let (_second, client) = cluster.another_api().await;
    site.client = client;
    site.send_logging(&chats[0], &gate).await;
    site.audit(&cluster).await;
}

#[tokio::test]
async fn an_api_node_killed_at_any_point_of_a_send_runs_the_message_once() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let mut was_acknowledged = false;
    for requests in 1.. {
        let cutter = Cutter::start(&cluster).await;
        let mut doomed = cluster.serve("api", &[("PLAIT_DATABASE_URL", &cutter.database_url)]).await;
        let client = plait_client::Client::new(&doomed.says(" at ").await, &cluster.token).unwrap();
        cutter.allow(requests);
        let prepared = site.prepare_logging(&ChatKey::main(), &open_gate());
        tokio::select! {
            sent = client.call(prepared.message.clone()) => was_acknowledged = sent.is_ok(),
            () = until("the node is cut off", || cutter.has_cut()) => doomed.kill(),
        }
        drop(cutter);
        site.ended(&site.deliver(prepared).await).await;
        if was_acknowledged {
            assert!(requests > 8);
            break;
        }
    }
    site.audit(&cluster).await;
}
