//! Plans, and what changing one does.

use crate::prelude::*;

#[tokio::test]
async fn the_free_plan_has_one_chat_which_can_always_be_opened_again() {
    let cluster = setup().setting("PLAIT_BILLING_URL", "https://example.com/plans?for={workspaceId}").start().await;
    let team = cluster.team("free", 0.0).await;
    let site = team.site().await;
    assert_eq!(site.no("create_chat", json!({})).await, "upgrade_required");
    assert_eq!(site.ok("list_chats", json!({})).await["startRefusal"]["code"], "upgrade_required");
    site.ok("archive_chat", json!({})).await;
    assert_eq!(site.ok("create_chat", json!({})).await["chatId"], "main");

    assert_eq!(
        team.ok("get_workspace", json!({})).await["billingUrl"],
        format!("https://example.com/plans?for={}", team.id)
    );
    assert_eq!(team.member("admin").await.client.ok("get_workspace", json!({})).await["billingUrl"], Value::Null);
    let plans = cluster.client.ok("list_plans", json!({})).await["plans"].take();
    assert_eq!(each(&plans, "plan"), json!(["free", "starter", "pro", "enterprise"]));
    assert_eq!(each(&each(&plans, "limits"), "openChats"), json!([1, 10, 10, 10]));
    assert_eq!(each(&each(&plans, "limits"), "runningChats"), json!([1, 4, 4, 4]));
}

#[tokio::test]
async fn a_downgrade_stops_nothing_and_an_upgrade_unlocks_everything() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 100.0).await;
    let site = team.site().await;
    let ([main, second, third], gate) = (site.chats().await, Gate::default());
    let broken = Script::writing("broken.json", "{").then(Reply::error(400, "No"));
    assert_eq!(outcome(&site.ended(&site.send(&third, broken).await).await).1, MergeState::Unmerged);
    let running = site.send(&second, Script::writing("page", "kept").then(done_after(&gate))).await;
    let queued = site.send(&second, Script::default()).await;
    arrivals(&gate, 1).await;

    team.ok("set_plan", json!({"plan": "free"})).await;
    let removed = site.job(&queued).await;
    assert_eq!((removed.status, removed.stop_reason), (JobStatus::Stopped, Some(StopReason::ChatReadOnly)));
    let waiting = site.send(&main, Script::default()).await;
    assert_eq!(waiting.wait_reason, Some(WaitReason::RunningLimit));
    assert_eq!(
        site.no("move_queued_message", json!({"jobId": waiting.job_id, "toChatId": third})).await,
        "chat_read_only"
    );
    gate.open();
    assert_eq!(outcome(&site.ended(&running).await), (JobStatus::Finished, MergeState::Merged));
    assert_eq!(site.ended(&waiting).await.status, JobStatus::Finished);

    let chat = site.chat(&second).await;
    assert!(chat.is_read_only && !site.chat(&main).await.is_read_only && site.messages(&second).await.len() == 1);
    let barred = chat.refusals.iter().filter(|(_, problem)| problem.status == 402).map(|(operation, _)| operation);
    assert_eq!(Vec::from_iter(barred), ["compact_chat", "fork_chat", "rename_chat", "send_message", "set_chat_model"]);
    assert_eq!(site.no("send_message", json!({"chatId": second, "text": "x"})).await, "chat_read_only");
    assert_eq!(site.no("rename_chat", json!({"chatId": second, "title": "x"})).await, "chat_read_only");
    for operation in ["merge_chat_changes", "discard_chat_changes", "clear_site_chat", "archive_chat"] {
        site.ok(operation, json!({"chatId": third})).await;
    }
    site.ok("archive_chat", json!({})).await;
    assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);

    team.ok("set_plan", json!({"plan": "starter"})).await;
    assert_eq!(site.ended(&site.send(&second, Script::default()).await).await.status, JobStatus::Finished);
    team.audit().await;
}

#[tokio::test]
async fn sites_over_the_cap_lock_newest_first_and_lose_nothing() {
    let cluster = setup().start().await;
    let plan = |sites: i32| json!({"plan": "small", "limits": {"openChats": 3, "runningChats": 2, "sites": sites}});
    cluster.client.ok("define_plan", plan(3)).await;
    let team = cluster.team("small", 100.0).await;
    let creations = (0..10).map(|_| team.ask("create_site", json!({"name": "x", "files": {}})));
    let refused = futures_util::future::join_all(creations).await.into_iter().filter(Result::is_err);
    assert_eq!(refused.map(refusal).collect::<Vec<_>>(), ["site_limit"; 7]);
    let sites = async || team.ok("list_sites", json!({})).await["sites"].take();
    let newest = cluster.drive(serde_json::from_value(sites().await[0]["siteId"].take()).unwrap());
    let (main, gate) = (ChatKey::main(), Gate::default());
    let running = newest.send(&main, Script::writing("page", "kept").then(done_after(&gate))).await;
    let queued = newest.send(&main, Script::default()).await;

    cluster.client.ok("define_plan", plan(1)).await;
    assert_eq!(each(&sites().await, "isLocked"), json!([true, true, false]));
    gate.open();
    assert_eq!(outcome(&newest.ended(&running).await), (JobStatus::Finished, MergeState::Merged));
    assert_eq!(newest.job(&queued).await.wait_reason, Some(WaitReason::SiteLocked));
    for (operation, input) in [
        ("create_chat", json!({})),
        ("send_message", json!({"text": "x"})),
        ("write_file", json!({"path": "a", "content": ""})),
        ("undo_turn", json!({"jobId": running.job_id})),
    ] {
        assert_eq!(newest.no(operation, input).await, "site_locked", "{operation}");
    }
    assert_eq!(newest.exported().await["page"], b"kept");

    cluster.client.ok("define_plan", plan(3)).await;
    assert_eq!(newest.ended(&queued).await.status, JobStatus::Finished);
    newest.chats::<3>().await;
    assert_eq!(newest.no("create_chat", json!({})).await, "chat_limit");
}

#[tokio::test]
async fn full_storage_refuses_new_work_but_never_a_turns_merge() {
    let cluster = setup().start().await;
    let limits = json!({"openChats": 2, "runningChats": 2, "storedBytes": 20_000});
    cluster.client.ok("define_plan", json!({"plan": "tiny", "limits": limits})).await;
    let team = cluster.team("tiny", 100.0).await;
    let (site, mut random) = (team.site().await, fastrand::Rng::with_seed(1));
    let noise: String = (0..40_000).map(|_| random.alphanumeric()).collect();
    assert_eq!(site.no("write_file", json!({"path": "a", "content": noise})).await, "storage_full");
    assert_eq!(team.no("create_site", json!({"name": "x", "files": {"a": noise}})).await, "storage_full");

    assert_eq!(outcome(&site.run(Script::writing("a", &noise)).await), (JobStatus::Finished, MergeState::Merged));
    assert_eq!(site.no("send_message", json!({"text": "x"})).await, "storage_full");
    assert_eq!(site.chat(&ChatKey::main()).await.refusals["send_message"].code, "storage_full");
    let stored: i64 = cluster.sql.query_one("SELECT sum(size)::bigint FROM packs", &[]).await.unwrap().get(0);
    assert_eq!(team.ok("get_workspace", json!({})).await["storedBytes"], stored);
}
