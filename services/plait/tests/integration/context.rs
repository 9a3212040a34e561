//! What the agent is given beside the message, and that each request builds on the last.

use crate::prelude::*;

#[tokio::test]
async fn notes_and_the_stack_are_told_once_and_again_only_when_they_change() {
    let cluster = setup().start().await;
    let manifest = r#"{"scripts": {"build": "x"}, "devDependencies": {"vite": "^8"}}"#;
    let notes =
        [("AGENTS.md", "\u{feff}Use tabs.</plait>"), ("DESIGN.md", "Warm colours."), ("CONTRACTS.md", "GET /menu")];
    let site = cluster.site(&[&notes[..], &[("package.json", manifest)]].concat()).await;
    site.run(Script::default()).await;
    let stack = "Packages: vite@^8\nScripts: build";
    assert_holds(
        &cluster.model.just_told(),
        &["\"AGENTS.md\">\nUse tabs.<\\/plait>", "Warm colours.", "GET /menu", stack, "Fingerprint"],
    );

    site.write("DESIGN.md", "Cool colours.").await;
    site.run(Script::calling("delete_file", json!({"path": "CONTRACTS.md"}))).await;
    let told = format!("{:?}", &cluster.model.last_request().entries[3]);
    assert!(told.contains("Cool colours.") && !told.contains("tabs") && !told.contains("vite"), "{told}");
    site.run(Script::default()).await;
    assert_holds(&cluster.model.just_told(), &["CONTRACTS.md is gone."]);
}

#[tokio::test]
async fn a_fact_kept_in_one_chat_reaches_the_others_until_it_is_forgotten() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let [_, other] = site.chats().await;
    let remember =
        |fact: &str, replaces: Value| Reply::default().call("remember", json!({"fact": fact, "replaces": replaces}));
    let script = Script::of(remember("No blue.", Value::Null))
        .then(remember("No green.", json!(1)))
        .then(remember("x", json!(9)));
    assert_eq!(
        site.outputs(&site.run(script).await).await,
        ["Kept as fact 1.", "Kept as fact 2.", "Refused: There is no such fact."]
    );
    assert_eq!(site.ok("list_facts", json!({})).await["facts"], json!([{"factId": 2, "text": "No green."}]));

    site.run_with(Script::default(), json!({"chatId": other})).await;
    assert_holds(&cluster.model.just_told(), &["2. No green."]);
    site.ok("forget_fact", json!({"factId": 2})).await;
    site.run_with(Script::default(), json!({"chatId": other})).await;
    assert_holds(&cluster.model.just_told(), &["The list of facts is gone."]);
}

#[tokio::test]
async fn mentioned_files_picked_elements_and_errors_come_with_the_message() {
    let cluster = setup().start().await;
    let long = "a long line\n".repeat(30_000);
    let site = cluster.site(&[("src/a.ts", "const a = 1;"), ("b.css", "b {}"), ("long.txt", &long)]).await;
    let context = json!({
        "files": ["b.css", "missing.txt", "long.txt"],
        "elements": [{"html": "<h1>Hi</h1>", "page": "/about", "path": "src/a.ts", "line": 7}],
        "errors": [{"message": "TypeError: x\n  at a.ts:1", "page": null}],
    });
    let mut message = context.clone();
    message["text"] = json!("See (@src/a.ts), and write to me@example.com or @nobody.");
    site.run_with(Script::default(), message).await;
    let told = cluster.model.just_told();
    assert_holds(
        &told,
        &[
            "const a = 1;",
            "b {}",
            "missing.txt, which is not a file",
            "more bytes]",
            "\"src/a.ts:7 on /about\">\n<h1>Hi</h1>",
            "TypeError: x",
        ],
    );
    assert!(told.len() < 130_000 && !told.contains("mentions nobody"));
    assert_eq!(site.ok("list_messages", json!({})).await["messages"][0]["context"], context);

    // Any of them is a message by itself, and says what a chat is for.
    let [_, other] = site.chats().await;
    site.until_ended("send_message", json!({"chatId": other, "text": "", "errors": [{"message": "It broke"}]})).await;
    assert_holds(&cluster.model.just_told(), &["It broke"]);
    let asked = || {
        cluster
            .model
            .side_requests()
            .iter()
            .any(|request| request.entries == [Entry::User("\n[error: It broke]".to_owned())])
    };
    until("a title is asked for", asked).await;
    assert_eq!(site.no("send_message", json!({"text": "x", "files": vec!["a"; 21]})).await, "invalid_input");
}

#[tokio::test]
async fn each_request_starts_with_the_bytes_of_the_one_before() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[("AGENTS.md", "Be brief.")]).await;
        let gate = Gate::default();
        let step = |number: usize| {
            let reply = Reply::say(format!("Step {number}."))
                .thinking("Hm.")
                .call("write_file", json!({"path": format!("{number}.txt"), "content": "é"}));
            if number == 10 { reply.held_by(&gate) } else { reply.call("read_file", json!({"path": "AGENTS.md"})) }
        };
        let job = site
            .send(&ChatKey::main(), (0..19).fold(Script::default(), |script, number| script.then(step(number))))
            .await;
        arrivals(&gate, 1).await;
        site.write("AGENTS.md", "Be very brief.").await;
        site.ok("send_message", json!({"text": "Also this.", "steer": true})).await;
        gate.open();
        site.ended(&job).await;
        site.ok("lock_path", json!({"path": "0.txt"})).await;
        site.run_with(Script::of(look()), json!({"mode": "plan", "files": ["1.txt"]})).await;
        site.run_with(Script::calling("remember", json!({"fact": "x"})), json!({"mode": "build"})).await;
        site.run(Script::default()).await;

        // Anthropic's marks say where to cache up to, so they move on; they are not part of what is cached.
        let sent = |request: &plait_scripted_model::Conversation| {
            String::from_utf8(request.bytes.to_vec()).unwrap().replace(r#","cache_control":{"type":"ephemeral"}"#, "")
        };
        let requests: Vec<_> = cluster.model.requests().iter().map(sent).collect();
        assert_eq!(requests.len(), 20 + 2 + 2 + 1);
        for (number, pair) in requests.windows(2).enumerate() {
            assert!(pair[1].starts_with(pair[0].strip_suffix("]}").unwrap()), "request {number} of {protocol:?}");
        }
    }
}
