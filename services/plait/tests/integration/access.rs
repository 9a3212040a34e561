//! Who may call what. Every route of the API is tried with every kind of caller.

use std::collections::BTreeMap;

use plait_domain::{Scope, SiteId};
use reqwest::RequestBuilder;

use crate::prelude::*;

/// The callers, as the table names them: the five roles of the workspace, a guest who views the site, a guest who
/// edits it, a guest of another site, and the owner of another workspace.
const CALLERS: &str = "VCEAOvexS";

/// Who gets in, and the scope that their token needs. The operator passes every rule but `session`.
const RULES: &[(&str, &str, &str)] = &[
    ("anyone", "", "get_sign_in_options sign_in sign_up sign_out read_link use_link begin_single_sign_on"),
    ("anyone", "", "call_deploy_hook"),
    ("session", "", "update_account change_password list_account_log disconnect_single_sign_on"),
    (CALLERS, "", "get_account list_plans list_templates"),
    ("", "workspace:manage", "create_workspace reset_password define_plan set_plan grant_credits charge_credits"),
    ("VCEAOvex", "sites:read", "get_workspace list_sites list_models"),
    ("VCEAOvex", "workspace:manage", "create_token list_tokens revoke_token leave_workspace"),
    ("VCEAO", "workspace:manage", "list_members"),
    ("EAO", "sites:read", "get_credits"),
    ("EAO", "sites:write", "create_site import_site duplicate_site"),
    (
        "AO",
        "workspace:manage",
        "rename_workspace set_member_role remove_member list_audit_log update_site set_site_role",
    ),
    ("AO", "workspace:manage", "create_invitation list_invitations revoke_invitation"),
    ("AO", "workspace:manage", "list_ledger get_usage download_usage set_provider_key"),
    ("VCEAOve", "sites:read", "get_site list_files read_file list_backups export_site follow_events"),
    ("VCEAOve", "sites:read", "list_locks diff_backup"),
    ("CEAOe", "sites:write", "write_file upload_file"),
    ("EAOe", "sites:read", "list_facts list_tasks diff_chat export_chat download_attachment"),
    ("EAOe", "sites:write", "answer_question approve_plan retry_job continue_job get_unstuck compact_chat"),
    ("EAOe", "sites:write", "upload_attachment forget_fact lock_path unlock_path set_chat_model steer_queued_message"),
    ("EAOe", "sites:write", "start_task confirm_task apply_task"),
    ("EAOe", "sites:read", "list_chats list_messages list_queue list_changes list_presence get_job mark_chat_read"),
    ("EAOe", "sites:read", "list_lost_versions read_lost_version get_draft"),
    ("EAOe", "sites:write", "create_chat fork_chat rename_chat set_spending_cap save_draft merge_chat_changes"),
    ("EAOe", "sites:write", "send_message cancel_job undo_turn pause_queue run_queue"),
    ("EAOe", "sites:write", "edit_queued_message remove_queued_message reorder_queued_message move_queued_message"),
    (
        "VCEAOve",
        "sites:read",
        "search_files get_preview download_screenshot get_publish list_publishes get_publish_settings",
    ),
    ("EAOe", "sites:read", "read_chat_file list_preview_links list_domains list_deploy_hooks"),
    ("EAOe", "sites:read", "list_webhooks list_webhook_deliveries"),
    ("EAOe", "sites:write", "restart_preview show_live_changes create_preview_link revoke_preview_link"),
    ("EAOe", "sites:write", "publish_site stop_publish roll_back_site unpublish_site set_publish_settings"),
    ("EAOe", "sites:write", "add_domain verify_domain remove_domain"),
    ("EAOe", "sites:write", "create_deploy_hook trigger_deploy_hook delete_deploy_hook"),
    ("EAOe", "sites:write", "create_webhook update_webhook delete_webhook rotate_webhook_secret test_webhook"),
    ("EAOe", "sites:write", "replay_webhook_delivery"),
    ("", "workspace:manage", "create_operator_webhook list_operator_webhooks update_operator_webhook"),
    ("", "workspace:manage", "delete_operator_webhook rotate_operator_webhook_secret test_operator_webhook"),
    ("", "workspace:manage", "list_operator_webhook_deliveries replay_operator_webhook_delivery"),
    ("EAOe", "sites:delete", "clear_site_chat archive_chat discard_chat_changes discard_task"),
];

/// What the samples can run into once their caller has been let in.
const AFTER_ADMISSION: [&str; 9] = [
    "not_found",
    "invalid_input",
    "link_expired",
    "sign_up_closed",
    "wrong_password",
    "last_owner",
    "chat_limit",
    "not_applicable",
    "publish_running",
];

#[derive(Debug, PartialEq)]
enum Answer {
    /// It ran, or was refused for a reason that is not about the caller.
    Admitted,
    Unauthorized,
    Forbidden,
    Hidden,
}

async fn answer(request: RequestBuilder) -> Answer {
    let response = request.send().await.unwrap();
    assert!(!response.status().is_server_error(), "{}", response.url());
    if response.status().is_success() {
        return Answer::Admitted;
    }
    let problem: Value = response.json().await.unwrap();
    assert!(!problem["detail"].as_str().unwrap().contains("not valid input"), "a sample is missing: {problem}");
    match (problem["code"].as_str().unwrap(), problem["detail"].as_str().unwrap()) {
        ("unauthorized", _) => Answer::Unauthorized,
        ("forbidden", _) => Answer::Forbidden,
        (_, "There is no such site." | "There is no such workspace.") => Answer::Hidden,
        (code, _) if AFTER_ADMISSION.contains(&code) => Answer::Admitted,
        _ => panic!("an unexpected refusal: {problem}"),
    }
}

#[tokio::test]
async fn every_route_admits_exactly_the_callers_in_its_rule() {
    let cluster = setup().roles(&["merger"]).start().await;
    let (team, other) = (cluster.team("enterprise", 100.0).await, cluster.team("free", 0.0).await);
    let (site, other_site) = (team.site().await, team.site().await);
    let mut people = Vec::new();
    for role in ["viewer", "content_editor", "editor", "admin", "owner"] {
        people.push(team.member(role).await);
    }
    for (role, site) in [("viewer", &site), ("editor", &site), ("editor", &other_site)] {
        people.push(team.join(json!({"role": role, "siteId": site.id})).await);
    }
    people.push(other.member("owner").await);
    let mut lacking = BTreeMap::new();
    for scope in Scope::ALL {
        let scopes: Vec<_> = Scope::ALL.into_iter().filter(|other| *other != scope).collect();
        let created = people[4].browser.ok("create_token", json!({"name": "x", "scopes": scopes})).await;
        lacking.insert(json!(scope).as_str().unwrap().to_owned(), created["token"].as_str().unwrap().to_owned());
    }

    // Ids that name nothing keep an admitted call from changing who may do what.
    let nothing = SiteId::generate();
    let samples = json!({
        "siteId": site.id, "workspaceId": team.id, "chatId": "none", "toChatId": "none", "jobId": nothing,
        "memberId": nothing, "tokenId": nothing, "invitationId": nothing, "versionId": "0".repeat(40),
        "name": "x", "title": "x", "text": "x", "path": "a.md", "content": "x", "description": "x", "credits": 1,
        "role": "viewer", "plan": "enterprise", "limits": {"openChats": 0, "runningChats": 0}, "code": "x",
        "email": "x", "password": "x", "newPassword": "x",
        "base64": "eA==", "backupId": "0", "factId": 0, "taskId": "none", "answer": {"approved": true}, "model": null,
        "provider": "none", "key": null, "publishId": nothing, "linkId": nothing, "hookId": nothing, "webhookId": nothing,
        "deliveryId": nothing, "settings": {}, "domain": "x", "url": "x",
    });
    let document = openapi(&cluster).await;
    let mut routes: Vec<_> = document["paths"].as_object().unwrap().iter().collect();
    routes.sort_by_key(|(path, _)| path.ends_with("leave_workspace"));
    let mut rules: BTreeMap<_, _> =
        RULES.iter().flat_map(|(who, scope, names)| names.split(' ').map(|name| (name, (*who, *scope)))).collect();

    for (path, methods) in routes {
        let (method, route) = methods.as_object().unwrap().iter().next().unwrap();
        let name = route["operationId"].as_str().unwrap();
        let (who, scope) = rules.remove(name).unwrap_or_else(|| panic!("{name} has no rule in this test"));
        let fields = &route["requestBody"]["content"]["application/json"]["schema"]["properties"];
        let mut body = samples.as_object().unwrap().clone();
        body.retain(|name, _| fields.get(name).is_some());
        let path = path
            .replace("{siteId}", &site.id.to_string())
            .replace("{attachmentId}", "none")
            .replace("{secret}", "none")
            .replace("{workspaceId}", &team.id.to_string());
        let query = if name == "import_site" { format!("?name=x&workspaceId={}", team.id) } else { String::new() };
        let http = http();
        let request = || {
            http.request(method.to_uppercase().parse().unwrap(), format!("{}{path}{query}", cluster.url)).json(&body)
        };

        if who == "anyone" {
            assert_eq!(answer(request()).await, Answer::Admitted, "{name}");
            continue;
        }
        assert_eq!(answer(request()).await, Answer::Unauthorized, "{name}");
        assert_eq!(answer(request().bearer_auth("plait_wrong")).await, Answer::Unauthorized, "{name}");
        if !scope.is_empty() {
            assert_eq!(route["security"][0]["token"][0], scope, "{name}");
            assert_eq!(answer(request().bearer_auth(&lacking[scope])).await, Answer::Forbidden, "{name}");
        }
        let is_on_site = route["parameters"][0]["name"] == "siteId"
            || fields.get("siteId").is_some() && fields.get("workspaceId").is_none();
        for (letter, person) in CALLERS.chars().zip(&people) {
            let expected = match letter {
                _ if who == "session" || who.is_empty() => Answer::Forbidden,
                _ if who.contains(letter) => Answer::Admitted,
                'S' => Answer::Hidden,
                'x' if is_on_site => Answer::Hidden,
                _ => Answer::Forbidden,
            };
            assert_eq!(answer(request().bearer_auth(&person.token)).await, expected, "{name} by {letter}'s token");
            let in_browser = request().header("cookie", person.browser.cookies()).header("origin", &cluster.url);
            let expected = match name {
                "leave_workspace" => Answer::Hidden,
                _ if who == "session" => Answer::Admitted,
                _ => expected,
            };
            assert_eq!(answer(in_browser).await, expected, "{name} by {letter}'s session");
        }
        let operator = if who == "session" { Answer::Forbidden } else { Answer::Admitted };
        assert_eq!(answer(request().bearer_auth(&cluster.token)).await, operator, "{name} by the operator");
    }
    assert!(rules.is_empty(), "these have a rule but no route: {rules:?}");
}

#[tokio::test]
async fn ids_of_another_workspace_name_nothing_in_ones_own() {
    let cluster = setup().start().await;
    let (team, other) = (cluster.team("pro", 10.0).await, cluster.team("pro", 10.0).await);
    let (site, member, stranger) = (team.site().await, team.member("editor").await, other.member("owner").await);
    let (job, own) = (site.run(Script::default()).await.job_id, cluster.drive_as(&stranger, &other.site().await));
    for operation in ["get_job", "cancel_job", "undo_turn", "fork_chat", "remove_queued_message"] {
        assert_eq!(own.no(operation, json!({"jobId": job})).await, "not_found", "{operation}");
    }
    assert_eq!(own.no("send_message", json!({"text": "x", "afterJobId": job})).await, "not_found");
    assert_eq!(own.no("set_site_role", json!({"memberId": member.id, "role": "editor"})).await, "not_found");

    let token = team.ok("list_tokens", json!({})).await["tokens"][0]["tokenId"].take();
    let invitation = team.ok("create_invitation", json!({"role": "viewer"})).await["invitationId"].take();
    for (operation, input) in [
        ("remove_member", json!({"memberId": member.id})),
        ("set_member_role", json!({"memberId": member.id, "role": "viewer"})),
        ("revoke_token", json!({"tokenId": token})),
        ("revoke_invitation", json!({"invitationId": invitation})),
        ("create_invitation", json!({"role": "viewer", "siteId": site.id})),
    ] {
        assert_eq!(stranger.client.no(operation, input).await, "not_found", "{operation}");
    }

    // The operator's own token for one workspace is neither the operator's nor good for any other.
    let limited = other.ok("create_token", json!({"name": "x"})).await["token"].take();
    let limited = plait_client::Client::new(&cluster.url, limited.as_str().unwrap()).unwrap();
    assert_eq!(limited.no("list_files", json!({"siteId": site.id})).await, "not_found");
    assert_eq!(limited.no("get_credits", json!({"workspaceId": team.id})).await, "not_found");
    assert_eq!(limited.no("grant_credits", json!({"workspaceId": other.id, "credits": 1})).await, "forbidden");
}

#[tokio::test]
async fn a_viewer_gets_nothing_of_the_chats_until_the_site_allows_it() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, hidden) = (team.site().await, team.site().await);
    let client = team.join(json!({"role": "viewer", "siteId": site.id})).await;
    assert_eq!(each(&client.client.ok("list_sites", json!({})).await["sites"], "siteId"), json!([site.id]));
    assert_eq!(cluster.drive_as(&client, &hidden).no("get_site", json!({})).await, "not_found");

    let mut stream = Stream::of(client.browser.get(&format!("sites/{}/events?after=0&chatId=main", site.id)).await);
    let turn = async |page: &str| site.run(Script::writing(page, "").then(Reply::say("Private words."))).await;
    let until_change = |event: &Value| event["type"] == "site.updated";
    for (page, allows) in [("a", true), ("b", false), ("c", true)] {
        turn(page).await;
        site.ok("update_site", json!({"viewersReadChats": allows})).await;
        let seen = stream.until(until_change).await;
        if allows {
            let seen: Vec<_> = seen.into_iter().filter(|event| event["type"] != "access.updated").collect();
            assert_eq!(each(&json!(seen), "type"), json!(["changes.merged", "site.updated"]));
        } else {
            assert!(json!(seen).to_string().contains("Private words."));
        }
        let as_client = cluster.drive_as(&client, &site);
        assert_eq!(as_client.ask("list_messages", json!({})).await.is_ok(), allows);
        assert_eq!(as_client.no("send_message", json!({"text": "x"})).await, "forbidden");
    }
    let chat = cluster.drive_as(&client, &site).chat(&ChatKey::main()).await;
    assert!(chat.refusals.len() == 15 && chat.refusals.values().all(|problem| problem.code == "forbidden"));
}

#[tokio::test]
async fn a_content_editor_changes_words_but_not_code() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 0.0).await;
    let site = cluster.drive_as(&team.member("content_editor").await, &team.site().await);
    site.write("posts/Hello.MD", "Hello").await;
    for path in ["index.html", "logo.svg", "package.json", "AGENTS.md", ".github/notes.md", "md"] {
        assert_eq!(site.no("write_file", json!({"path": path, "content": ""})).await, "forbidden", "{path}");
    }
}
