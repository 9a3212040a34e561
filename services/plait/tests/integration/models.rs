//! Providers that fail, stall, or bend the protocol.

use plait_domain::Usage;

use crate::prelude::*;

/// A Chat Completions stream of these tool-call fragments, one to a chunk, with no usage.
fn fragments(fragments: &[Value], finish: &str) -> Reply {
    let chunk = |delta: Value, finish: Value| {
        format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
    };
    let chunks: String =
        fragments.iter().map(|fragment| chunk(json!({"tool_calls": [fragment]}), Value::Null)).collect();
    Reply::raw(format!(": a comment\n\n{chunks}{}", chunk(json!({}), json!(finish))))
}

fn priced(usage: Usage) -> Usage {
    Usage { credits: plait_domain::Price::DEFAULT.of(&usage), ..usage }
}

#[tokio::test]
async fn each_call_from_a_compatible_server_runs_exactly_once() {
    let cluster = setup().speaking(Protocol::OpenAi).start().await;
    let [a, b] = ["a", "b"].map(|word| json!({"command": format!("echo {word} >> log")}).to_string());
    let call = |index: Value, id: Value, name: Value, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let (none, bash) = (|| Value::Null, || json!("bash"));
    let habits = [
        ("no id", vec![call(json!(0), none(), bash(), &a), call(json!(1), none(), bash(), &b)]),
        ("no index", vec![call(none(), json!("x"), bash(), &a), call(none(), json!("y"), bash(), &b)]),
        (
            "neither",
            vec![
                call(none(), none(), bash(), &a[..5]),
                call(none(), none(), none(), &a[5..]),
                call(none(), none(), bash(), &b),
            ],
        ),
        (
            "one index",
            vec![
                call(json!(0), json!("x"), bash(), &a),
                call(json!(0), json!("y"), bash(), ""),
                call(json!(0), none(), none(), &b),
            ],
        ),
        ("one index, no id", vec![call(json!(0), json!(""), bash(), &a), call(json!(0), json!(""), bash(), &b)]),
        ("one id", vec![call(json!(0), json!("x"), bash(), &a), call(json!(1), json!("x"), bash(), &b)]),
        (
            "repeated names",
            vec![
                call(json!(0), json!("x"), bash(), &a[..5]),
                call(json!(0), json!("x"), bash(), &a[5..]),
                call(json!(1), json!("y"), bash(), &b),
            ],
        ),
        (
            "interleaved",
            vec![
                call(json!(0), json!("x"), bash(), &a[..5]),
                call(json!(1), json!("y"), bash(), &b),
                call(json!(0), none(), none(), &a[5..]),
            ],
        ),
    ];
    for (habit, calls) in habits {
        let site = cluster.site(&[]).await;
        let job = site.run(Script::of(fragments(&calls, "stop"))).await;
        assert_eq!((job.status, &*site.read("log").await.unwrap()), (JobStatus::Finished, "a\nb\n"), "{habit}");
        assert!(job.usage.estimated && job.usage.input_tokens > 500, "{habit}");
    }
}

#[tokio::test]
async fn empty_arguments_are_an_empty_object_and_unknown_fields_go_back() {
    let cluster = setup().speaking(Protocol::OpenAi).start().await;
    let site = cluster.site(&[("a", "")]).await;
    let extra = json!({"google": {"thought_signature": "opaque"}});
    site.run(Script::of(fragments(&[json!({"function": {"name": "list_files"}, "extra_content": extra})], "stop")))
        .await;
    let request = cluster.model.last_request();
    assert_eq!(request.last_results(), ["a"]);
    assert_eq!(request.body["messages"][2]["tool_calls"][0]["extra_content"], extra);
}

#[tokio::test]
async fn cut_off_and_malformed_calls_never_run_and_the_model_is_told() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        let cut = (Reply::default().call("write_file", json!({"path": "whole", "content": ""})))
            .call("write_file", json!(r#"{"path": "cut", "content": "half"#));
        let malformed =
            Reply::default().call("no such.tool", json!({})).call("bash", json!("[1]")).call("bash", json!("ls"));
        let script = Script::of(cut.out_of_room()).then(malformed).then(Reply::say("And so").out_of_room());
        let job = site.run(script).await;

        assert_eq!(job.status, JobStatus::Finished, "{job:?}");
        let outputs = site.outputs(&job).await;
        for (output, cause) in
            outputs[1..].iter().zip(["length limit", "no tool of that name", "Invalid arg", "Invalid arg"])
        {
            assert!(output.contains(cause), "{outputs:?}");
        }
        assert!(
            matches!(cluster.model.last_request().entries.last(), Some(Entry::User(text)) if text.contains("Go on"))
        );
        site.expect("whole", "");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn a_stream_that_stalls_or_breaks_off_is_retried_and_charged_once() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).setting("PLAIT_MODEL_STALL_SECONDS", "1").start().await;
        let site = cluster.site(&[]).await;
        let error_inside =
            "data: {\"type\": \"error\", \"error\": {\"type\": \"overloaded_error\", \"message\": \"Busy\"}}\n\n";
        let script = Script::of(Reply::say("One chunk").held_by(&Gate::default()))
            .on_retry(Reply::raw("data: {\"type\": \"ping\"}\n\n"))
            .on_retry(Reply::raw(error_inside))
            .on_retry(Reply::error(529, "Overloaded"))
            .on_retry(Reply::say("At last."));
        let job = site.run(script).await;

        let usage = priced(Usage { input_tokens: 100, cache_read_tokens: 900, output_tokens: 10, ..Usage::default() });
        let model = format!("{protocol:?}/scripted").to_lowercase();
        assert_eq!(
            site.blocks(&job).await,
            [Block::Text { text: "At last.".to_owned() }, Block::Tokens { model, usage }]
        );
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn a_providers_failure_ends_the_turn_with_its_cause_and_its_edits_merged() {
    let key = "sk-a-key-that-must-stay-private";
    let cluster = setup().setting("ANTHROPIC_API_KEY", key).start().await;
    for (status, attempts) in [(401, 1), (500, 5)] {
        let site = cluster.site(&[]).await;
        let before = cluster.model.requests().len();
        let job =
            site.run(Script::writing("a", "kept").then(Reply::error(status, &format!("No \0luck with {key}")))).await;

        assert_eq!(outcome(&job), (JobStatus::Failed, MergeState::Merged));
        assert!(job.error.as_ref().unwrap().ends_with(&format!("{status} No \u{fffd}luck with [key]")), "{job:?}");
        assert_eq!(cluster.model.requests().len() - before, 1 + attempts);
        assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
        site.expect("a", "kept");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn text_and_arguments_survive_being_cut_at_every_byte() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        let text = "한국어 👩‍👩‍👧 \0 끝";
        let reply = Reply::say(text).thinking(text).call("write_file", json!({"path": "글🙂.txt", "content": text}));
        let job = site.run(Script::of(reply.in_pieces(1))).await;

        // Finishing also shows that the thinking went back with its signature.
        assert_eq!(job.status, JobStatus::Finished, "{job:?}");
        assert_eq!(
            site.blocks(&job).await[..2],
            [Block::Thinking { text: text.to_owned() }, Block::Text { text: text.to_owned() }]
        );
        site.expect("글🙂.txt", text);
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn each_request_extends_the_last_and_marks_its_end_for_the_cache() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    for _ in 0..2 {
        site.ended(&site.send_logging(&ChatKey::main(), &open_gate()).await).await;
    }
    let requests = cluster.model.requests();
    for pair in requests.windows(2) {
        let [before, after] = [&pair[0].body, &pair[1].body];
        assert_eq!((&before["tools"], &before["system"]), (&after["tools"], &after["system"]));
        assert!(pair[1].entries.starts_with(&pair[0].entries));
        for body in [before, after] {
            let end_of_before = &body["messages"][before["messages"].as_array().unwrap().len() - 1]["content"];
            assert_eq!(end_of_before.as_array().unwrap().last().unwrap()["cache_control"]["type"], "ephemeral");
        }
    }
    assert_eq!(requests.len(), 6);
}

#[tokio::test]
async fn streams_recorded_from_a_real_model_play_a_whole_turn() {
    for (protocol, call, text, input_tokens, cache_read_tokens) in [
        (
            Protocol::OpenAi,
            include_str!("recorded/openai-call.sse"),
            include_str!("recorded/openai-text.sse"),
            1839,
            1851,
        ),
        (
            Protocol::Anthropic,
            include_str!("recorded/anthropic-call.sse"),
            include_str!("recorded/anthropic-text.sse"),
            54,
            3634,
        ),
    ] {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        let job = site.run(Script::of(Reply::raw(call).in_pieces(7)).then(Reply::raw(text))).await;

        assert_eq!(job.usage, priced(Usage { input_tokens, cache_read_tokens, output_tokens: 59, ..Usage::default() }));
        let said = Block::Text { text: "<tool_response>\nWrote hello.txt\n</tool_response>".to_owned() };
        assert!(site.blocks(&job).await.contains(&said));
        site.expect("hello.txt", "Hello, world");
        site.audit(&cluster).await;
    }
}
