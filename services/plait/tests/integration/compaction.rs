//! Long chats in small contexts.

use crate::prelude::*;

const CONTEXT_TOKENS: usize = 16_000;
const TOO_LONG: &str = "prompt is too long: 250000 tokens > 200000 maximum";

fn small() -> Setup {
    setup().models(json!({"models": [{"id": "anthropic/scripted", "contextTokens": CONTEXT_TOKENS}]}))
}

#[tokio::test]
async fn five_hundred_turns_fit_a_small_context_at_a_level_cost_and_old_ones_can_be_recalled() {
    let cluster = small().in_one_process().start().await;
    let site = cluster.site(&[("AGENTS.md", "Use tabs.")]).await;
    let [main] = site.titled_chats().await;
    for number in 0..500 {
        let (text, reply) = match number {
            7 => ("Our opening hours are Tuesday to Sunday.".to_owned(), "Noted, closed on Mondays.".to_owned()),
            _ => (format!("Change part {number} of the page."), "I changed that part of the page. ".repeat(20)),
        };
        let job = site.run_with(Script::of(Reply::say(reply)), json!({"text": text})).await;
        assert_eq!(job.status, JobStatus::Finished);
    }
    let (requests, summaries) = (cluster.model.requests(), cluster.model.side_requests());
    assert!(requests.iter().chain(&summaries).all(|request| request.bytes.len() / 4 < CONTEXT_TOKENS));
    let sent =
        |turns: std::ops::Range<usize>| requests[turns].iter().map(|request| request.bytes.len()).sum::<usize>() as f64;
    assert!(sent(400..500) / sent(100..200) < 1.1 && (10..50).contains(&summaries.len()), "{}", summaries.len());

    let messages = site.messages(&main).await;
    let is_marked = |message: &&plait_protocol::Message| json!(message.blocks).to_string().contains("compacted");
    assert!(messages.len() == 500 && messages.iter().filter(is_marked).count() >= 10);
    assert!(!cluster.model.last_request().body.to_string().contains("Mondays"));
    assert_holds(&cluster.model.last_request().body.to_string(), &["Use tabs.", "The site's files"]);
    site.run_with(Script::default(), json!({"text": "Put the opening hours on the page."})).await;
    let told = cluster.model.just_told();
    assert!(
        told.contains("Tuesday to Sunday") && told.contains("closed on Mondays") && !told.contains("I changed that"),
        "{told}"
    );
}

#[tokio::test]
async fn compacting_on_request_is_charged_and_leaves_the_transcript_whole() {
    let cluster = setup().charging(1.0).start().await;
    let team = cluster.team("pro", 10.0).await;
    let site = team.site().await;
    let [main] = site.titled_chats().await;
    assert_eq!(site.no("compact_chat", json!({})).await, "chat_empty");
    let first = site.run(Script::writing("a", "").then(Reply::say("The long version."))).await;
    cluster.model.answer_next_side_request(Reply::say("The short version."));
    let compacted = site.until_ended("compact_chat", json!({})).await;
    assert_eq!(
        (each(&json!(site.blocks(&compacted).await), "type"), team.balance().await),
        (json!(["tokens", "marker"]), 7.0)
    );
    assert_holds(
        &cluster.model.side_requests()[0].body.to_string(),
        &["[call] write_file", "[agent] The long version."],
    );

    let last = site.run(Script::default()).await;
    let sent = || cluster.model.last_request().body["messages"].to_string();
    assert!(
        sent().contains("The short version.") && !sent().contains("[agent]") && !sent().contains("write_file"),
        "{}",
        sent()
    );
    assert_eq!(site.messages(&main).await.len(), 3);

    // A fork has the history that its message had.
    for (job, has_summary) in [(first, false), (last, true)] {
        let fork = site.ok("fork_chat", json!({"jobId": job.job_id, "title": "Fork"})).await;
        site.run_with(Script::default(), fork).await;
        assert_eq!((sent().contains("The short version."), sent().contains("write_file")), (has_summary, !has_summary));
    }
}

#[tokio::test]
async fn a_long_turn_is_summed_up_on_the_way_and_keeps_its_message() {
    let cluster = small().start().await;
    let big = "some words on a line\n".repeat(400);
    let site = cluster.site(&[("big.txt", &big)]).await;
    site.titled_chats::<1>().await;
    // After the summary the script starts again, and its first response is then the last.
    let read = Reply::default().call("read_file", json!({"path": "big.txt"}));
    let script =
        (0..20).fold(Script::of(read.clone()).on_retry(Reply::say("Done.")), |script, _| script.then(read.clone()));
    cluster.model.answer_next_side_request(Reply::say("I read it a few times."));
    assert_eq!(site.run_with(script, json!({"text": "Study it."})).await.status, JobStatus::Finished);
    assert_holds(&cluster.model.just_told(), &["I read it a few times.", "big.txt", "Study it."]);
    assert!(cluster.model.requests().iter().all(|request| request.bytes.len() / 4 < CONTEXT_TOKENS));
}

#[tokio::test]
async fn an_overflow_that_the_provider_finds_is_mended_by_a_summary() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.titled_chats::<1>().await;
    site.run(Script::default()).await;
    cluster.model.answer_next_side_request(Reply::error(400, TOO_LONG));
    let job = site.run(Script::of(Reply::error(400, TOO_LONG)).on_retry(Reply::say("It fits."))).await;
    assert_eq!((job.status, cluster.model.side_requests().len()), (JobStatus::Finished, 2));
}

#[tokio::test]
async fn a_model_that_always_overflows_ends_the_turn_and_says_why() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.titled_chats::<1>().await;
    let job = site.run(Script::of(look()).then(Reply::error(400, TOO_LONG))).await;
    assert_holds(&job.error.unwrap(), &["too long for the model's context", "250000 tokens"]);
    assert_eq!((cluster.model.requests().len(), cluster.model.side_requests().len()), (6, 2));
    assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
}

#[tokio::test]
async fn a_message_that_fills_the_context_is_not_summed_up_at_every_step() {
    let cluster = small().start().await;
    let site = cluster.site(&[]).await;
    site.titled_chats::<1>().await;
    let job = site.run_with(Script::of(look()).then(look()).then(look()), json!({"text": "긴 글 ".repeat(6000)})).await;
    let asked = (cluster.model.requests().len(), cluster.model.side_requests().len());
    assert_eq!((job.status, asked), (JobStatus::Finished, (4, 0)));
}

#[tokio::test]
async fn a_plan_outlasts_a_summary_whole_and_can_still_be_approved() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.titled_chats::<1>().await;
    let plan: String = (1..=40).map(|number| format!("{number}. Build part {number} of the page.\n")).collect();
    let asked = site.run(Script::calling("ask", json!({"kind": "plan", "prompt": plan}))).await;
    assert_eq!(site.until_ended("compact_chat", json!({})).await.status, JobStatus::Finished);
    site.until_ended("answer_question", json!({"jobId": asked.job_id, "answer": {"approved": true}})).await;
    assert_holds(&cluster.model.requests()[1].body.to_string(), &["these notes replace", "40. Build part 40"]);
}

#[tokio::test]
async fn compacting_leaves_unmerged_changes_as_they_are() {
    let cluster = setup().start().await;
    let (site, gate) = (cluster.site(&[("page", "base\n")]).await, Gate::default());
    let stopped = site.send(&ChatKey::main(), Script::writing("page", "chat\n").then(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    site.write("page", "site\n").await;
    site.stop(&stopped).await;
    let state = async || {
        (site.ok("diff_chat", json!({})).await, site.ok("list_chats", json!({})).await["chats"][0]["unmerged"].take())
    };
    let before = state().await;
    assert_eq!(before.1["conflicts"][0]["path"], "page");
    assert_eq!(outcome(&site.until_ended("compact_chat", json!({})).await), (JobStatus::Finished, MergeState::Nothing));
    assert_eq!((state().await, site.read("page").await.unwrap()), (before, "site\n".to_owned()));
}
