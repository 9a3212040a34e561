//! Questions, plans, and taking up a job that ended early.

use futures_util::future::join_all;

use crate::prelude::*;

fn asking(question: Value) -> Script {
    Script::calling("ask", question)
}

#[tokio::test]
async fn a_question_ends_the_turn_survives_a_restart_and_is_answered_once() {
    let mut cluster = setup().start().await;
    let team = cluster.team("pro", 100.0).await;
    let (site, main, gate) = (team.site().await, ChatKey::main(), Gate::default());
    let question = json!({"kind": "choice", "prompt": "Which colour?", "options": ["Red", "Green"], "multiple": false});
    let reply = Reply::default().call("write_file", json!({"path": "a", "content": ""})).call("ask", question.clone());
    let job = site.send(&main, Script::of(reply.call("ask", question.clone()).held_by(&gate))).await;
    let queued = site.send(&main, Script::default()).await;
    gate.open();
    let job = site.ended(&job).await;
    assert_eq!(
        (outcome(&job), job.has_question, cluster.model.requests().len()),
        ((JobStatus::Finished, MergeState::Merged), true, 1)
    );
    assert!(
        json!(site.blocks(&job).await).as_array().unwrap().contains(&json!({"type": "approval", "question": question}))
    );
    assert_holds(&site.outputs(&job).await[2], &["one question"]);
    assert_eq!(site.job(&queued).await.wait_reason, Some(WaitReason::QueuePaused));
    team.audit().await;

    (cluster.workers, cluster.mergers) = (Vec::new(), Vec::new());
    cluster.wipe_redis().await;
    cluster.add("worker,merger").await;
    let (_node, client) = cluster.another_api().await;
    let answer = |choices: Value| json!({"siteId": site.id, "jobId": job.job_id, "answer": {"approved": true, "choices": choices}});
    for wrong in [json!(["Blue"]), json!([]), json!(["Red", "Green"])] {
        assert_eq!(client.no("answer_question", answer(wrong)).await, "invalid_input");
    }
    let answers = join_all((0..6).map(|_| client.ask("answer_question", answer(json!(["Green"]))))).await;
    let refused: Vec<_> = answers.into_iter().filter(Result::is_err).map(refusal).collect();
    assert!(
        refused.len() == 5 && refused.iter().all(|code| ["already_answered", "not_latest"].contains(&&**code)),
        "{refused:?}"
    );

    site.ended(&queued).await;
    let answered = &cluster.model.requests()[1];
    assert_eq!(answered.entries.last(), Some(&Entry::User("Green".to_owned())));
    assert_holds(answered.last_results()[1], &["next message is the answer"]);
    assert_eq!(json!(site.messages(&main).await[1].context)["intent"]["answer"]["choices"], json!(["Green"]));
}

#[tokio::test]
async fn forms_commands_and_wallet_requests_come_back_as_words() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let fields = json!([{"label": "Name", "required": true}, {"label": "Seats", "kind": "number"}, {"label": "Note"}]);
    let wallet = || {
        Script::calling(
            "request_wallet",
            json!({"prompt": "Sign in", "method": "personal_sign", "params": ["0x68", "0x1"]}),
        )
    };
    let unoffered = site.run(wallet()).await;
    assert!(!unoffered.has_question && !offered(&cluster).contains("request_wallet"));
    assert_eq!(
        site.no("answer_question", json!({"jobId": unoffered.job_id, "answer": {"approved": true}})).await,
        "not_applicable"
    );
    site.ok("update_site", json!({"offersWallet": true})).await;

    let form = site.run(asking(json!({"kind": "form", "prompt": "Details?", "fields": fields}))).await;
    for values in [json!({"Seats": 4}), json!({"Name": "Shop", "Seats": "four"}), json!({"Name": "Shop", "Other": 1})] {
        let answer = json!({"jobId": form.job_id, "answer": {"approved": true, "values": values}});
        assert_eq!(site.no("answer_question", answer).await, "invalid_input");
    }
    let command = || asking(json!({"kind": "command", "prompt": "May I?", "command": "rm -r old"}));
    for (script, answer, heard) in [
        (
            None,
            json!({"approved": true, "values": {"Name": "Shop", "Seats": 4}}),
            "Name: Shop\nSeats: 4\nNote: (left empty)",
        ),
        (Some(command()), json!({"approved": true}), "Go ahead and run:\nrm -r old"),
        (Some(command()), json!({"approved": false, "comment": "Keep it."}), "Do not run that command.\n\nKeep it."),
        (Some(wallet()), json!({"approved": true, "result": "0xabc"}), "The wallet answered: \"0xabc\""),
    ] {
        let asked = if let Some(script) = script { site.run(script).await } else { form.clone() };
        site.until_ended("answer_question", json!({"jobId": asked.job_id, "answer": answer})).await;
        assert_holds(&cluster.model.just_told(), &[heard]);
    }

    let passed_over = site.run(command()).await;
    site.run(Script::default()).await;
    assert_eq!(
        site.no("answer_question", json!({"jobId": passed_over.job_id, "answer": {"approved": true}})).await,
        "not_latest"
    );
}

#[tokio::test]
async fn an_approved_plan_is_built_in_build_mode() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let build = Reply::default().call("write_file", json!({"path": "built", "content": ""}));
    let plans = [
        (
            asking(json!({"kind": "plan", "prompt": "1. Add it"})),
            "answer_question",
            json!({"answer": {"approved": true}}),
        ),
        (Script::of(Reply::say("1. Add it")), "approve_plan", json!({})),
    ];
    for (plan, operation, mut input) in plans {
        input["jobId"] = json!(site.run_with(plan.then(build.clone()), json!({"mode": "plan"})).await.job_id);
        assert_holds(&cluster.model.just_told(), &["Plan mode"]);
        assert!(!site.chat(&ChatKey::main()).await.refusals.contains_key(operation));
        let built = site.until_ended(operation, input).await;
        assert_eq!(
            (built.mode, outcome(&built).1, site.chat(&built.chat_id).await.mode),
            (Mode::Build, MergeState::Merged, Mode::Build)
        );
        let entries = cluster.model.last_request().entries;
        assert!(entries.contains(&Entry::User("Build that plan.".to_owned())));
        assert_eq!(site.no("approve_plan", json!({"jobId": built.job_id})).await, "not_applicable");
        site.ok("undo_turn", json!({})).await;
    }
}

#[tokio::test]
async fn a_failed_job_can_be_tried_again_continued_or_got_unstuck() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("a.txt", "mentioned")]).await;
    let failing = || {
        Script::running("echo 'SyntaxError at line 3'; exit 1")
            .then(Reply::error(400, "A bad request"))
            .on_retry(Reply::say("Fixed."))
    };
    for (operation, text, heard) in [
        ("retry_job", "Fix @a.txt", &["mentioned", "last attempt at this message did not finish"][..]),
        ("continue_job", "Continue.", &["Finish that job without starting over"]),
        (
            "get_unstuck",
            "Get me unstuck.",
            &["A bad request", "SyntaxError at line 3", "First read the error", "Verify it"],
        ),
    ] {
        let failed = site.run_with(failing(), json!({"text": "Fix @a.txt"})).await;
        let sent = cluster.model.requests().len();
        let next = site.until_ended(operation, json!({"jobId": failed.job_id})).await;
        assert_eq!((next.status, next.follows_job_id), (JobStatus::Finished, Some(failed.job_id)));
        let entries = &cluster.model.requests()[sent].entries;
        assert_holds(&format!("{:?}", entries[entries.len() - 2]), heard);
        assert!(site.messages(&next.chat_id).await.last().unwrap().text.starts_with(text));
        assert_eq!(site.no(operation, json!({"jobId": failed.job_id})).await, "already_answered");
        assert_eq!(
            site.no(operation, json!({"jobId": next.job_id})).await,
            site.chat(&next.chat_id).await.refusals[operation].code
        );
    }
}

#[tokio::test]
async fn nothing_after_a_question_runs_before_its_answer() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("a", "kept")]).await;
    let ask = Reply::default().call("ask", json!({"kind": "command", "prompt": "May I?", "command": "rm a"}));
    let job = site
        .run(Script::of(ask.call("delete_file", json!({"path": "a"})).call("bash", json!({"command": "rm a"}))))
        .await;
    assert!(job.has_question && site.outputs(&job).await[1..].iter().all(|output| output.starts_with("Not run")));
    assert_eq!(site.read("a").await.unwrap(), "kept");
}
