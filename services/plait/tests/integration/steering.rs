//! Messages that join a running turn.

use crate::prelude::*;

async fn steer(site: &Site, input: Value) -> Job {
    serde_json::from_value(site.ok("send_message", input).await).unwrap()
}

#[tokio::test]
async fn a_message_joins_the_running_turn_at_its_next_step_and_outlasts_its_worker() {
    let mut cluster = setup().start().await;
    let (site, main) = (cluster.site(&[]).await, ChatKey::main());
    let (first, last) = (Gate::default(), Gate::default());
    let running = site.send(&main, Script::of(look().held_by(&first)).then(done_after(&last))).await;
    arrivals(&first, 1).await;
    let direct = steer(&site, json!({"text": "Make it green.", "steer": true})).await;
    let promoted = steer(&site, json!({"text": "And larger."})).await;
    site.ok("steer_queued_message", json!({"jobId": promoted.job_id})).await;
    let in_plan_mode = steer(&site, json!({"text": "Only think.", "steer": true, "mode": "plan"})).await;
    assert_eq!(site.no("steer_queued_message", json!({"jobId": in_plan_mode.job_id})).await, "not_applicable");
    first.open();

    arrivals(&last, 1).await;
    let delivered = site.job(&direct).await;
    assert_eq!(
        (delivered.status, delivered.was_delivered, delivered.follows_job_id),
        (JobStatus::Finished, true, Some(running.job_id))
    );
    cluster.workers.clear();
    cluster.add("worker").await;
    arrivals(&last, 2).await;
    let told = cluster.model.just_told();
    assert!(
        told.matches("Make it green.").count() == 1 && told.contains("And larger.") && !told.contains("Only think."),
        "{told}"
    );
    last.open();
    assert!(!site.ended(&in_plan_mode).await.was_delivered);
    assert!(
        site.blocks(&running)
            .await
            .contains(&Block::Steering { job_id: direct.job_id, text: "Make it green.".to_owned() })
    );
}

#[tokio::test]
async fn one_that_comes_too_late_runs_as_the_next_turn() {
    let cluster = setup().start().await;
    let (site, gate) = (cluster.site(&[]).await, Gate::default());
    site.send(&ChatKey::main(), Script::of(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    let late = steer(&site, json!({"text": "One more thing.", "steer": true})).await;
    assert_eq!(site.no("send_message", json!({"text": "x", "steer": true, "files": ["a"]})).await, "invalid_input");
    gate.open();
    let late = site.ended(&late).await;
    assert_eq!((late.was_delivered, late.follows_job_id, site.blocks(&late).await.len()), (false, None, 2));
    assert_holds(&cluster.model.just_told(), &["One more thing."]);
}

#[tokio::test]
async fn one_that_the_turn_cannot_pay_to_read_stays_in_the_queue() {
    let cluster = setup().charging(1.0).start().await;
    let (site, gate) = (cluster.team("pro", 10.0).await.site().await, Gate::default());
    site.ok("set_spending_cap", json!({"credits": 1})).await;
    let running = site.send(&ChatKey::main(), Script::of(look().held_by(&gate))).await;
    arrivals(&gate, 1).await;
    let late = steer(&site, json!({"text": "One more thing.", "steer": true})).await;
    gate.open();
    assert_eq!(site.ended(&running).await.status, JobStatus::Stopped);
    assert_eq!(site.job(&late).await.wait_reason, Some(WaitReason::QueuePaused));
}
