//! The choice of model, falling back to another, and a workspace's own key.

use crate::prelude::*;

fn catalogue() -> Setup {
    let price = json!({"input": 0, "cacheRead": 0, "cacheWrite": 0, "output": 100_000});
    let models = json!([
        {"id": "openai/spare", "label": "Spare", "baseUrl": "SCRIPTED_URL/v1", "price": price, "options": {"seed": 7}},
        {"id": "anthropic/scripted", "label": "Usual", "keyVariable": "ANTHROPIC_API_KEY", "fallback": "openai/spare"},
        {"id": "anthropic/chatty", "label": "Chatty", "callsTools": false},
    ]);
    let keys =
        setup().setting("ANTHROPIC_API_KEY", "the-operators-key").setting("OPENAI_API_KEY", "not-for-that-address");
    keys.models(json!({"models": models}))
}

fn asked(cluster: &Cluster) -> Vec<String> {
    cluster.model.requests().iter().map(|request| request.body["model"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn each_chat_has_its_model_and_pays_its_price() {
    let cluster = catalogue().start().await;
    let team = cluster.team("pro", 10.0).await;
    let site = team.site().await;
    assert_eq!(each(&team.ok("list_models", json!({})).await["models"], "label"), json!(["Usual", "Spare", "Chatty"]));
    site.run(Script::of(look().thinking("Hm."))).await;
    assert_eq!(site.no("set_chat_model", json!({"model": "openai/other"})).await, "not_found");
    site.ok("set_chat_model", json!({"model": "openai/spare"})).await;
    let job = site.run(Script::default()).await;

    let request = cluster.model.last_request();
    assert_eq!((request.protocol, &request.body["seed"], request.key), (Protocol::OpenAi, &json!(7), None));
    assert_eq!(
        (f64::from(job.usage.credits), &json!(site.blocks(&job).await)[1]["model"]),
        (1.0, &json!("openai/spare"))
    );
    site.ok("set_chat_model", json!({"model": "anthropic/chatty"})).await;
    assert_holds(
        &site.ask("send_message", json!({"text": "x"})).await.unwrap_err().to_string(),
        &["Chatty cannot call tools"],
    );
    assert_eq!(site.chat(&job.chat_id).await.refusals["send_message"].code, "model_unfit");

    site.ok("set_chat_model", json!({"model": null})).await;
    let unlisted = site.run(Script::of(Reply::error(400, "this model does not support tools"))).await;
    assert_holds(&unlisted.error.unwrap(), &["This model cannot call tools"]);
}

#[tokio::test]
async fn an_outage_or_a_rate_limit_hands_the_turn_to_the_next_model_but_a_bad_request_does_not() {
    for status in [529, 429] {
        let cluster = catalogue().start().await;
        let site = cluster.site(&[]).await;
        let down = Reply::error(status, "Not now");
        let job = site.run(Script::of(down.clone()).on_retry(down).on_retry(look())).await;
        assert_eq!(
            (job.status, asked(&cluster)),
            (JobStatus::Finished, ["scripted", "scripted", "spare", "spare"].map(str::to_owned).into())
        );
        assert_holds(&json!(site.blocks(&job).await).to_string(), &["Usual did not answer, so Spare took over."]);

        assert_eq!(site.run(Script::of(Reply::error(400, "No"))).await.status, JobStatus::Failed);
        assert_eq!(asked(&cluster)[4..], ["scripted"]);
    }
}

#[tokio::test]
async fn a_workspaces_own_key_is_stored_sealed_and_costs_no_credits() {
    const KEY: &str = "the-workspaces-own-1234";
    let mut cluster = catalogue().start().await;
    let (team, other) = (cluster.team("pro", 0.0).await, cluster.team("pro", 1.0).await);
    let site = team.site().await;
    assert_eq!(team.no("set_provider_key", json!({"provider": "openai", "key": KEY})).await, "not_found");
    assert_eq!(
        team.no("set_provider_key", json!({"provider": "anthropic", "key": "a key\nwith a line break"})).await,
        "invalid_input"
    );
    team.ok("set_provider_key", json!({"provider": "anthropic", "key": format!(" {KEY}\n")})).await;
    assert_eq!(
        team.ok("list_models", json!({})).await["providers"],
        json!([{"provider": "anthropic", "keyEnding": "1234"}])
    );
    let sql =
        "SELECT encode(sealed, 'escape') || (SELECT string_agg(detail::text, '') FROM audit_log) FROM provider_keys";
    assert!(!cluster.sql.query_one(sql, &[]).await.unwrap().get::<_, &str>(0).contains("workspaces-own"));

    let job = site.run(Script::of(look())).await;
    assert_eq!(
        (job.status, f64::from(job.usage.credits), cluster.model.last_request().key),
        (JobStatus::Finished, 0.0, Some(KEY.to_owned()))
    );
    // Its outage does not spend credits at another provider, and an echo of the key is not shown.
    let failed = site.run(Script::of(Reply::error(500, &format!("{KEY} is in trouble")))).await;
    assert!(failed.error.unwrap().contains("[key] is in trouble") && !asked(&cluster).contains(&"spare".to_owned()));
    other.site().await.run(Script::default()).await;
    assert_eq!(cluster.model.last_request().key.unwrap(), "the-operators-key");

    let workspace = team.id;
    cluster.workers = vec![cluster.serve("worker", &[("PLAIT_SECRET_KEY", &"another ".repeat(4))]).await];
    assert_holds(&site.run(Script::default()).await.error.unwrap(), &["can no longer be read"]);
    cluster
        .client
        .ok("set_provider_key", json!({"workspaceId": workspace, "provider": "anthropic", "key": null}))
        .await;
    assert_eq!(site.no("send_message", json!({"text": "x"})).await, "out_of_credits");
}

#[tokio::test]
async fn a_server_that_may_not_check_keys_takes_no_own_key() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 0.0).await;
    assert_eq!(
        team.no("set_provider_key", json!({"provider": "anthropic", "key": "any-text-at-all"})).await,
        "not_found"
    );
}

#[tokio::test]
async fn a_wrong_catalogue_stops_the_start_with_its_cause() {
    let cluster = setup().roles(&[]).start().await;
    let path = cluster.folder().join("wrong.json");
    for (models, cause) in [
        (json!([{"id": "gpt"}]), "gpt: a model should be anthropic/NAME or openai/NAME"),
        (json!([{"id": "anthropic/a", "fallback": "anthropic/b"}]), "the fallback of anthropic/a is not listed"),
        (json!([{"id": "anthropic/a", "context": 1}]), "unknown field `context`"),
        (json!([{"id": "openai/a"}]), "openai/a needs OPENAI_API_KEY"),
    ] {
        std::fs::write(&path, json!({"models": models}).to_string()).unwrap();
        let mut worker = cluster.command(&["serve", "worker"], &[("PLAIT_MODELS", path.to_str().unwrap())]);
        assert!(!worker.exit().await.success());
        assert_holds(&worker.output(), &[cause]);
    }
}
