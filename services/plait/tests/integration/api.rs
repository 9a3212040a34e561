//! Tokens, tenancy and bad input.

use plait_client::Client;
use plait_domain::Scope;
use plait_protocol::accounts::{CreateToken, CreateWorkspace};

use crate::prelude::*;

/// The status, code and detail of a refusal.
async fn refused(request: reqwest::RequestBuilder) -> (u16, String, String) {
    let response = request.send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let (status, problem) = (response.status().as_u16(), response.json::<Value>().await.unwrap());
    (status, problem["code"].as_str().unwrap().to_owned(), problem["detail"].as_str().unwrap().to_owned())
}

async fn openapi(cluster: &Cluster) -> Value {
    http().get(format!("{}/api/v1/openapi.json", cluster.url)).send().await.unwrap().json().await.unwrap()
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
async fn every_route_needs_a_token_with_its_scope_and_hides_other_workspaces() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("a", "")]).await;
    let job = site.run(Script::default()).await;
    let home = cluster.sql.query_one("SELECT id FROM workspaces", &[]).await.unwrap().get(0);
    let elsewhere = cluster.client.call(CreateWorkspace { name: "Other".to_owned() }).await.unwrap().workspace_id;
    let token = async |workspace, scopes: &[Scope]| {
        let input = CreateToken { name: "t".to_owned(), workspace_id: Some(workspace), scopes: Some(scopes.to_vec()) };
        cluster.client.call(input).await.unwrap().token
    };
    let stranger = token(elsewhere, &Scope::ALL).await;
    let samples = json!({
        "siteId": site.id, "workspaceId": home, "jobId": job.job_id, "chatId": "main", "toChatId": "main",
        "name": "x", "title": "x", "text": "x", "path": "a", "content": "x",
        "versionId": "0".repeat(40),
    });

    let document = openapi(&cluster).await;
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() >= 24);
    for (path, methods) in paths {
        let (method, route) = methods.as_object().unwrap().iter().next().unwrap();
        let fields = &route["requestBody"]["content"]["application/json"]["schema"]["properties"];
        let mut body = samples.as_object().unwrap().clone();
        body.retain(|name, _| fields.get(name).is_some());
        let url =
            format!("{}{}?name=x&workspaceId={home}", cluster.url, path.replace("{siteId}", &site.id.to_string()));
        let request = || http().request(method.to_uppercase().parse().unwrap(), &url).json(&body);

        assert_eq!(refused(request()).await.1, "unauthorized", "{path}");
        assert_eq!(refused(request().bearer_auth("plait_wrong")).await.1, "unauthorized", "{path}");
        let needed: Scope = serde_json::from_value(route["security"][0]["token"][0].clone()).unwrap();
        let others: Vec<_> = Scope::ALL.into_iter().filter(|scope| *scope != needed).collect();
        assert_eq!(refused(request().bearer_auth(token(home, &others).await)).await.1, "forbidden", "{path}");
        let hidden = if path.ends_with("create_workspace") { "forbidden" } else { "not_found" };
        assert_eq!(refused(request().bearer_auth(&stranger)).await.1, hidden, "{path}");
    }

    // A stranger's own site does not lend them another's job.
    let stranger = Client::new(&cluster.url, &stranger).unwrap();
    let site_id =
        stranger.call(CreateSite { name: "x".to_owned(), workspace_id: None, files: None }).await.unwrap().site_id;
    assert_eq!(
        refusal(stranger.call(GetJob { site_id, job_id: job.job_id, chat_id: None, wait_seconds: None }).await),
        "not_found"
    );
    assert_eq!(refusal(stranger.call(CancelJob { site_id, job_id: job.job_id, chat_id: None }).await), "not_found");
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
