//! Files that are a person's.

use crate::prelude::*;

#[tokio::test]
async fn no_tool_changes_an_uploaded_or_locked_file_and_the_agent_is_told() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("legal/terms.md", "Terms"), ("free.txt", "")]).await;
    let logo = [0x89, 0, 0xff, 0];
    site.ok("upload_file", json!({"path": "img/logo.png", "base64": base64(logo)})).await;
    assert_eq!(site.ok("lock_path", json!({"path": "legal"})).await["locks"], json!(["img/logo.png", "legal"]));
    assert_eq!(each(&site.ok("list_files", json!({})).await["files"], "owner"), json!(["ai", "user", "user"]));

    let reply = (Reply::default().call("write_file", json!({"path": "img/logo.png", "content": ""})))
        .call("edit_file", json!({"path": "legal/terms.md", "old": "Terms", "new": "None"}))
        .call("delete_file", json!({"path": "legal/terms.md"}))
        .call("write_file", json!({"path": "legal/new.md", "content": ""}))
        .call(
            "bash",
            json!({"command": "ln -s legal/terms.md t; echo x >> t; rm -r img; echo x > img; echo kept > free.txt"}),
        )
        .call("bash", json!({"command": "rm img/logo.png; mkdir img/logo.png; touch img/logo.png/x; mv legal moved"}));
    let job = site.run(Script::of(reply)).await;
    assert!(
        cluster
            .model
            .last_request()
            .last_results()
            .iter()
            .all(|result| result.contains("the user uploaded or locked it"))
    );
    assert_holds(&cluster.model.requests()[0].body.to_string(), &["cannot change: img/logo.png, legal"]);
    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Merged));

    site.expect("img/logo.png", logo);
    site.expect("free.txt", "kept\n");
    site.expect("moved/terms.md", "Terms");
    site.write("legal/terms.md", "A person may.").await;
    site.ok("unlock_path", json!({"path": "img/logo.png"})).await;
    site.run(Script::writing("img/logo.png", "replaced")).await;
    site.expect("img/logo.png", "replaced");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_lock_made_after_the_change_still_keeps_it_from_landing_by_any_route() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("mine.txt", "mine")]).await;
    let ([main, stopped], gate) = (site.chats().await, Gate::default());
    let write = |path: &str| json!({"path": path, "content": "theirs"});
    let script = |own: &str| {
        Script::of(Reply::default().call("write_file", write("mine.txt")).call("write_file", write(own)))
            .then(done_after(&gate))
    };
    let jobs = [site.send(&main, script("a")).await, site.send(&stopped, script("b")).await];
    let task = site.ok("start_task", json!({"text": cluster.model.message_for(script("c"))})).await;
    arrivals(&gate, 3).await;
    site.ok("lock_path", json!({"path": "mine.txt"})).await;

    assert_eq!(outcome(&site.stop(&jobs[1]).await).1, MergeState::Unmerged);
    gate.open();
    let merge = site.ended(&jobs[0]).await.merge.unwrap();
    assert_eq!((merge.state, merge.conflicts[0].kind), (MergeState::Merged, ConflictKind::Locked));
    assert!(
        cluster
            .model
            .requests()
            .iter()
            .any(|request| request.body.to_string().contains("mine.txt: it is the user's own file"))
    );
    assert_eq!(site.ok("list_lost_versions", json!({})).await["versions"][0]["path"], "mine.txt");
    site.until_ended("get_job", json!({"jobId": task["jobId"]})).await;
    for (operation, input) in
        [("merge_chat_changes", json!({"chatId": stopped})), ("apply_task", json!({"taskId": task["taskId"]}))]
    {
        assert_eq!(
            site.ok(operation, input).await["merge"]["conflicts"],
            json!([{"path": "mine.txt", "kind": "locked"}])
        );
    }
    assert_eq!(outcome(&site.run_with(Script::default(), json!({"chatId": stopped})).await).1, MergeState::Merged);
    assert_eq!(
        (site.read("mine.txt").await.unwrap(), site.read("b").await.unwrap()),
        ("mine".to_owned(), "theirs".to_owned())
    );
}

#[tokio::test]
async fn a_duplicate_of_a_site_has_its_locks() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("terms.txt", "")]).await;
    site.ok("lock_path", json!({"path": "terms.txt"})).await;
    let copy = site.ok("duplicate_site", json!({"name": "Copy"})).await["siteId"].take();
    assert_eq!(cluster.client.ok("list_locks", json!({"siteId": copy})).await["locks"], json!(["terms.txt"]));
}
