//! Titles that the model writes.

use crate::prelude::*;

async fn titled(site: &Site, chat: &ChatKey, title: &str) {
    eventually(&format!("the title is {title:?}"), async || (site.chat(chat).await.title == title).then_some(())).await;
}

/// Each answered request for a title leaves an entry, in the transaction that applies it.
async fn answered(cluster: &Cluster, count: i64) {
    let sql = "SELECT count(*) FROM ledger WHERE kind = 'title' AND amount = 0 AND cost > 0";
    let entries = async || cluster.sql.query_one(sql, &[]).await.unwrap().get::<_, i64>(0);
    eventually("a title is answered", async || (entries().await == count).then_some(())).await;
}

#[tokio::test]
async fn a_chat_is_named_once_a_message_says_what_it_is_for_and_no_turn_waits_for_that() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let ([_, chat], slow) = (site.chats().await, Gate::default());
    let say = async |text: &str| site.ended(&site.client.call(site.message(&chat, text)).await.unwrap()).await;
    say("Hello").await;
    answered(&cluster, 1).await;
    cluster.model.answer_next_side_request(Reply::error(400, "No"));
    say("Rebuild the pricing page").await;
    until("the second request", || cluster.model.side_requests().len() == 2).await;
    assert_eq!(site.chat(&chat).await.title, "New chat");

    cluster.model.answer_next_side_request(Reply::say("\"Pricing page.\"").held_by(&slow));
    assert_eq!(say("With three tiers").await.status, JobStatus::Finished);
    slow.open();
    titled(&site, &chat, "Pricing page").await;
    let said = ["Hello", "Rebuild the pricing page", "With three tiers"].map(|text| Entry::User(text.to_owned()));
    assert_eq!(cluster.model.side_requests()[2].entries, said);
    say("And a fourth").await;
    assert_eq!(cluster.model.side_requests().len(), 3);

    site.ok("clear_site_chat", json!({"chatId": chat})).await;
    assert_eq!(site.chat(&chat).await.title, "New chat");
}

#[tokio::test]
async fn a_late_title_gives_way_to_a_person_and_to_clearing() {
    let cluster = setup().start().await;
    let (site, main) = (cluster.site(&[]).await, ChatKey::main());
    let changes = [("clear_site_chat", json!({}), "New chat"), ("rename_chat", json!({"title": "Mine"}), "Mine")];
    for (count, (operation, input, expected)) in (1..).zip(changes) {
        let slow = Gate::default();
        cluster.model.answer_next_side_request(Reply::say("Too late").held_by(&slow));
        site.ended(&site.client.call(site.message(&main, "Fix the footer\nand more")).await.unwrap()).await;
        titled(&site, &main, "Fix the footer…").await;
        site.ok(operation, input).await;
        slow.open();
        answered(&cluster, count).await;
        assert_eq!(site.chat(&main).await.title, expected);
    }
}

#[tokio::test]
async fn a_waiting_message_names_its_chat_only_when_it_starts() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let ([main, chat], gate) = (site.chats().await, Gate::default());
    site.ok("rename_chat", json!({"title": "Given"})).await;
    let first = site.send(&main, Script::of(done_after(&gate))).await;
    site.ok("send_message", json!({"chatId": chat, "text": "Add a blog", "afterJobId": first.job_id})).await;
    arrivals(&gate, 1).await;
    assert!(cluster.model.side_requests().is_empty());
    cluster.model.answer_next_side_request(Reply::say("Blog"));
    gate.open();
    titled(&site, &chat, "Blog").await;
}
