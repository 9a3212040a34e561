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
    close(&chats[0]).await;
    assert_eq!(site.run(Script::default()).await.status, JobStatus::Finished);
    assert_eq!(site.chat(&chats[0]).await.title, "New chat");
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
