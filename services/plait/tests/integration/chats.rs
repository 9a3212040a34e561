//! Starting, clearing and closing chats.

use crate::prelude::*;

#[tokio::test]
async fn a_site_has_at_most_ten_open_chats_and_main_can_be_opened_again() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let (site_id, chats) = (site.id, site.chats::<10>().await);
    let create = async || site.client.call(CreateChat { site_id, title: None }).await;
    let close = async |chat: &ChatKey| site.client.call(ArchiveChat { site_id, chat_id: chat.clone() }).await.unwrap();
    assert_eq!(refusal(create().await), "chat_limit");
    assert!(!site.client.call(ListChats { site_id }).await.unwrap().can_start_chat);

    close(&chats[9]).await;
    assert_eq!(refusal(site.client.call(site.message(&chats[9], "Hello")).await), "not_found");
    assert!(!chats.contains(&create().await.unwrap().chat_id));
    close(&chats[0]).await;
    assert_eq!(create().await.unwrap().chat_id, chats[0]);
    assert_eq!(site.chat(&chats[0]).await.title, "New chat");
    close(&chats[0]).await;
    assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
}

#[tokio::test]
async fn clearing_a_chat_removes_its_words_everywhere_and_keeps_the_site() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let (site_id, main, gate) = (site.id, ChatKey::main(), Gate::default());
    let clear = async || site.client.call(ClearSiteChat { site_id, chat_id: main.clone() }).await;
    let job = site.send(&main, Script::writing("page", "kept").then(Reply::say("A secret.").held_by(&gate))).await;
    assert_eq!(refusal(clear().await), "chat_running");
    assert_eq!(refusal(site.client.call(ArchiveChat { site_id, chat_id: main.clone() }).await), "chat_running");
    gate.open();
    let job = site.ended(&job).await;
    clear().await.unwrap();
    assert_eq!(refusal(clear().await), "chat_empty");

    assert_eq!(site.messages(&main).await, []);
    assert_eq!(site.job(&job).await, job);
    assert_eq!(site.read("page").await.unwrap(), "kept");
    let mut events = site.client.events(site_id, 0).await.unwrap();
    loop {
        let event = format!("{:?}", in_time("an event", events.next()).await.unwrap());
        assert!(!event.contains("secret") && !event.contains("script"), "{event}");
        if event.contains("ChatCleared") {
            break;
        }
    }
    site.run(Script::default()).await;
    let request = cluster.model.last_request().body["messages"].to_string();
    assert!(!request.contains("secret") && request.contains("The site's files:\\npage"), "{request}");
}

/// Checks that `list_chats` foretells how an operation on a chat is refused.
async fn foretold(site: &Site, chat: &ChatKey, operation: &str) -> String {
    let code = site.no(operation, json!({"chatId": chat})).await;
    assert_eq!(site.chat(chat).await.refusals[operation].code, code, "{operation}");
    code
}

#[tokio::test]
async fn only_its_starter_or_someone_who_deletes_projects_clears_or_closes_a_chat() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, starter, other) = (team.site().await, team.member("editor").await, team.member("editor").await);
    let (as_starter, as_other) = (cluster.drive_as(&starter, &site), cluster.drive_as(&other, &site));
    let ([main, own], gate) = (as_starter.chats().await, Gate::default());
    assert_eq!(foretold(&as_starter, &own, "clear_site_chat").await, "chat_empty");
    let job = as_other.send(&own, Script::of(done_after(&gate))).await;
    for operation in ["clear_site_chat", "archive_chat", "discard_chat_changes"] {
        assert_eq!(foretold(&as_other, &own, operation).await, "forbidden");
        assert_eq!(foretold(&as_starter, &main, operation).await, "forbidden");
        assert_eq!(foretold(&as_starter, &own, operation).await, "chat_running");
    }
    assert_eq!(foretold(&as_other, &own, "merge_chat_changes").await, "chat_running");
    as_other.ok("rename_chat", json!({"chatId": own, "title": "Anyone may"})).await;
    gate.open();
    site.ended(&job).await;

    assert_eq!(
        Vec::from_iter(as_starter.chat(&own).await.refusals.into_values().map(|problem| problem.code)),
        ["not_applicable"; 5]
    );
    as_starter.ok("clear_site_chat", json!({"chatId": own})).await;
    assert_eq!(site.chat(&own).await.title, "Anyone may");
    team.ok("set_member_role", json!({"memberId": other.id, "role": "editor", "deletesProjects": true})).await;
    for chat in [own, main] {
        as_other.ok("archive_chat", json!({"chatId": chat})).await;
    }
    assert_eq!(site.ok("list_chats", json!({})).await["chats"], json!([]));
}

#[tokio::test]
async fn a_site_from_a_template_gets_no_second_chat_until_a_turn_has_built_it() {
    let cluster = setup().start().await;
    let created = cluster
        .client
        .call(CreateSite { name: "Empty".to_owned(), workspace_id: None, template: None, files: None })
        .await;
    let (site, gate) = (cluster.drive(created.unwrap().site_id), Gate::default());
    let refused = async || {
        let code = site.no("create_chat", json!({})).await;
        assert_eq!(site.ok("list_chats", json!({})).await["startRefusal"]["code"], code);
        code
    };
    assert_eq!(refused().await, "site_not_built");
    let first = site.send(&ChatKey::main(), Script::writing("index.html", "").then(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    assert_eq!(refused().await, "first_build_running");
    site.stop(&first).await;
    assert_eq!(refused().await, "site_not_built");
    site.run(Script::writing("index.html", "Built")).await;
    assert_eq!(site.ok("create_chat", json!({})).await["chatId"], "chat-2");
}

#[tokio::test]
async fn drafts_and_unread_marks_are_each_members_own() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, main) = (team.site().await, ChatKey::main());
    let old = site.run(Script::default()).await;
    let other = cluster.drive_as(&team.member("editor").await, &site);
    let unread = async || (site.chat(&main).await.is_unread, other.chat(&main).await.is_unread);
    assert_eq!(unread().await, (true, false));
    let job = site.run(Script::default()).await;
    site.ok("mark_chat_read", json!({"jobId": old.job_id})).await;
    assert_eq!(unread().await, (true, true));
    site.ok("mark_chat_read", json!({})).await;
    assert_eq!(unread().await, (false, true));
    assert_eq!(other.chat(&main).await.last_job, Some(LastJob { job_id: job.job_id, status: JobStatus::Finished }));

    let draft = async |of: &Site| of.ok("get_draft", json!({})).await["text"].take();
    site.ok("save_draft", json!({"text": "Mine\n"})).await;
    other.ok("save_draft", json!({"text": "Theirs"})).await;
    site.ok("clear_site_chat", json!({})).await;
    assert_eq!([draft(&site).await, draft(&other).await], ["Mine\n", "Theirs"]);
    site.ok("archive_chat", json!({})).await;
    assert_eq!(other.no("save_draft", json!({"text": "Late"})).await, "not_found");
    site.ok("create_chat", json!({})).await;
    assert_eq!([draft(&site).await, draft(&other).await], ["", ""]);
}

#[tokio::test]
async fn a_fork_remembers_up_to_its_message_and_goes_its_own_way() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 10.0).await;
    let (site, main, gate) = (team.site().await, ChatKey::main(), Gate::default());
    let first = site.run(Script::writing("first", "").then(Reply::say("Remember this."))).await;
    site.run(Script::writing("second", "").then(Reply::say("Forget this."))).await;
    let balance = team.balance().await;
    let fork = ChatKey::from(
        site.ok("fork_chat", json!({"jobId": first.job_id})).await["chatId"].as_str().unwrap().to_owned(),
    );
    let (copied, original) = (site.messages(&fork).await, site.messages(&main).await);
    assert_eq!((copied.len(), &copied[0].blocks, team.balance().await), (1, &original[0].blocks, balance));

    site.ok("clear_site_chat", json!({})).await;
    let job = site.send(&fork, Script::of(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    let request = cluster.model.last_request().body["messages"].to_string();
    assert!(request.contains("Remember this.") && !request.contains("Forget this."), "{request}");
    assert!(request.contains("The site's files:\\nfirst\\nsecond"), "{request}");
    assert_eq!(site.no("fork_chat", json!({"jobId": job.job_id})).await, "chat_running");
    assert_eq!(site.no("fork_chat", json!({"jobId": first.job_id})).await, "not_found");
}
