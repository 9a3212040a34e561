//! Who has which chat open.

use crate::prelude::*;

async fn open(url: &str, site: &Site, person: &Person, chat: &str) -> Stream {
    let request = http().get(format!("{url}/api/v1/sites/{}/events?chatId={chat}", site.id));
    Stream::of(request.bearer_auth(&person.token).send().await.unwrap())
}

async fn sees(stream: &mut Stream, expected: &[(&str, &Person, &str)]) {
    let entry =
        |(chat, person, name): &(&str, &Person, &str)| json!({"chatId": chat, "memberId": person.id, "name": name});
    let expected = json!({"type": "presence.updated", "present": expected.iter().map(entry).collect::<Vec<_>>()});
    assert_eq!(stream.until(|event| *event == expected).await.last(), Some(&expected));
}

#[tokio::test]
async fn presence_spans_nodes_and_ends_with_the_client_or_its_node() {
    let cluster = setup().roles(&[]).start().await;
    let (mut node, _) = cluster.another_api().await;
    let far = node.says("Serving api at ").await;
    let team = cluster.team("pro", 0.0).await;
    let (site, admin, editor) = (team.site().await, team.member("admin").await, team.member("editor").await);
    site.chats::<2>().await;
    let (watching, in_main, in_second) =
        (("main", &admin, "admin"), ("main", &editor, "editor"), ("chat-2", &editor, "editor"));

    let mut watcher = open(&cluster.url, &site, &admin, "main").await;
    let tabs = [open(&far, &site, &editor, "main").await, open(&cluster.url, &site, &editor, "main").await];
    let mut other_tab = open(&far, &site, &editor, "chat-2").await;
    let _unseen =
        [open(&far, &site, &team.member("viewer").await, "main").await, open(&far, &site, &admin, "none").await];
    for stream in [&mut watcher, &mut other_tab] {
        sees(stream, &[in_second, watching, in_main]).await;
    }
    drop(tabs);
    sees(&mut watcher, &[in_second, watching]).await;

    site.ok("archive_chat", json!({})).await;
    sees(&mut watcher, &[in_second]).await;
    site.ok("create_chat", json!({})).await;
    sees(&mut watcher, &[in_second, watching]).await;

    cluster.wipe_redis().await;
    let listed = async || each(&site.ok("list_presence", json!({})).await["present"], "name");
    eventually("the nodes refill Redis", async || (listed().await == json!(["editor", "admin"])).then_some(())).await;
    let mut late = open(&cluster.url, &site, &admin, "main").await;
    sees(&mut late, &[in_second, watching]).await;
    drop(node);
    sees(&mut late, &[watching]).await;
    assert_eq!(listed().await, json!(["admin"]));
}
