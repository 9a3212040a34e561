//! Tokens, tenancy and bad input.

use plait_client::Client;
use plait_domain::Scope;

use crate::prelude::*;

/// The status, code and detail of a refusal.
async fn refused(request: reqwest::RequestBuilder) -> (u16, String, String) {
    let response = request.send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let (status, problem) = (response.status().as_u16(), response.json::<Value>().await.unwrap());
    (status, problem["code"].as_str().unwrap().to_owned(), problem["detail"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause_and_changes_nothing() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("src/a", "a")]).await;
    let on_site = |fields: Value| {
        let mut body = json!({"siteId": site.id});
        body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        body.to_string()
    };
    let write = |path: &str| on_site(json!({"path": path, "content": ""}));
    let unknown = plait_domain::SiteId::generate();
    for (operation, body, status, cause) in [
        ("list_files", "{\"siteId\":".to_owned(), 400, "EOF"),
        ("list_files", "{} x".to_owned(), 400, "siteId"),
        ("list_files", format!("[\"{}\"]", site.id), 400, "JSON object"),
        ("list_files", "{\"siteId\": 7}".to_owned(), 400, "siteId: invalid type"),
        ("list_files", json!({"siteId": "nonsense"}).to_string(), 404, "no such site"),
        ("list_files", json!({"siteId": unknown}).to_string(), 404, "no such site"),
        ("list_everything", String::new(), 404, "no such operation"),
        ("get_job", on_site(json!({"jobId": unknown})), 404, "no such job"),
        ("get_job", on_site(json!({"jobId": unknown, "waitSeconds": 61})), 400, "waitSeconds"),
        ("cancel_job", on_site(json!({"jobId": "\0"})), 404, "no such job"),
        ("read_file", on_site(json!({"path": "src"})), 404, "no such file"),
        ("read_file", on_site(json!({"path": "src/a/b"})), 404, "no such file"),
        ("write_file", write("../outside"), 400, "leaves the site"),
        ("write_file", write("/etc/passwd"), 400, "absolute"),
        ("write_file", write("a/.Git/config"), 400, "names .git"),
        ("write_file", write("src"), 400, "both a file and a folder"),
        ("write_file", write("src/a/b"), 400, "both a file and a folder"),
        ("create_site", json!({"name": "x", "files": {".git/HEAD": ""}}).to_string(), 400, "names .git"),
        (
            "create_site",
            json!({"name": "x", "files": {"a": "", "a/b": ""}}).to_string(),
            400,
            "both a file and a folder",
        ),
        ("create_site", json!({"name": " "}).to_string(), 400, "`name` is empty"),
        ("create_site", json!({"name": "x", "workspaceId": unknown}).to_string(), 404, "no such workspace"),
        ("send_message", on_site(json!({"text": "x", "chat": "chat-2"})), 400, "unknown field `chat`"),
        ("send_message", on_site(json!({"text": "x", "chatId": "\0"})), 404, "no such chat"),
        ("send_message", on_site(json!({"text": "a\0b"})), 400, "NUL"),
        ("send_message", on_site(json!({"text": "x".repeat(100_001)})), 400, "longer than 100000"),
        ("send_message", on_site(json!({"text": "x".repeat(20 << 20)})), 413, "over the limit of 2 MB"),
        ("save_draft", on_site(json!({"text": "x".repeat(150_001)})), 400, "longer than 150000"),
        ("send_message", on_site(json!({"text": "x", "afterJobId": unknown})), 404, "no such job"),
        ("set_spending_cap", on_site(json!({})), 400, "missing field `credits`"),
        ("set_spending_cap", on_site(json!({"credits": -1})), 400, "negative"),
        ("set_spending_cap", on_site(json!({"credits": 1e30})), 400, "cannot be over"),
        ("create_workspace", json!({"name": "x", "plan": "gold\0"}).to_string(), 400, "enterprise, free, pro, starter"),
        ("create_workspace", json!({"name": "x", "ownerEmail": "nobody"}).to_string(), 400, "name@example.com"),
        ("create_invitation", json!({"role": "owner", "siteId": site.id}).to_string(), 400, "A role on one site"),
        ("grant_credits", json!({"workspaceId": unknown, "credits": 1}).to_string(), 404, "no such workspace"),
        ("grant_credits", json!({"workspaceId": unknown, "credits": 0}).to_string(), 400, "at least"),
        ("get_usage", json!({"from": "2020-01-01", "to": "2026-01-01"}).to_string(), 400, "366 days"),
        ("get_usage", json!({"to": "+200000-01-01"}).to_string(), 400, "366 days"),
        ("list_ledger", json!({"before": "1"}).to_string(), 404, "no such entry"),
        ("sign_in", json!({"email": "a@b", "password": "x".repeat(70_000)}).to_string(), 413, "limit of 64 KB"),
        ("rename_chat", on_site(json!({"title": "한".repeat(81)})), 400, "longer than 80"),
    ] {
        let request = http().post(format!("{}/api/v1/{operation}", cluster.url)).bearer_auth(&cluster.token).body(body);
        let (actual, _, detail) = refused(request).await;
        assert!(actual == status && detail.contains(cause), "{operation}: {actual} {detail}");
    }
    assert_eq!(refused(http().get(format!("{}/api/v1/list_files", cluster.url))).await.0, 405);
    assert_eq!(refusal(cluster.client.import("x", b"not an archive".to_vec()).await), "invalid_input");
    assert_eq!(cluster.client.call(ListSites { workspace_id: None }).await.unwrap().sites.len(), 1);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_new_token_cannot_delete_by_default_or_grant_itself_more() {
    let cluster = setup().roles(&[]).start().await;
    let site_id = cluster.site(&[]).await.id;
    let request = |scopes| CreateToken { name: "t".to_owned(), workspace_id: None, scopes };
    let client = Client::new(&cluster.url, &cluster.client.call(request(None)).await.unwrap().token).unwrap();
    client.call(CreateChat { site_id, title: None }).await.unwrap();
    assert_eq!(refusal(client.call(ArchiveChat { site_id, chat_id: ChatKey::main() }).await), "forbidden");
    assert_eq!(refusal(client.call(request(Some(vec![Scope::SitesDelete]))).await), "forbidden");
}

#[tokio::test]
async fn the_openapi_document_describes_each_operation_and_has_no_broken_reference() {
    let document = openapi(&setup().roles(&[]).start().await).await;
    for (path, methods) in document["paths"].as_object().unwrap() {
        assert!(methods.as_object().unwrap().values().all(|route| route["description"].is_string()), "{path}");
    }
    let text = document.to_string();
    let references: Vec<_> = text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(references.len() > 50);
    for reference in references {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn text_comes_back_byte_for_byte_and_a_duplicate_is_its_own_site() {
    let cluster = setup().start().await;
    let files = [("bom", "\u{feff}a\r\n"), ("empty", ""), ("nul", "a\0b"), ("한/🙂 x.txt", "no newline")];
    let site = cluster.site(&files).await;
    let copy = site.client.call(DuplicateSite { site_id: site.id, name: "Copy".to_owned() }).await.unwrap();
    let copy = cluster.drive(copy.site_id);
    copy.write("only here", "").await;
    for (path, content) in files {
        assert_eq!(site.read(path).await.unwrap(), content);
        copy.expect(path, content);
    }
    site.audit(&cluster).await;
    copy.audit(&cluster).await;
}

#[tokio::test]
async fn a_token_past_its_rate_is_told_when_to_return_and_others_are_not_held_up() {
    let cluster = setup().roles(&[]).setting("PLAIT_RATE_LIMIT", "1").start().await;
    let other = cluster.client.ok("create_token", json!({"name": "Other"})).await["token"].take();
    let call = async |token: &str| {
        http().post(format!("{}/api/v1/list_sites", cluster.url)).bearer_auth(token).send().await.unwrap()
    };
    let limited =
        eventually("the limit", async || Some(call(&cluster.token).await).filter(|answer| answer.status() == 429))
            .await;
    assert_eq!(limited.headers()["retry-after"], "1");
    assert_eq!(limited.json::<Value>().await.unwrap()["code"], "rate_limited");
    assert_eq!(call(other.as_str().unwrap()).await.status(), 200);
    eventually("the limit passes", async || (call(&cluster.token).await.status() == 200).then_some(())).await;
}

/// The editor's types are generated from that file.
#[tokio::test]
async fn the_editors_copy_of_the_openapi_document_is_current() {
    let (document, path) = (
        openapi(&setup().roles(&[]).start().await).await,
        concat!(env!("CARGO_MANIFEST_DIR"), "/../editor/web/openapi.json"),
    );
    let stored: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    if stored != document {
        std::fs::write(path, format!("{document:#}\n")).unwrap();
        panic!("the API has changed, so {path} has been rewritten; commit it");
    }
}

#[tokio::test]
async fn the_editor_is_served_at_every_page_under_a_strict_policy_and_never_in_place_of_the_api() {
    let cluster = setup().roles(&[]).start().await;
    let get = async |path: &str| http().get(format!("{}{path}", cluster.url)).send().await.unwrap();
    let page = get("/link").await;
    assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("script-src 'self';"));
    let page = page.text().await.unwrap();
    let script =
        get(page.split("src=\"").find(|rest| rest.starts_with("/assets/")).unwrap().split('"').next().unwrap()).await;
    assert!(script.status() == 200 && script.headers()["content-type"] == "text/javascript");
    assert_eq!(get("/assets/gone.js").await.status(), 404);
    assert_eq!(refused(http().get(format!("{}/api/v2/anything", cluster.url))).await.1, "not_found");
}
