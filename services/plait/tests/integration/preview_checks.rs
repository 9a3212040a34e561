//! What the agent learns from a real browser: after its merge, when it asks, and with its next message.

use crate::prelude::*;

const PAGE: &str = r#"<h1>Shop</h1><script src="https://cdn.invalid/library.js"></script><script src="a.js"></script><script src="b.js"></script>"#;

async fn previewed(cluster: &Cluster, script: &str) -> Site {
    let site = cluster.site(&[("index.html", PAGE), ("a.js", script), ("b.js", "")]).await;
    site.preview().await.sees("/", "Shop").await;
    site
}

fn write(path: &str, content: &str) -> Reply {
    Reply::default().call("write_file", json!({"path": path, "content": content}))
}

/// The first error of each time that errors went back.
async fn told(site: &Site, job: &Job) -> Vec<String> {
    let first =
        |block| if let Block::PreviewErrors { mut errors } = block { Some(errors.remove(0).message) } else { None };
    site.blocks(job).await.into_iter().filter_map(first).collect()
}

#[tokio::test]
async fn a_turn_that_breaks_the_page_repairs_it_publishes_the_repair_and_is_undone_whole() {
    let cluster = setup().online().start().await;
    let site = previewed(&cluster, "").await;
    let breaking = write("a.js", "missing()")
        .call("write_file", json!({"path": "note", "content": ""}))
        .call("publish", json!({}));
    let job = site.run(Script::of(breaking).then(Reply::say("Done.")).then(write("a.js", "// mended"))).await;
    assert_eq!((outcome(&job), cluster.model.requests().len()), ((JobStatus::Finished, MergeState::Merged), 4));
    assert_holds(&cluster.model.requests()[2].body.to_string(), &["preview now has errors", "missing is not defined"]);
    assert_eq!(told(&site, &job).await.len(), 1);

    let publish = site.publish_ended(&json!(job.publish_id)).await;
    assert_eq!((&publish["commit"], &publish["number"]), (&json!(job.merge.as_ref().unwrap().commit), &json!(1)));
    assert_eq!(Visitor::at(&publish["url"]).await.text("a.js").await, "// mended");

    site.write("b.js", "// another's").await;
    assert_eq!(site.ok("undo_turn", json!({"jobId": job.job_id})).await["merge"]["state"], "merged");
    assert_eq!([site.read("a.js").await.unwrap(), site.read("b.js").await.unwrap()], ["", "// another's"]);
    assert!(site.read("note").await.is_err());
    assert_eq!(site.ok("undo_turn", json!({"jobId": job.job_id})).await["merge"]["state"], "nothing");
}

#[tokio::test]
async fn errors_that_were_there_or_are_the_live_chats_cost_no_model_call() {
    let cluster = setup().online().start().await;
    let (site, gate) = (previewed(&cluster, "throw new Error('old')").await, Gate::default());
    let [live, other] = site.chats().await;
    site.send(&live, Script::writing("b.js", "unfinished(").then(done_after(&gate))).await;
    site.preview().await.sees("b.js", "unfinished").await;

    let job = site.ended(&site.send(&other, Script::writing("a.js", "\n\nthrow new Error('old')")).await).await;
    assert_eq!((outcome(&job), told(&site, &job).await), ((JobStatus::Finished, MergeState::Merged), vec![]));
    let was_checked =
        |event: &Event| matches!(event, Event::TurnUpdated(job) if job.merge_phase == Some(MergePhase::Checking));
    assert!(site.history().await.iter().any(was_checked) && !cluster.previews[0].output().contains("not checked"));

    // The live chat's error must not hide a real one either.
    let job = site.ended(&site.send(&other, Script::writing("a.js", "throw new Error('new')")).await).await;
    assert_holds(&told(&site, &job).await.concat(), &["Error: new"]);
    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Merged));
}

#[tokio::test]
async fn an_error_that_stays_goes_back_twice_and_no_preview_means_no_check() {
    let cluster = setup().online().start().await;
    let site = previewed(&cluster, "").await;
    let tries = (1..5).fold(Script::default(), |script, lines| {
        script.then(write("a.js", &("\n".repeat(lines) + "missing()"))).then(Reply::say("Done."))
    });
    let job = site.run(tries).await;
    assert_eq!(
        (told(&site, &job).await.len(), cluster.model.requests().len(), job.status),
        (2, 6, JobStatus::Finished)
    );

    let unseen = cluster.site(&[("index.html", PAGE)]).await;
    unseen.run(Script::writing("a.js", "missing()")).await;
    assert!(!json!(unseen.history().await).to_string().contains("checking"));
    assert!(cluster.sql.query("SELECT FROM previews WHERE site_id = $1", &[&unseen.id]).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_turn_that_ends_late_does_not_take_the_live_site_back() {
    let cluster = setup().online().start().await;
    let (site, gate) = (previewed(&cluster, "").await, Gate::default());
    let script = Script::of(write("a.js", "missing()").call("publish", json!({})))
        .then(Reply::say("Done."))
        .then(done_after(&gate));
    let job = site.send(&ChatKey::main(), script).await;
    arrivals(&gate, 1).await;
    site.write("price", "new").await;
    let since = site.publish().await;
    gate.open();
    assert_eq!(site.publish_ended(&json!(site.ended(&job).await.publish_id)).await["commit"], since["commit"]);
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_check() {
    let cluster = setup().online().start().await;
    let site = previewed(&cluster, "").await;
    let job = site.send(&ChatKey::main(), Script::of(write("a.js", "for (;;);").call("publish", json!({})))).await;
    eventually("the check begins", async || {
        (site.job(&job).await.merge_phase == Some(MergePhase::Checking)).then_some(())
    })
    .await;
    let job = site.stop(&job).await;
    assert_eq!(
        (outcome(&job), job.publish_id, cluster.model.requests().len()),
        ((JobStatus::Finished, MergeState::Merged), None, 2)
    );
}

#[tokio::test]
async fn the_agent_runs_the_sites_checks_and_sees_its_own_copy() {
    let cluster = setup().start().await;
    let manifest = r#"{"scripts": {"test": "node a.js", "build": "pnpm run write", "write": "echo built > out"}}"#;
    let site = cluster.site(&[("index.html", PAGE), ("a.js", ""), ("b.js", ""), ("package.json", manifest)]).await;
    let checks = ["test", "build", "lint"]
        .iter()
        .fold(write("a.js", "missing()"), |reply, kind| reply.call("check", json!({"kind": kind})));
    let job = site.run(Script::of(checks.call("screenshot", json!({"phone": true})))).await;
    let outputs = site.outputs(&job).await;
    assert_holds(&outputs[1], &["npm run test failed", "missing is not defined"]);
    assert_holds(
        &outputs[2..].concat(),
        &["npm run build passed", "no such script", "Errors:", "missing is not defined"],
    );
    assert!(site.read("out").await.is_err());

    // The next turn's history has the same picture, or the provider's cache would miss.
    site.run(Script::default()).await;
    for request in &cluster.model.requests()[1..] {
        let content = request.body["messages"][2]["content"].as_array().unwrap();
        let data = content.iter().find(|part| part["type"] == "image").unwrap()["source"]["data"].as_str().unwrap();
        let jpeg = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, data).unwrap();
        assert_eq!(image::load_from_memory(&jpeg).unwrap().width(), 390);
    }
}

#[tokio::test]
async fn a_screenshot_follows_each_turn_and_its_errors_join_the_next() {
    let cluster = setup().online().setting("PLAIT_SITE_SCREENSHOTS", "true").start().await;
    let site = cluster.site(&[("a.js", "missing()"), ("b.js", "")]).await;
    let job = site.run(Script::writing("index.html", &format!("{PAGE}<body style='background: #00f'>"))).await;
    let commit = json!(job.merge.unwrap().commit);
    eventually("a screenshot is taken", async || {
        (site.ok("get_site", json!({})).await["screenshotCommit"] == commit).then_some(())
    })
    .await;
    let download =
        http().get(format!("{}/api/v1/sites/{}/screenshot", cluster.url, site.id)).bearer_auth(&cluster.token);
    let picture = image::load_from_memory(&download.send().await.unwrap().bytes().await.unwrap()).unwrap().into_rgb8();
    assert!(matches!(picture.get_pixel(600, 600).0, [0..20, 0..20, 235..=255]));

    site.run(Script::default()).await;
    assert_holds(&cluster.model.just_told(), &["had these errors", "missing is not defined"]);
}
