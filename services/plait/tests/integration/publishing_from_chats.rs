//! The agent's `publish`, and each way that it can end.

use crate::prelude::*;

fn publishing(content: &str) -> Reply {
    Reply::default().call("write_file", json!({"path": "index.html", "content": content})).call("publish", json!({}))
}

async fn card(site: &Site, job: &Job) -> Value {
    let cards: Vec<_> =
        site.blocks(job).await.into_iter().filter(|block| matches!(block, Block::Publish { .. })).collect();
    assert_eq!(cards.len(), 1);
    json!([json!(cards[0])["result"], json!(cards[0])["status"]])
}

#[tokio::test]
async fn it_happens_once_after_the_merge_and_takes_that_very_commit() {
    let mut cluster = setup().online().roles(&["worker", "merger"]).start().await;
    let (site, gate) = (cluster.site(&[("index.html", "old")]).await, Gate::default());
    let job = site
        .send(&ChatKey::main(), Script::of(publishing("new")).then(publishing("newer")).then(done_after(&gate)))
        .await;
    arrivals(&gate, 1).await;
    assert_eq!(site.ok("list_publishes", json!({})).await["publishes"], json!([]));
    gate.open();
    let job = site.ended(&job).await;
    assert_eq!(card(&site, &job).await, json!(["started", "running"]));

    let late = site.run(Script::of(publishing("too late"))).await;
    assert_eq!((card(&site, &late).await, outcome(&late).1), (json!(["already_running", null]), MergeState::Merged));
    cluster.add("publisher").await;
    let publish = site.publish_ended(&json!(job.publish_id)).await;
    assert_eq!(Visitor::at(&publish["url"]).await.text("/").await, "newer");
    assert_eq!(card(&site, &job).await, json!(["started", "published"]));
    assert_eq!(each(&site.ok("list_publishes", json!({})).await["publishes"], "jobId"), json!([job.job_id]));

    site.build_with("false").await;
    let unchanged = site.run(Script::calling("publish", json!({}))).await;
    site.publish_ended(&json!(unchanged.publish_id)).await;
    assert_eq!(card(&site, &unchanged).await, json!(["started", "failed"]));
}

#[tokio::test]
async fn unmerged_stopped_and_planned_work_is_not_published() {
    let cluster = setup().start().await;
    let (site, gate) = (cluster.site(&[("index.html", "old")]).await, Gate::default());
    let job = site.send(&ChatKey::main(), Script::of(publishing("half")).then(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    assert_eq!(card(&site, &site.stop(&job).await).await, json!(["not_started", null]));

    let planned = site.run_with(Script::calling("publish", json!({})), json!({"mode": "plan"})).await;
    assert_eq!(planned.publish, None);
    let broken = Script::of(publishing("new").call("write_file", json!({"path": "a.json", "content": "{"})));
    let unmerged = site.run_with(broken, json!({"mode": "build"})).await;
    assert_eq!(card(&site, &unmerged).await, json!(["not_merged", null]));
    assert_holds(&json!(site.blocks(&unmerged).await).to_string(), &["publishing_skipped"]);
    assert_eq!(site.ok("list_publishes", json!({})).await["publishes"], json!([]));
}
