//! Charges, holds, the two stops, and usage. Unless a test says otherwise, a response costs one credit.

use plait_domain::{Credits, WaitCounts};

use crate::prelude::*;

/// Writes `path`, then goes on for as long as it is let. `gate` holds its first response.
fn spendthrift(path: &str, gate: &Gate) -> Script {
    let write = Reply::default().call("write_file", json!({"path": path, "content": ""})).held_by(gate);
    (0..90).fold(Script::of(write), |script, _| script.then(look()))
}

#[tokio::test]
async fn cached_tokens_cost_the_same_from_either_provider() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let team = cluster.team("pro", 1.0).await;
        let job = team.site().await.run(Script::default()).await;
        // 100 fresh, 900 cached and 10 written, at 300, 30 and 1,500 a million.
        assert_eq!((f64::from(job.usage.credits), team.balance().await), (0.072, 0.928));
    }
}

#[tokio::test]
async fn tokens_that_the_provider_never_counted_are_estimated_and_charged_once() {
    let cluster = setup().speaking(Protocol::OpenAi).start().await;
    let team = cluster.team("pro", 100.0).await;
    let (site, never) = (team.site().await, Gate::default());
    let chunk = json!({"choices": [{"index": 0, "delta": {"content": "Four".repeat(100)}, "finish_reason": "stop"}]});
    let uncounted = site.run(Script::of(Reply::raw(format!("data: {chunk}\n\ndata: [DONE]\n\n")))).await;
    let stopped = site.send(&ChatKey::main(), Script::of(done_after(&never))).await;
    arrivals(&never, 1).await;
    let stopped = site.stop(&stopped).await;
    site.stop(&stopped).await;

    let mut entries = team.ok("list_ledger", json!({})).await["entries"].take();
    entries.as_array_mut().unwrap().retain(|entry| entry["kind"] == "response");
    assert_eq!(each(&entries, "usage"), json!([stopped.usage, uncounted.usage]));
    assert!(stopped.usage.estimated && stopped.usage.input_tokens > 500);
    assert!(uncounted.usage.estimated && uncounted.usage.output_tokens == 100);
    assert_eq!(team.credits().await.balance, Credits::whole(100) - stopped.usage.credits - uncounted.usage.credits);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn at_zero_a_chat_stops_with_its_work_merged_and_the_overshoot_is_absorbed() {
    let cluster = setup().charging(1.0).start().await;
    let team = cluster.team("pro", 0.0).await;
    let (site, main, gate) = (team.site().await, ChatKey::main(), Gate::default());
    assert_eq!(site.no("send_message", json!({"text": "x"})).await, "out_of_credits");
    assert_eq!(site.chat(&main).await.refusals["send_message"].code, "out_of_credits");
    let grants = (0..8).map(|_| team.ok("grant_credits", json!({"credits": 2.5, "idempotencyKey": "order 1"})));
    assert!(futures_util::future::join_all(grants).await.iter().all(|grant| grant["balance"] == 2.5));

    let job = site.send(&main, spendthrift("page", &gate)).await;
    let queued = site.send(&main, Script::default()).await;
    gate.open();
    let job = site.ended(&job).await;
    assert_eq!(
        (outcome(&job), job.stop_reason),
        ((JobStatus::Stopped, MergeState::Merged), Some(StopReason::OutOfCredits))
    );
    assert_eq!((job.usage.credits, team.balance().await), (Credits::whole(3), 0.0));
    assert_eq!(site.job(&queued).await.wait_reason, Some(WaitReason::QueuePaused));

    site.ok("run_queue", json!({})).await;
    assert_eq!(site.ended(&queued).await.stop_reason, Some(StopReason::OutOfCredits));
    assert_eq!(cluster.model.requests().len(), 3);
    team.grant(1.0).await;
    assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
    team.audit().await;
}

#[tokio::test]
async fn a_chat_waits_for_room_and_freed_credits_start_it_on_any_site() {
    let cluster = setup().charging(1.0).start().await;
    let team = cluster.team("pro", 11.0).await;
    let (site, other, main) = (team.site().await, team.site().await, ChatKey::main());
    let (chats, first, rest) = (site.chats::<3>().await, Gate::default(), Gate::default());
    site.send(&chats[0], Script::of(done_after(&first))).await;
    assert_eq!(team.credits().await.held, Credits::ZERO);
    site.send(&chats[1], Script::of(done_after(&rest))).await;
    assert_eq!(team.credits().await.held, Credits::whole(8));

    let waiting = other.send(&main, Script::of(done_after(&rest))).await;
    let counts = WaitCounts::Credits { held_credits: Credits::whole(8), holding_chats: 2 };
    assert_eq!((waiting.wait_reason, waiting.wait_counts), (Some(WaitReason::CreditsReserved), Some(counts)));
    // With the timer out of the way, only the wake-up can start these.
    let no_timer = "UPDATE turns SET retry_at = NULL WHERE state = 'waiting'";
    cluster.sql.execute(no_timer, &[]).await.unwrap();
    first.open();
    arrivals(&rest, 2).await;

    let third = site.send(&chats[2], Script::of(done_after(&rest))).await;
    assert_eq!(third.wait_reason, Some(WaitReason::CreditsReserved));
    cluster.sql.execute(no_timer, &[]).await.unwrap();
    team.grant(2.0).await;
    arrivals(&rest, 3).await;

    // A charge from outside any turn ignores holds, but not the balance.
    let emails = |credits: f64| json!({"credits": credits, "description": "Extra emails"});
    assert_eq!(team.no("charge_credits", emails(12.5)).await, "out_of_credits");
    assert_eq!(team.ok("charge_credits", emails(11.0)).await["balance"], 1.0);
    rest.open();
    for site in [site, other] {
        site.audit(&cluster).await;
    }
    team.audit().await;
}

#[tokio::test]
async fn only_the_chat_that_cannot_set_more_aside_is_stopped_and_its_queue_goes_on() {
    let cluster = setup().charging(1.0).start().await;
    let team = cluster.team("pro", 20.0).await;
    let site = team.site().await;
    let ([main, thrifty], start, midway, last) =
        (site.chats().await, Gate::default(), Gate::default(), Gate::default());
    let script = (0..7).fold(Script::of(look().held_by(&start)), |script, _| script.then(look()));
    let script = (0..50).fold(script.then(look().held_by(&midway)), |script, _| script.then(look()));
    let job = site.send(&main, script).await;
    let queued = site.send(&main, Script::default()).await;
    let other = site.send(&thrifty, Script::of(look().held_by(&last)).then(look())).await;
    start.open();
    arrivals(&midway, 1).await;
    assert_eq!((team.balance().await, team.credits().await.held), (12.0, Credits::whole(4 + 4 + 8 / 4)));

    midway.open();
    assert_eq!(site.ended(&job).await.stop_reason, Some(StopReason::CreditsReserved));
    assert_eq!((team.balance().await, site.job(&queued).await.wait_reason), (4.0, Some(WaitReason::CreditsReserved)));
    last.open();
    for job in [other, queued] {
        assert_eq!(site.ended(&job).await.status, JobStatus::Finished);
    }
    team.audit().await;
}

#[tokio::test]
async fn free_plans_and_first_builds_set_nothing_aside_and_never_wait() {
    let cluster = setup().charging(1.0).start().await;
    for (plan, files) in [("free", json!({})), ("pro", Value::Null)] {
        let (team, gate, mut jobs) = (cluster.team(plan, 3.0).await, Gate::default(), Vec::new());
        for _ in 0..3 {
            let site = team.site_of(files.clone()).await;
            jobs.push((site.send(&ChatKey::main(), spendthrift("page", &gate)).await, site));
        }
        arrivals(&gate, 3).await;
        assert!(cluster.holds(team.id).await.is_empty());
        gate.open();
        for (job, site) in jobs {
            assert_eq!(site.ended(&job).await.stop_reason, Some(StopReason::OutOfCredits));
        }
        team.audit().await;
    }
}

#[tokio::test]
async fn a_chat_stops_at_its_cap_even_where_nothing_is_metered() {
    let cluster = setup().charging(1.0).start().await;
    let site = cluster.site(&[]).await;
    site.run(Script::default()).await;
    site.ok("set_spending_cap", json!({"credits": 3})).await;
    let job = site.run(spendthrift("page", &open_gate())).await;
    assert_eq!((job.stop_reason, job.usage.credits), (Some(StopReason::SpendingCap), Credits::whole(2)));
    assert_eq!(site.no("send_message", json!({"text": "x"})).await, "spending_cap");
    site.ok("set_spending_cap", json!({"credits": null})).await;
    site.run(Script::default()).await;

    assert_eq!(site.chat(&ChatKey::main()).await.spent, Credits::whole(4));
    let row = cluster.client.ok("get_usage", json!({})).await["rows"][0].take();
    assert_eq!([&row["usage"]["credits"], &row["charged"]], [4.0, 0.0]);
}

#[tokio::test]
async fn usage_names_member_chat_and_day_and_its_csv_holds_no_formula() {
    let cluster = setup().charging(1.0).start().await;
    let team = cluster.team("pro", 4.5).await;
    let (site, editor) = (team.site().await, team.member("editor").await);
    let [main, second] = site.chats().await;
    editor.browser.ok("update_account", json!({"name": "@Editor"})).await;
    site.ok("rename_chat", json!({"title": "Home;=1+1"})).await;
    site.ok("rename_chat", json!({"chatId": second, "title": "=HYPERLINK(\"x\"), 한"})).await;
    team.ok("charge_credits", json!({"credits": 1, "description": "Extra emails"})).await;
    site.ended(&site.send(&main, Script::of(look())).await).await;
    site.ended(&cluster.drive_as(&editor, &site).send(&second, Script::of(look())).await).await;
    site.ok("archive_chat", json!({"chatId": second})).await;

    let report = team.ok("get_usage", json!({})).await;
    assert_eq!(each(&report["rows"], "memberId")[1], json!(editor.id));
    assert_eq!(each(&report["rows"], "chatId"), json!(["main", second, null]));
    let download =
        http().get(format!("{}/api/v1/workspaces/{}/usage.csv", cluster.url, team.id)).bearer_auth(&cluster.token);
    let csv = download.send().await.unwrap().bytes().await.unwrap();
    let lines: Vec<_> = str::from_utf8(&csv).unwrap().strip_prefix('\u{feff}').unwrap().lines().skip(1).collect();
    assert_eq!(
        lines.iter().map(|line| line.split_once(',').unwrap().1).collect::<Vec<_>>(),
        [
            r#""Operator","Test","Home;'=1+1","",2,200,1800,0,20,"false",2,2"#,
            r#""'@Editor","Test","'=HYPERLINK(""x""), 한","",2,200,1800,0,20,"false",2,1.5"#,
            r#""","","","Extra emails",0,0,0,0,0,"false",1,1"#,
        ]
    );
    assert_eq!(team.ok("get_usage", json!({"from": "2020-01-01", "to": "2020-12-31"})).await["rows"], json!([]));
}

#[tokio::test]
async fn of_two_chats_that_run_short_at_the_same_moment_only_one_is_stopped() {
    let cluster = setup().charging(3.5).start().await;
    for _ in 0..8 {
        let team = cluster.team("pro", 10.0).await;
        let (site, gate) = (team.site().await, Gate::default());
        let chats = site.chats::<3>().await;
        let mut jobs = Vec::new();
        for chat in &chats {
            jobs.push(site.send(chat, Script::of(look().held_by(&gate))).await);
        }
        arrivals(&gate, 2).await;
        gate.open();
        let reasons = [site.ended(&jobs[0]).await.stop_reason, site.ended(&jobs[1]).await.stop_reason];
        assert_ne!(reasons, [Some(StopReason::CreditsReserved); 2]);
        site.ended(&jobs[2]).await;
        team.audit().await;
    }
}

#[tokio::test]
async fn a_busy_site_does_not_keep_the_credits_from_one_that_waits() {
    let cluster = setup().charging(0.1).start().await;
    let team = cluster.team("pro", 6.0).await;
    let (busy, other, main) = (team.site().await, team.site().await, ChatKey::main());
    let (first, later) = (Gate::default(), Gate::default());
    busy.send(&main, Script::of(done_after(&first))).await;
    let waiting = other.send(&main, Script::default()).await;
    busy.send(&main, Script::of(done_after(&later))).await;
    first.open();
    assert_eq!(other.ended(&waiting).await.status, JobStatus::Finished);
    later.open();
    busy.audit(&cluster).await;
}
