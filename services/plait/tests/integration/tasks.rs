//! Background tasks.

use crate::prelude::*;

async fn start(cluster: &Cluster, site: &Site, script: Script) -> Value {
    site.ok("start_task", json!({"title": "Tidy up", "text": cluster.model.message_for(script), "queue": true})).await["taskId"].take()
}

async fn reaches(site: &Site, states: &[&str]) {
    let listed = async || each(&site.ok("list_tasks", json!({})).await["tasks"], "state");
    eventually(&format!("the tasks are {states:?}"), async || (listed().await == json!(states)).then_some(())).await;
}

#[tokio::test]
async fn a_task_changes_nothing_until_it_is_applied_and_its_chat_hears_of_it() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("a.txt", "one\n")]).await;
    let script = Script::writing("a.txt", "two\n")
        .then(Reply::default().call("remember", json!({"fact": "x"})))
        .then(Reply::say("I tidied it."));
    let task = start(&cluster, &site, script).await;
    reaches(&site, &["in_review"]).await;
    assert!(
        !offered(&cluster).contains("start_task")
            && cluster.model.last_request().body.to_string().contains("background task")
    );
    assert_eq!(
        (site.read("a.txt").await.unwrap(), site.ok("list_facts", json!({})).await),
        ("one\n".to_owned(), json!({"facts": []}))
    );
    assert_eq!(site.ok("diff_chat", json!({"chatId": task})).await["files"][0]["diff"], "@@ -1 +1 @@\n-one\n+two\n");
    assert_eq!(each(&site.ok("list_chats", json!({})).await["chats"], "chatKey"), json!(["main"]));

    site.run(Script::writing("b.txt", "")).await;
    assert_holds(
        &cluster.model.requests()[3].body.to_string(),
        &["finished. Its changes wait for review. I tidied it."],
    );
    assert_eq!(site.ok("apply_task", json!({"taskId": task})).await["merge"]["state"], "merged");
    assert_eq!(site.ok("apply_task", json!({"taskId": task})).await["merge"]["state"], "nothing");
    assert_eq!(
        site.exported().await,
        [("a.txt".to_owned(), b"two\n".to_vec()), ("b.txt".to_owned(), Vec::new())].into()
    );
    assert_eq!(
        each(&site.ok("list_messages", json!({})).await["markers"], "kind"),
        json!(["task_ended", "changes_merged"])
    );
    let updates = site.history().await.into_iter().filter(|event| matches!(event, Event::TaskUpdated { .. }));
    assert_eq!(each(&json!(Vec::from_iter(updates)), "state"), json!(["running", "in_review", "applied"]));
    assert_eq!(site.no("send_message", json!({"chatId": task, "text": "x"})).await, "not_applicable");
}

#[tokio::test]
async fn two_run_beside_the_chats_and_a_third_needs_consent() {
    let cluster = setup().start().await;
    let team = cluster.team("free", 100.0).await;
    let (site, gate) = (team.site().await, Gate::default());
    let work = |path: &str| Script::writing(path, "").then(done_after(&gate));
    let first = start(&cluster, &site, work("first")).await;
    start(&cluster, &site, Script::of(done_after(&gate))).await;
    arrivals(&gate, 2).await;
    assert_eq!(site.no("start_task", json!({"text": "More"})).await, "task_limit");
    assert_eq!(site.no("apply_task", json!({"taskId": first})).await, "chat_running");

    let delegate = |path| json!({"title": "More", "brief": cluster.model.message_for(work(path))});
    let job = site
        .run(Script::of(Reply::default().call("start_task", delegate("third")).call("start_task", delegate("fourth"))))
        .await;
    assert_holds(cluster.model.last_request().last_results()[0], &["until the person agrees"]);
    let blocks = json!(site.blocks(&job).await);
    assert_eq!(
        (&blocks[2]["type"], each(&blocks[2]["stages"], "text")),
        (&json!("pipeline"), json!(["Work", "Review", "Merge"]))
    );
    reaches(&site, &["proposed", "proposed", "running", "running"]).await;
    assert_eq!(site.ok("confirm_task", json!({"taskId": blocks[2]["taskId"]})).await["state"], "queued");
    assert_eq!(site.ok("discard_task", json!({"taskId": blocks[4]["taskId"]})).await["state"], "discarded");

    gate.open();
    reaches(&site, &["discarded", "in_review", "no_changes", "in_review"]).await;
    site.ok("discard_task", json!({"taskId": first})).await;
    assert_eq!(site.ok("diff_chat", json!({"chatId": first})).await["files"], json!([]));
    assert!(site.exported().await.is_empty());
    team.audit().await;
}

#[tokio::test]
async fn a_task_holds_credits_and_settles_a_conflict_when_it_is_told_to() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 100.0).await;
    let (site, gate) = (team.site_of(json!({"a.txt": "one\n"})).await, Gate::default());
    let task = start(&cluster, &site, Script::writing("a.txt", "task\n").then(done_after(&gate))).await;
    let job = site.send(&ChatKey::main(), Script::writing("a.txt", "chat\n").then(done_after(&gate))).await;
    arrivals(&gate, 2).await;
    assert_eq!(team.credits().await.holding_chats, 2);
    gate.open();
    site.ended(&job).await;
    reaches(&site, &["in_review"]).await;

    // Closing its chat does not take a task's work with it.
    site.ok("archive_chat", json!({})).await;
    assert_eq!(site.ok("apply_task", json!({"taskId": task})).await["merge"]["conflicts"][0]["kind"], "same_lines");
    assert_eq!(site.ok("list_tasks", json!({})).await["tasks"][0]["unmerged"]["conflicts"][0]["path"], "a.txt");
    site.run_with(Script::default(), json!({"chatId": task})).await;
    assert_eq!(site.read("a.txt").await.unwrap(), "chat\n");
    site.ok("apply_task", json!({"taskId": task})).await;
    assert_eq!(site.read("a.txt").await.unwrap(), "chat\ntask\n");
}

#[tokio::test]
async fn tasks_spend_their_chats_cap_together() {
    let cluster = setup().charging(1.0).start().await;
    let site = cluster.team("pro", 100.0).await.site().await;
    site.ok("set_spending_cap", json!({"credits": 3})).await;
    start(&cluster, &site, Script::writing("first", "")).await;
    reaches(&site, &["in_review"]).await;
    start(&cluster, &site, Script::writing("second", "").then(look())).await;
    reaches(&site, &["in_review", "in_review"]).await;
    assert_eq!(cluster.model.requests().len(), 3);
    assert_eq!(site.no("start_task", json!({"text": "More"})).await, "spending_cap");
    assert_eq!(site.no("send_message", json!({"text": "More"})).await, "spending_cap");
}

#[tokio::test]
async fn a_task_that_failed_before_changing_anything_can_be_tried_again() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let write = Reply::default().call("write_file", json!({"path": "a", "content": ""}));
    start(&cluster, &site, Script::of(Reply::error(400, "No.")).on_retry(write)).await;
    reaches(&site, &["no_changes"]).await;
    let job = site.ok("list_tasks", json!({})).await["tasks"][0]["jobId"].take();
    site.until_ended("retry_job", json!({"jobId": job})).await;
    reaches(&site, &["in_review"]).await;
}
