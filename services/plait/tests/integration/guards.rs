//! What keeps a turn from wasting credits, memory or somebody's code.

use crate::prelude::*;

#[tokio::test]
async fn a_comment_cannot_take_the_place_of_real_code() {
    let cluster = setup().start().await;
    let code: String = (0..200).map(|line| format!("step{line}();\n")).collect();
    let site = cluster.site(&[("app.js", &code)]).await;
    let lazy = "start();\nstep0();\nstep1();\nstep2();\nstep3();\n// ... the rest of the file is unchanged\n";
    let reply = (Reply::default().call("write_file", json!({"path": "app.js", "content": lazy})))
        .call("edit_file", json!({"path": "app.js", "old": code, "new": lazy}));
    let job = site.run(Script::of(reply)).await;
    for told in
        cluster.model.last_request().last_results().into_iter().map(str::to_owned).chain(site.outputs(&job).await)
    {
        assert_holds(&told, &["replace 200 lines by 6", "the rest of the file is unchanged"]);
    }
    assert_eq!(outcome(&job).1, MergeState::Nothing);
    assert_eq!(
        outcome(&site.run(Script::writing("app.js", "// A fresh start\nstart();\n")).await).1,
        MergeState::Merged
    );
}

#[tokio::test]
async fn a_hundred_thousand_chunks_and_fifty_megabytes_of_output_cost_little_to_store_or_hold() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.run(Script::running("true")).await;
    let memory = cluster.workers[0].peak_kilobytes();
    let stream = http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
    let mut stream = Stream::of(stream.send().await.unwrap());
    let flood =
        Reply::say("a ".repeat(100_000)).call("bash", json!({"command": "head -c 37500000 /dev/urandom | base64"}));
    let (job, events) = tokio::join!(site.run(Script::of(flood)), stream.until(|event| event["type"] == "turn.ended"));

    assert_eq!(job.status, JobStatus::Finished);
    let streamed: usize = events
        .iter()
        .filter(|event| event["type"] == "text.delta")
        .map(|delta| delta["text"].as_str().unwrap().len())
        .sum();
    let sql = "SELECT (SELECT sum(length(body::text)) FROM steps) + (SELECT sum(length(body::text)) FROM events)
                   + (SELECT sum(length(output)) FROM long_outputs), (SELECT count(*) FROM events)";
    let written = cluster.sql.query_one(sql, &[]).await.unwrap();
    assert!(
        streamed <= 200_000 + "Done.".len() && written.get::<_, i64>(0) < 2_000_000 && written.get::<_, i64>(1) < 30,
        "{streamed} {written:?}"
    );
    assert!(cluster.workers[0].peak_kilobytes() - memory < 40_000.0);
    assert!(cluster.model.last_request().last_results()[0].len() < 21_000);
}

#[tokio::test]
async fn output_that_was_cut_can_be_read_on() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let first = site.run(Script::running("seq 30000")).await;
    let cut = cluster.model.last_request().last_results()[0].to_owned();
    let (head, note) = cut.split_once("\n[the middle is left out; read_output with id \"").unwrap();
    let (id, note) = note.split_once("\" and offset ").unwrap();
    let (mut read, mut offset) = (head.to_owned(), note.split(' ').next().map(str::to_owned));
    while let Some(next) = offset {
        site.run(Script::calling("read_output", json!({"id": id, "offset": next.parse::<usize>().unwrap()}))).await;
        let request = cluster.model.last_request();
        let mut parts = request.last_results()[0].split("\n[of ");
        read += parts.next().unwrap();
        offset = parts.next().map(|note| note.trim_end_matches(']').rsplit(' ').next().unwrap().to_owned());
    }
    assert!(read == (1..=30_000).map(|number| format!("{number}\n")).collect::<String>());

    let [_, other] = site.chats().await;
    let elsewhere =
        site.run_with(Script::calling("read_output", json!({"id": id, "offset": 0})), json!({"chatId": other})).await;
    assert_eq!(site.outputs(&elsewhere).await, ["Refused: There is no such output."]);
    let fork = site.ok("fork_chat", json!({"jobId": first.job_id})).await;
    let forked = site.run_with(Script::calling("read_output", json!({"id": id, "offset": 0})), fork).await;
    assert!(site.outputs(&forked).await[0].starts_with("1\n2\n"));
}

#[tokio::test]
async fn a_turn_that_keeps_meeting_the_same_error_is_warned_and_then_ended() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let attempt = |number: usize| {
        let edit = Reply::default().call("write_file", json!({"path": "a", "content": number.to_string()}));
        edit.call("bash", json!({"command": "echo 'Cannot find x'; exit 1"}))
    };
    let job = site.run((0..50).fold(Script::default(), |script, number| script.then(attempt(number)))).await;
    assert_eq!((outcome(&job), cluster.model.requests().len()), ((JobStatus::Failed, MergeState::Merged), 5));
    assert_holds(&job.error.unwrap(), &["same call 5 times", "Ran echo"]);
    assert_eq!(cluster.model.last_request().body.to_string().matches("failed in the same way three times").count(), 1);
}

#[tokio::test]
async fn plan_mode_changes_nothing_through_any_tool() {
    let image = json!({"model": "painter", "baseUrl": "SCRIPTED_URL", "credits": 0});
    let cluster = setup().models(json!({"image": image})).start().await;
    let site = cluster.site(&[("a", "kept")]).await;
    site.ok("update_site", json!({"offersWallet": true})).await;
    let attachment = site.ok("upload_attachment", json!({"name": "b", "base64": "eA=="})).await;
    let calls = [
        ("write_file", json!({"path": "a", "content": ""})),
        ("bash", json!({"command": "echo gone > a"})),
        ("save_attachment", json!({"name": "b", "path": "b"})),
        ("generate_image", json!({"prompt": "x", "path": "c"})),
        ("remember", json!({"fact": "x"})),
        ("start_task", json!({"title": "x", "brief": "x"})),
        ("request_wallet", json!({"prompt": "x", "method": "eth_sendTransaction"})),
    ];
    let reply = calls.into_iter().fold(Reply::default(), |reply, (tool, arguments)| reply.call(tool, arguments));
    let job =
        site.run_with(Script::of(reply), json!({"mode": "plan", "attachmentIds": [attachment["attachmentId"]]})).await;
    assert_eq!(
        cluster.model.last_request().last_results().iter().filter(|result| result.contains("Plan mode")).count(),
        7
    );
    assert_eq!((outcome(&job).1, site.read("a").await.unwrap()), (MergeState::Nothing, "kept".to_owned()));
    assert_eq!(
        (site.ok("list_facts", json!({})).await, site.ok("list_tasks", json!({})).await),
        (json!({"facts": []}), json!({"tasks": []}))
    );
}

#[tokio::test]
async fn reads_in_one_response_make_one_step_in_order_and_cannot_flood_the_context() {
    let cluster =
        setup().models(json!({"models": [{"id": "anthropic/scripted", "contextTokens": 40_000}]})).start().await;
    let big = "0123456789\n".repeat(2000);
    let site = cluster.site(&[("a", "apple"), ("b", "banana"), ("big", &big)]).await;
    let search = |reply: Reply, pattern| reply.call("search", json!({"pattern": pattern}));
    let reply = ["^apple", "^banana", "^cherry"]
        .into_iter()
        .fold(Reply::default(), search)
        .call("write_file", json!({"path": "c", "content": "cherry"}));
    let reply = (0..3).fold(search(reply, "^cherry"), |reply, _| reply.call("read_file", json!({"path": "big"})));
    site.run(Script::of(reply)).await;

    let request = cluster.model.last_request();
    let results = request.last_results();
    assert_eq!(results[..7], ["a:1:apple", "b:1:banana", "No line matches.", "Wrote c", "c:1:cherry", &big, &big]);
    assert_holds(results[7], &["too much at once"]);
    let steps = cluster.sql.query("SELECT FROM steps WHERE body -> 'tools' IS NOT NULL", &[]).await.unwrap();
    assert_eq!(steps.len(), 1);
}
