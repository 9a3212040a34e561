//! What running agents, and the people watching them, learn of other chats.

use plait_protocol::LiveEvent;

use crate::prelude::*;

#[tokio::test]
async fn agents_and_clients_hear_of_shared_files_and_of_what_has_merged() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "1\n-\n2\n"), ("old", "")]).await;
    let ([main, other], [first, second, third]) = (site.chats().await, [(); 3].map(|()| Gate::default()));
    site.client
        .call(RenameChat { site_id: site.id, chat_id: other.clone(), title: "Pricing".to_owned() })
        .await
        .unwrap();
    let mut events = site.client.events(site.id, 0).await.unwrap();
    let look = |gate: &Gate| Reply::default().call("read_file", json!({"path": "page"})).held_by(gate);
    let edits = Reply::default()
        .call("edit_file", json!({"path": "page", "old": "2", "new": "two"}))
        .call("delete_file", json!({"path": "old"}));
    let rival = site.send(&other, Script::of(edits).then(done_after(&first))).await;
    arrivals(&first, 1).await;
    let job = site.send(&main, Script::writing("page", "one\n-\n2\n").then(look(&second)).then(look(&third))).await;
    arrivals(&second, 1).await;

    let last_news = || match cluster.model.last_request().entries.pop() {
        Some(Entry::User(text)) => text,
        _ => String::new(),
    };
    assert!(last_news().contains("Also being edited in \"Pricing\": page"), "{}", last_news());
    let file = |path: &str, state, also: &[&ChatKey]| ChangedFile {
        path: path.parse().unwrap(),
        state,
        also_edited_in: also.iter().copied().cloned().collect(),
    };
    let listed = site.client.call(ListChanges { site_id: site.id, chat_id: other.clone() }).await.unwrap();
    assert_eq!(listed.files, [file("old", FileState::Deleted, &[]), file("page", FileState::Changed, &[&main])]);

    first.open();
    site.ended(&rival).await;
    second.open();
    arrivals(&third, 1).await;
    assert!(
        last_news().contains("asked \"Follow [script 0]\": old, page") && !last_news().contains("Also"),
        "{}",
        last_news()
    );
    third.open();
    site.ended(&job).await;
    assert_eq!((last_news().as_str(), &site.outputs(&job).await[2][..]), ("", "one\n-\n2\n"));

    let expected = [
        LiveEvent::ChangesUpdated(listed),
        LiveEvent::MergeStarted { chat_id: other, job_id: rival.job_id },
        LiveEvent::ChangesUpdated(ChangeList {
            chat_id: main.clone(),
            files: vec![file("page", FileState::Changed, &[])],
        }),
        LiveEvent::ChangesUpdated(ChangeList { chat_id: main, files: vec![file("page", FileState::Merged, &[])] }),
    ];
    for expected in expected.map(Received::Live) {
        while in_time(&format!("{expected:?}"), events.next()).await.unwrap() != expected {}
    }
    site.expect_gone("old");
    site.expect("page", "one\n-\ntwo\n");
    site.audit(&cluster).await;
}
