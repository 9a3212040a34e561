//! The blocks of a reply, the markers between replies, and the export of both.

use crate::prelude::*;

#[tokio::test]
async fn every_kind_of_block_is_streamed_and_stored_alike() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[("a.txt", "one\ntwo\n"), ("old.txt", "gone\n")]).await;
        let before = site.ok("list_files", json!({})).await["commit"].take();
        let stream = http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
        let mut stream = Stream::of(stream.send().await.unwrap());
        let reply = (Reply::say("Working.").thinking("Let me see."))
            .call(
                "update_plan",
                json!({"items": [{"text": "Edit", "status": "done"}, {"text": "Check", "status": "active"}]}),
            )
            .call("edit_file", json!({"path": "a.txt", "old": "two", "new": "three"}))
            .call("bash", json!({"command": "rm old.txt; printf '\\0' > new.bin"}))
            .call("suggest_section", json!({"section": "code", "label": "See the code"}));
        let job = site.run(Script::of(reply)).await;

        let blocks = json!(site.blocks(&job).await);
        let kinds =
            "thinking text tokens tool plan tool file tool file file tool chapter-cta text tokens git-checkpoint";
        assert_eq!(each(&blocks, "type"), json!(kinds.split(' ').collect::<Vec<_>>()));
        assert_eq!([&blocks[3]["summary"], &blocks[5]["summary"]], ["1 of 2 done", "Edited a.txt"]);
        assert_eq!(blocks[6]["diff"], "@@ -1,2 +1,2 @@\n one\n-two\n+three\n");
        assert_eq!((&blocks[8]["change"], &blocks[8]["diff"]), (&json!("created"), &Value::Null));
        assert_eq!((&blocks[9]["change"], &blocks[9]["removed"]), (&json!("deleted"), &json!(1)));
        assert_eq!(blocks[14], json!({"type": "git-checkpoint", "before": before, "after": job.merge.unwrap().commit}));
        assert_eq!(cluster.model.last_request().last_results(), ["Shown.", "Edited a.txt", "[no output]", "Shown."]);

        let events = stream.until(|event| event["type"] == "turn.ended").await;
        let live =
            |kind: &str, field| each(&events.iter().filter(|event| event["type"] == kind).cloned().collect(), field);
        assert_eq!(live("thinking.delta", "text"), json!(["Let me see."]));
        assert_eq!(live("tool.started", "name"), json!(["update_plan", "edit_file", "bash", "suggest_section"]));
        let backup = site.ok("list_backups", json!({})).await["backups"][0].take();
        assert_eq!(
            site.ok("diff_backup", json!({"backupId": backup["backupId"]})).await["files"][0]["diff"],
            blocks[6]["diff"]
        );
        site.expect("a.txt", "one\nthree\n");
        site.expect("new.bin", [0]);
        site.expect_gone("old.txt");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn undo_takes_back_the_chats_last_landing_and_both_people_and_the_agent_are_told() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.run(Script::writing("first", "")).await;
    let second = site.run_with(Script::writing("second", ""), json!({"text": "Add a secret"})).await;
    let last = site.run(Script::default()).await;
    assert_eq!(site.ok("undo_turn", json!({})).await["merge"]["state"], "merged");
    assert_eq!(each(&site.ok("list_files", json!({})).await["files"], "path"), json!(["first"]));

    site.run(Script::default()).await;
    assert_holds(&cluster.model.just_told(), &["Since your last reply: The changes for \"Add a secret"]);
    site.run(Script::default()).await;
    assert!(!cluster.model.just_told().contains("undone"));
    let marker = site.ok("list_messages", json!({})).await["markers"][0].take();
    assert_eq!(
        [&marker["kind"], &marker["jobId"], &marker["afterJobId"]],
        [&json!("undone"), &json!(second.job_id), &json!(last.job_id)]
    );
    assert_eq!(site.ok("list_messages", json!({"limit": 2})).await["markers"], json!([]));

    site.ok("clear_site_chat", json!({})).await;
    assert_eq!(site.ok("list_messages", json!({})).await["markers"], json!([]));
    let leaks = cluster.sql.query("SELECT FROM events WHERE body::text LIKE '%secret%'", &[]).await.unwrap();
    assert!(leaks.is_empty());
}

#[tokio::test]
async fn a_chat_exports_whole_as_markdown_in_which_text_stays_text() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.ok("rename_chat", json!({"title": "Home <page>"})).await;
    let reply = Reply::say("**Done** <script>x</script> ![x](https://example.com/x.png)");
    site.run_with(Script::writing("a_b.txt", "").then(reply), json!({"text": "# Not a heading\n<b>"})).await;
    site.ok("undo_turn", json!({})).await;
    site.run(Script::of(Reply::say("```html\n<h1>Hi</h1>\n```"))).await;
    site.run(Script::of(Reply::say("```\nleft open"))).await;
    site.run(Script::calling("ask", json!({"kind": "command", "prompt": "May I?", "command": "rm a"}))).await;
    for number in 0..101 {
        site.run_with(Script::default(), json!({"text": format!("Message {number}")})).await;
    }
    let export = site.ok("export_chat", json!({})).await["markdown"].take();
    let export = export.as_str().unwrap();
    assert!(export.starts_with("# Home \\<page\\>\n\n## Operator, 20"), "{export}");
    let in_order = [
        "> \\# Not a heading",
        "> \\<b\\>",
        "- Wrote a\\_b.txt",
        "**Done** &lt;script>",
        "!\\[x]",
        "*Merged as",
        "were undone",
        "```html\n<h1>Hi</h1>\n```",
        "&#96;\nleft open",
        "> rm a",
        "Message 0 ",
        "Message 100 ",
    ];
    assert!(in_order.map(|part| export.find(part).unwrap_or_else(|| panic!("{part}"))).is_sorted());
    assert_eq!(export.matches("## Plait").count(), 105);
}
