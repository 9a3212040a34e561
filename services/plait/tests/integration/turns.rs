//! Queues, slots, parallel copies and Stop.

use futures_util::future::join_all;

use crate::prelude::*;

#[tokio::test]
async fn four_chats_run_at_once_on_two_workers_without_seeing_each_other() {
    let cluster = setup().roles(&["worker", "worker", "merger"]).setting("PLAIT_WORKER_TURNS", "2").start().await;
    let site = cluster.site(&[("index.html", "home")]).await;
    let (chats, written, looked) = (site.chats::<5>().await, Gate::default(), Gate::default());
    let mut jobs = Vec::new();
    for chat in &chats {
        let look = Reply::default().call("list_files", json!({})).call("bash", json!({"command": "ls"}));
        let script = Script::writing(&format!("{chat}.txt"), "mine").then(look.held_by(&written));
        jobs.push(site.send(chat, script.then(done_after(&looked))).await);
        site.expect(&format!("{chat}.txt"), "mine");
    }

    // Each worker has room for two, so four arrivals means that both are in use.
    arrivals(&written, 4).await;
    assert_eq!(site.job(&jobs[4]).await.wait_reason, Some(WaitReason::RunningLimit));
    assert_eq!(cluster.slots(site.id).await.len(), 4);
    assert_eq!(site.chat(&chats[1]).await.running_job_id, Some(jobs[1].job_id));
    written.open();
    arrivals(&looked, 4).await;
    for job in &jobs[..4] {
        for listing in &site.outputs(job).await[1..] {
            let mut seen: Vec<_> = listing.lines().collect();
            seen.retain(|path| *path != "index.html");
            assert_eq!(seen, [format!("{}.txt", job.chat_id)]);
        }
    }
    assert_eq!(refusal(site.read("main.txt").await), "not_found");

    looked.open();
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_chat_runs_its_messages_in_order_and_remembers_them() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("index.html", "home")]).await;
    let (main, gate) = (ChatKey::main(), Gate::default());
    site.send_logging(&main, &gate).await;
    assert_eq!(site.send_logging(&main, &gate).await.wait_reason, Some(WaitReason::ChatBusy));
    gate.open();
    site.audit(&cluster).await;

    let said = |entry: &Entry| if let Entry::User(text) = entry { Some(text.clone()) } else { None };
    let said: Vec<String> = cluster.model.last_request().entries.iter().filter_map(said).collect();
    assert!(said[0].contains("The site's files:\nindex.html\n"), "{said:?}");
    assert!(said[2].contains("logs/main.txt (added)"), "{said:?}");
    assert_eq!([&said[1], &said[3]], ["Follow [script 0]", "Follow [script 1]"]);
}

#[tokio::test]
async fn stop_ends_a_silent_stream_and_merges_what_was_written() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).setting("PLAIT_MODEL_STALL_SECONDS", "3600").start().await;
        let site = cluster.site(&[]).await;
        let never = Gate::default();
        let unfinished = Reply::say("Next I will").call("write_file", json!({"path": "b", "content": ""}));
        let job = site.send(&ChatKey::main(), Script::writing("a", "kept").then(unfinished.held_by(&never))).await;
        let mut events = site.client.events(site.id, 0).await.unwrap();
        while !format!("{:?}", in_time("text", events.next()).await.unwrap()).contains("will\"") {}

        let job = site.stop(&job).await;
        assert_eq!(outcome(&job), (JobStatus::Stopped, MergeState::Merged));
        assert!(site.blocks(&job).await.contains(&Block::Text { text: "Next I will".to_owned() }));
        assert!(job.usage.estimated && job.usage.output_tokens > 10, "{:?}", job.usage);
        assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
        site.expect("a", "kept");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn a_waiting_message_can_be_stopped_or_moved_before_it_starts() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let ([main, other], gate) = (site.chats().await, Gate::default());
    let running = site.send(&main, Script::of(done_after(&gate))).await;
    let stopped = site.send(&main, Script::writing("stopped", "")).await;
    let moved = site.send(&main, Script::writing("moved", "")).await;
    arrivals(&gate, 1).await;

    assert_eq!(outcome(&site.stop(&stopped).await), (JobStatus::Stopped, MergeState::Nothing));
    let move_of = |job: &Job| MoveQueuedMessage {
        site_id: site.id,
        job_id: job.job_id,
        chat_id: None,
        to_chat_id: other.clone(),
    };
    let answer = site.client.call(move_of(&moved)).await.unwrap();
    assert_eq!((answer.from_chat_id, answer.chat_id), (main, other.clone()));
    assert_eq!(site.ended(&moved).await.chat_id, other);
    assert_eq!(refusal(site.client.call(move_of(&running)).await), "not_queued");

    gate.open();
    site.expect("moved", "");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_repeated_idempotency_key_returns_the_first_job() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let message = SendMessage { idempotency_key: Some("once".to_owned()), ..site.message(&ChatKey::main(), "Hello") };
    let jobs = join_all((0..8).map(|_| site.client.call(message.clone()))).await;
    let messages = site.messages(&ChatKey::main()).await;
    assert_eq!(messages.len(), 1);
    assert!(jobs.into_iter().all(|job| job.unwrap().job_id == messages[0].job.job_id));
}

#[tokio::test]
async fn a_quiet_workspace_takes_the_next_free_place_ahead_of_a_busy_one() {
    let cluster = setup().setting("PLAIT_WORKER_TURNS", "2").start().await;
    let busy = cluster.site(&[]).await;
    let (chats, first, rest) = (busy.chats::<4>().await, Gate::default(), Gate::default());
    busy.send(&chats[0], Script::of(done_after(&first))).await;
    for chat in &chats[1..] {
        busy.send(chat, Script::of(done_after(&rest))).await;
    }
    arrivals(&rest, 1).await;
    let workspace = CreateWorkspace { name: "Quiet".to_owned(), plan: None, owner_email: None, metered: Some(false) };
    let workspace_id = Some(cluster.client.call(workspace).await.unwrap().workspace_id);
    let quiet =
        cluster.client.call(CreateSite { name: "Quiet".to_owned(), workspace_id, template: None, files: None }).await;
    let quiet = cluster.drive(quiet.unwrap().site_id);
    let job = quiet.send(&ChatKey::main(), Script::default()).await;

    first.open();
    assert_eq!(quiet.ended(&job).await.status, JobStatus::Finished);
    rest.open();
    busy.audit(&cluster).await;
}

#[tokio::test]
async fn a_turn_that_never_ends_is_cut_off_with_its_edits_merged() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let endless = (0..200)
        .fold(Script::writing("a", "kept"), |script, _| script.then(Reply::default().call("list_files", json!({}))));
    let job = site.run(endless).await;
    assert_eq!(outcome(&job), (JobStatus::Failed, MergeState::Merged));
    assert!(job.error.unwrap().contains("limit of 100 steps"));
    assert_eq!(cluster.model.requests().len(), 100);
}

#[tokio::test]
async fn an_edit_keeps_crlf_and_says_when_it_matches_nothing_or_twice() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("crlf.txt", "a\r\nb\r\n"), ("twice.txt", "x\nx\n"), ("gone", "")]).await;
    let edit = |path: &str, old: &str, new: &str| json!({"path": path, "old": old, "new": new});
    let edits = (Reply::default().call("edit_file", edit("crlf.txt", "a\nb", "a\nc")))
        .call("edit_file", edit("crlf.txt", "absent", "z"))
        .call("edit_file", edit("twice.txt", "x", "z"))
        .call("delete_file", json!({"path": "gone"}));
    site.run(Script::of(edits)).await;

    let request = cluster.model.last_request();
    let results = request.last_results();
    assert!(results[1].contains("matches nothing") && results[2].contains("more than once"), "{results:?}");
    site.expect("crlf.txt", "a\r\nc\r\n");
    site.expect_gone("gone");
    site.audit(&cluster).await;
}
