//! Members, roles, tokens and the audit log.

use crate::prelude::*;

async fn stream_of(url: &str, site: &Site, token: &str) -> Stream {
    Stream::of(http().get(format!("{url}/api/v1/sites/{}/events", site.id)).bearer_auth(token).send().await.unwrap())
}

#[tokio::test]
async fn removing_a_member_or_a_token_ends_its_streams_on_every_node_before_the_next_event() {
    let cluster = setup().start().await;
    let (mut node, _) = cluster.another_api().await;
    let url = node.says("Serving api at ").await;
    let team = cluster.team("pro", 10.0).await;
    let (site, editor, gate) = (team.site().await, team.member("editor").await, Gate::default());
    let spare = editor.client.ok("create_token", json!({"name": "Spare"})).await;
    let mut revoked = stream_of(&url, &site, spare["token"].as_str().unwrap()).await;
    let mut kept = stream_of(&url, &site, &editor.token).await;

    editor.client.ok("revoke_token", json!({"tokenId": spare["tokenId"]})).await;
    site.ok("rename_chat", json!({"title": "After the token"})).await;
    assert_eq!(revoked.until(|_| false).await, Vec::<Value>::new());
    assert_eq!(kept.next().await.unwrap()["title"], "After the token");
    assert_eq!(each(&editor.client.ok("list_tokens", json!({})).await["tokens"], "name"), json!(["Test"]));

    let running = site.send(&ChatKey::main(), Script::of(done_after(&gate))).await;
    let left_behind = cluster.drive_as(&editor, &site).send(&ChatKey::main(), Script::default()).await;
    let mut in_browser = Stream::of(editor.browser.get(&format!("sites/{}/events", site.id)).await);
    team.ok("remove_member", json!({"memberId": editor.id})).await;
    site.ok("rename_chat", json!({"title": "After the member"})).await;
    for stream in [&mut kept, &mut in_browser] {
        assert!(!json!(stream.until(|_| false).await).to_string().contains("After the member"));
    }
    assert_eq!(editor.client.no("list_sites", json!({})).await, "unauthorized");
    gate.open();
    site.ended(&running).await;
    assert_eq!(site.job(&left_behind).await.wait_reason, Some(WaitReason::QueuePaused));

    // Coming back restores neither the old role nor the old token.
    editor.browser.ok("use_link", json!({"code": team.invite(json!({"role": "viewer"})).await})).await;
    assert_eq!(editor.browser.ok("get_workspace", json!({})).await["role"], "viewer");
    assert_eq!(editor.client.no("list_sites", json!({})).await, "unauthorized");
}

#[tokio::test]
async fn a_stream_also_ends_when_redis_is_away() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let cluster = setup()
        .roles(&[])
        .setting("PLAIT_REDIS_URL", &format!("redis://{}", silent.local_addr().unwrap()))
        .start()
        .await;
    let team = cluster.team("pro", 0.0).await;
    let (site, editor) = (team.site().await, team.member("editor").await);
    let mut stream = stream_of(&cluster.url, &site, &editor.token).await;
    site.ok("rename_chat", json!({"title": "Before"})).await;
    assert_eq!(stream.next().await.unwrap()["title"], "Before");
    team.ok("set_member_role", json!({"memberId": editor.id, "role": null})).await;
    site.ok("rename_chat", json!({"title": "After"})).await;
    assert_eq!(stream.until(|_| false).await, Vec::<Value>::new());
}

#[tokio::test]
async fn only_owners_touch_owners_and_one_always_remains() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 0.0).await;
    let (owner, admin) = (team.member("owner").await, team.member("admin").await);
    let (newcomer, promise) = (
        team.invite(json!({"role": "owner"})).await,
        admin.client.ok("create_invitation", json!({"role": "admin"})).await,
    );
    for (operation, input) in [
        ("set_member_role", json!({"memberId": admin.id, "role": "owner"})),
        ("set_member_role", json!({"memberId": owner.id, "role": "viewer"})),
        ("remove_member", json!({"memberId": owner.id})),
        ("create_invitation", json!({"role": "owner"})),
    ] {
        assert_eq!(admin.client.no(operation, input).await, "forbidden", "{operation}");
    }

    team.ok("leave_workspace", json!({})).await;
    assert_eq!(owner.client.no("leave_workspace", json!({})).await, "last_owner");
    assert_eq!(owner.client.no("set_member_role", json!({"memberId": owner.id, "role": "admin"})).await, "last_owner");
    // The operator still bills a workspace that they have left, but cannot look into it.
    team.grant(5.0).await;
    assert_eq!((team.balance().await, team.no("list_sites", json!({})).await), (5.0, "not_found".to_owned()));

    owner.client.ok("set_member_role", json!({"memberId": admin.id, "role": "viewer"})).await;
    for code in [&newcomer, promise["url"].as_str().unwrap().split_once('#').unwrap().1] {
        assert_eq!(admin.browser.no("use_link", json!({"code": code})).await, "link_expired");
    }
}

#[tokio::test]
async fn the_audit_log_says_who_did_what_and_cannot_be_rewritten() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("free", 1.0).await;
    let admin = team.member("admin").await;
    let site = cluster.drive_as(&admin, &team.site().await);
    team.ok("set_plan", json!({"plan": "pro"})).await;
    site.ok("archive_chat", json!({})).await;
    let invitation = admin.browser.ok("create_invitation", json!({"role": "viewer"})).await;
    admin.browser.ok("revoke_invitation", json!({"invitationId": invitation["invitationId"]})).await;
    assert_eq!(admin.client.ok("list_invitations", json!({})).await["invitations"], json!([]));

    let log = admin.client.ok("list_audit_log", json!({})).await["entries"].take();
    let actions = "invitation.revoked invitation.created chat.closed plan.changed site.created token.created \
                   member.joined invitation.created credits.granted workspace.created";
    assert_eq!(each(&log, "action"), json!(actions.split(' ').collect::<Vec<_>>()));
    assert!(log[2]["userName"] == "admin" && log[2]["tokenId"].is_string() && log[0]["tokenId"].is_null());
    assert_eq!(log[2]["detail"], json!({"siteId": site.id, "chatId": "main"}));
    let older = admin.client.ok("list_audit_log", json!({"before": log[8]["entryId"]})).await;
    assert_eq!(each(&older["entries"], "action"), json!(["workspace.created"]));
    for change in ["DELETE FROM audit_log", "UPDATE ledger SET amount = 0", "TRUNCATE ledger"] {
        assert!(format!("{:?}", cluster.sql.execute(change, &[]).await).contains("append-only"));
    }
}

#[tokio::test]
async fn nobody_gets_more_through_an_invitation_than_they_could_give() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 0.0).await;
    let (site, viewer) = (team.site().await, team.member("viewer").await);
    let token = team.ok("create_token", json!({"name": "Cannot delete"})).await["token"].take();
    let limited = plait_client::Client::new(&cluster.url, token.as_str().unwrap()).unwrap();
    limited.ok("create_invitation", json!({"role": "content_editor"})).await;
    assert_eq!(limited.no("create_invitation", json!({"role": "admin"})).await, "forbidden");
    assert_eq!(limited.no("set_member_role", json!({"memberId": viewer.id, "role": "editor"})).await, "forbidden");
    let sneaked = json!({"role": "editor", "siteId": site.id, "deletesProjects": true});
    assert_eq!(team.no("create_invitation", sneaked).await, "invalid_input");
}

#[tokio::test]
async fn the_operator_can_invite_again_until_a_workspace_has_its_owner() {
    let cluster = setup().roles(&[]).start().await;
    let created =
        cluster.client.ok("create_workspace", json!({"name": "x", "ownerEmail": "mistyped@example.com"})).await;
    let owner = json!({"workspaceId": created["workspaceId"], "role": "owner"});
    assert_eq!(
        cluster.client.no("leave_workspace", json!({"workspaceId": created["workspaceId"]})).await,
        "last_owner"
    );
    let url = cluster.client.ok("create_invitation", owner.clone()).await["url"].take();
    let code = url.as_str().unwrap().split_once('#').unwrap().1;
    Browser::at(&cluster.url)
        .ok("use_link", json!({"code": code, "name": "Owner", "email": "owner@example.com", "password": PASSWORD}))
        .await;
    assert_eq!(cluster.client.no("create_invitation", owner).await, "forbidden");
}

#[tokio::test]
async fn a_lowered_member_is_told_and_their_waiting_messages_pause() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, editor) = (team.site().await, team.member("editor").await);
    let (as_editor, main) = (cluster.drive_as(&editor, &site), ChatKey::main());
    let [_, own] = as_editor.chats().await;
    site.ok("set_spending_cap", json!({"chatId": own, "credits": 1})).await;
    assert_eq!(as_editor.no("set_spending_cap", json!({"chatId": own, "credits": null})).await, "forbidden");

    // One member's key is nothing to another.
    let keyed = SendMessage { idempotency_key: Some("1".to_owned()), ..site.message(&main, "Hello") };
    site.client.call(keyed.clone()).await.unwrap();
    let (waiting, mut stream) =
        (editor.client.call(keyed).await.unwrap(), stream_of(&cluster.url, &site, &editor.token).await);
    team.ok("set_member_role", json!({"memberId": editor.id, "role": "viewer"})).await;
    assert_eq!(
        stream.next().await.unwrap(),
        json!({"type": "access.updated", "permissions": ["see_team", "view_site"]})
    );
    assert_eq!(site.job(&waiting).await.wait_reason, Some(WaitReason::QueuePaused));
}
