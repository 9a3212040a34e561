//! The messages that wait.

use futures_util::future::join_all;
use plait_domain::WaitCounts;

use crate::prelude::*;

async fn queue(site: &Site, chat: &ChatKey) -> Value {
    each(&site.ok("list_queue", json!({"chatId": chat})).await["messages"], "text")
}

async fn say(site: &Site, chat: &ChatKey, text: &str) -> Job {
    site.client.call(site.message(chat, text)).await.unwrap()
}

/// What people said in the chat of the model's last request, in the order that it was told.
fn heard(cluster: &Cluster) -> Vec<String> {
    let said = |entry| if let Entry::User(text) = entry { Some(text) } else { None };
    cluster
        .model
        .last_request()
        .entries
        .into_iter()
        .filter_map(said)
        .filter(|text| !text.starts_with("<plait>"))
        .collect()
}

#[tokio::test]
async fn messages_run_as_they_were_edited_removed_and_reordered() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, main, gate) = (team.site().await, ChatKey::main(), Gate::default());
    let other = cluster.drive_as(&team.member("editor").await, &site);
    let running = site.send(&main, Script::of(done_after(&gate))).await;
    let [a, b, c] = [say(&site, &main, "a").await, say(&site, &main, "a secret").await, say(&site, &main, "c").await];

    assert_eq!(other.no("edit_queued_message", json!({"jobId": a.job_id, "text": "x"})).await, "forbidden");
    assert_eq!(site.no("edit_queued_message", json!({"jobId": running.job_id, "text": "x"})).await, "not_queued");
    assert_eq!(site.no("remove_queued_message", json!({"jobId": a.job_id, "chatId": "chat-2"})).await, "not_found");
    site.ok("edit_queued_message", json!({"jobId": a.job_id, "text": "edited"})).await;
    other.ok("reorder_queued_message", json!({"jobId": c.job_id, "beforeJobId": a.job_id})).await;
    assert_eq!(queue(&site, &main).await, json!(["c", "edited", "a secret"]));
    assert_eq!(other.ok("remove_queued_message", json!({"jobId": b.job_id})).await["stopReason"], "removed");

    gate.open();
    site.ended(&a).await;
    assert_eq!(heard(&cluster), ["Follow [script 0]", "c", "edited"]);
    let mut stream = Stream::of(
        http()
            .get(format!("{}/api/v1/sites/{}/events?after=0", cluster.url, site.id))
            .bearer_auth(&cluster.token)
            .send()
            .await
            .unwrap(),
    );
    let events = stream.until(|event| event["type"] == "message.removed").await;
    assert!(!json!(events).to_string().contains("secret"));
    assert!(
        events
            .contains(&json!({"type": "queue.reordered", "chatId": "main", "jobIds": [c.job_id, a.job_id, b.job_id]}))
    );
}

#[tokio::test]
async fn a_stop_or_a_failure_pauses_what_was_waiting_until_the_queue_is_run() {
    for fails in [false, true] {
        let cluster = setup().start().await;
        let (site, main, gate) = (cluster.site(&[]).await, ChatKey::main(), Gate::default());
        let look = Reply::default().call("list_files", json!({})).held_by(&gate);
        let first = site.send(&main, Script::of(look).then(Reply::error(400, "No"))).await;
        let paused = [site.send(&main, Script::default()).await, site.send(&main, Script::default()).await];
        arrivals(&gate, 1).await;
        if fails {
            gate.open();
            site.ended(&first).await;
        } else {
            site.ok("cancel_job", json!({"jobId": first.job_id})).await;
        }

        // A new message is what the person wants now, even while the stopped turn is still ending.
        assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
        assert_eq!(site.job(&paused[1]).await.wait_reason, Some(WaitReason::QueuePaused));
        assert!(site.chat(&main).await.is_paused);
        site.ok("run_queue", json!({})).await;
        site.ended(&paused[1]).await;
        assert_eq!(heard(&cluster), [0, 3, 1, 2].map(|number| format!("Follow [script {number}]")));
        assert_eq!(each(&site.ok("list_messages", json!({})).await["messages"], "text"), json!(heard(&cluster)));
    }
}

#[tokio::test]
async fn a_message_can_wait_for_another_chats_job_to_merge() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let ([main, second, third], gate) = (site.chats().await, Gate::default());
    let after = async |chat: &ChatKey, job: &Job| {
        let text = cluster.model.message_for(Script::calling("read_file", json!({"path": "first"})));
        site.client.call(SendMessage { after_job_id: Some(job.job_id), ..site.message(chat, &text) }).await.unwrap()
    };
    let first = site.send(&main, Script::writing("first", "landed").then(done_after(&gate))).await;
    let doomed = site.send(&main, Script::of(Reply::error(400, "No"))).await;
    let (dependent, let_down) = (after(&second, &first).await, after(&third, &doomed).await);
    assert_eq!((dependent.wait_reason, dependent.after_job_id), (Some(WaitReason::WaitingForJob), Some(first.job_id)));
    assert_eq!(
        site.no("move_queued_message", json!({"jobId": doomed.job_id, "toChatId": third})).await,
        "circular_wait"
    );

    gate.open();
    assert_eq!(site.outputs(&site.ended(&dependent).await).await, ["landed"]);
    site.ended(&doomed).await;
    assert_eq!(site.job(&let_down).await.wait_reason, Some(WaitReason::QueuePaused));
    assert_eq!(after(&second, &doomed).await.wait_reason, Some(WaitReason::QueuePaused));
    site.ok("run_queue", json!({"chatId": third})).await;
    assert_eq!(site.ended(&let_down).await.status, JobStatus::Finished);
}

#[tokio::test]
async fn a_full_queue_refuses_a_message_and_changes_nothing() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 100.0).await;
    let (site, gate) = (team.site().await, Gate::default());
    let chats = site.chats::<5>().await;
    for chat in &chats[..3] {
        site.send(chat, Script::of(done_after(&gate))).await;
    }
    arrivals(&gate, 3).await;
    for (count, refused) in [(8, "member_queue_full"), (8, "member_queue_full"), (4, "site_queue_full")] {
        let member = cluster.drive_as(&team.member("editor").await, &site);
        for _ in 0..count {
            say(&member, &chats[0], "Wait").await;
        }
        assert_eq!(member.chat(&chats[1]).await.refusals["send_message"].code, refused);
        assert_eq!(member.no("send_message", json!({"chatId": chats[1], "text": "x", "mode": "plan"})).await, refused);
        assert_eq!((member.chat(&chats[1]).await.mode, member.messages(&chats[1]).await.len()), (Mode::Build, 1));
    }

    // One that starts at once never joins a queue, and a move changes no count.
    site.send(&chats[3], Script::of(done_after(&gate))).await;
    let first = site.ok("list_queue", json!({})).await["messages"][0]["jobId"].take();
    site.ok("move_queued_message", json!({"jobId": first, "toChatId": chats[4]})).await;
    let moved = site.client.call(ListQueue { site_id: site.id, chat_id: chats[4].clone() }).await.unwrap();
    assert_eq!(moved.waiting_on_site, 20);
    assert_eq!(moved.messages[0].job.wait_counts, Some(WaitCounts::Running { running_chats: 4, running_limit: 4 }));
}

#[tokio::test]
async fn two_hundred_sends_at_once_through_two_nodes_keep_to_every_limit_and_to_each_chats_order() {
    let cluster = setup().roles(&["worker", "worker", "merger"]).start().await;
    let (mut node, _) = cluster.another_api().await;
    let urls = [cluster.url.clone(), node.says("Serving api at ").await];
    let team = cluster.team("pro", 1000.0).await;
    let (site, mut clients) = (team.site().await, Vec::new());
    for _ in 0..4 {
        let token = team.member("editor").await.token;
        clients.extend(urls.iter().map(|url| plait_client::Client::new(url, &token).unwrap()));
    }
    let starts = (0..40).map(|number| clients[number % 8].ask("create_chat", json!({"siteId": site.id})));
    let (started, refused): (Vec<_>, Vec<_>) = join_all(starts).await.into_iter().partition(Result::is_ok);
    assert!(started.len() == 9 && refused.into_iter().all(|start| refusal(start) == "chat_limit"));
    let chats = each(&site.ok("list_chats", json!({})).await["chats"], "chatKey");

    // First against a model that holds every turn, then against one that answers while more arrive.
    let (gate, mut accepted) = (Gate::default(), Vec::new());
    for wave in 0..2 {
        let send = async |number: usize| {
            let script = Script::writing(&format!("{wave}-{number}"), "").then(done_after(&gate));
            let message =
                json!({"siteId": site.id, "chatId": chats[number % 10], "text": cluster.model.message_for(script)});
            let sent = clients[number % 8].ask("send_message", message).await;
            sent.inspect(|_| site.expect(&format!("{wave}-{number}"), ""))
        };
        let (jobs, refused): (Vec<_>, Vec<_>) = join_all((0..200).map(send)).await.into_iter().partition(Result::is_ok);
        assert!(refused.into_iter().all(|send| refusal(send).ends_with("_queue_full")));
        accepted.extend(jobs.into_iter().map(|job| serde_json::from_value::<Job>(job.unwrap()).unwrap()));
        if wave == 0 {
            arrivals(&gate, 4).await;
            assert_eq!((accepted.len(), cluster.slots(site.id).await.len()), (4 + 20, 4));
            gate.open();
            arrivals(&gate, 12).await;
        }
    }
    for job in &accepted {
        assert_eq!(outcome(&site.ended(job).await), (JobStatus::Finished, MergeState::Merged));
    }
    assert_eq!(cluster.model.requests().len(), 2 * accepted.len());
    site.adopt_history().await;
    site.audit(&cluster).await;
    team.audit().await;
}
