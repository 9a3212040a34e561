//! The event stream.

use std::time::Duration;

use plait_client::Events;
use plait_protocol::{LiveEvent, TextDelta};

use crate::prelude::*;

async fn next(events: &mut Events) -> Received {
    in_time("an event", events.next()).await.unwrap()
}

async fn next_delta(events: &mut Events) -> TextDelta {
    loop {
        if let Received::Live(LiveEvent::TextDelta(delta)) = next(events).await {
            return delta;
        }
    }
}

async fn rename(site: &Site, title: impl ToString) {
    site.client
        .call(RenameChat { site_id: site.id, chat_id: ChatKey::main(), title: title.to_string() })
        .await
        .unwrap();
}

#[tokio::test]
async fn a_client_that_reconnects_to_another_node_gets_each_event_once_and_in_order() {
    let cluster = setup().roles(&[]).start().await;
    let site = cluster.site(&[]).await;
    let Received::Durable(cursor, _) = next(&mut site.client.events(site.id, 0).await.unwrap()).await else { panic!() };
    for number in 0..50 {
        rename(&site, number).await;
    }

    // More are emitted during the replay, and after it.
    let (_second, second) = cluster.another_api().await;
    let emitting = async {
        for number in 50..400 {
            rename(&site, number).await;
        }
    };
    let reading = async {
        let mut events = second.events(site.id, cursor).await.unwrap();
        for number in 0..400 {
            let renamed = Event::ChatRenamed { chat_id: ChatKey::main(), title: number.to_string(), job_id: None };
            assert_eq!(next(&mut events).await, Received::Durable(cursor + 1 + number, renamed));
        }
    };
    tokio::join!(emitting, reading);
}

#[tokio::test]
async fn a_cursor_that_is_too_old_or_too_new_gets_a_reset() {
    let cluster = setup().roles(&[]).start().await;
    let site = cluster.site(&[]).await;
    rename(&site, "pruned").await;
    cluster.sql.execute("UPDATE sites SET last_event = 30000", &[]).await.unwrap();
    rename(&site, "kept").await;

    assert!(matches!(next(&mut site.client.events(site.id, 0).await.unwrap()).await, Received::Durable(30_001, _)));
    let mut streams =
        [site.client.events(site.id, 1).await.unwrap(), site.client.events(site.id, 99_999).await.unwrap()];
    for events in &mut streams {
        assert_eq!(next(events).await, Received::Live(LiveEvent::StreamReset { last_event_id: 30_001 }));
    }
    rename(&site, "later").await;
    for events in &mut streams {
        assert!(matches!(next(events).await, Received::Durable(30_002, _)));
    }
}

#[tokio::test]
async fn text_streams_live_and_a_late_client_gets_the_text_so_far() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let (text, gate) = ("한국어 🙂 ".repeat(20) + "end", Gate::default());
    let mut early = site.client.events(site.id, 0).await.unwrap();
    let job = site
        .send(&ChatKey::main(), Script::of(Reply::say(&text).paced(Duration::from_millis(15)).held_by(&gate)))
        .await;

    let read_all = async |events: &mut Events, mut heard: String| {
        while heard != text {
            let delta = next_delta(events).await;
            assert_eq!((delta.job_id, delta.offset), (job.job_id, heard.len()));
            heard += &delta.text;
        }
    };
    let first = next_delta(&mut early).await;
    let mut midway = site.client.events(site.id, 0).await.unwrap();
    read_all(&mut early, first.text).await;
    read_all(&mut midway, String::new()).await;
    assert_eq!(next_delta(&mut site.client.events(site.id, 0).await.unwrap()).await.text, text);

    gate.open();
    site.audit(&cluster).await;
    let recorded = site.history().await.into_iter().find(|event| matches!(event, Event::TurnStep { .. }));
    assert!(matches!(recorded, Some(Event::TurnStep { step, .. }) if step == first.step));
}

#[tokio::test]
async fn without_a_cursor_the_stream_starts_now_in_the_plain_wire_format() {
    let cluster = setup().roles(&[]).start().await;
    let site = cluster.site(&[]).await;
    let request = || http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
    assert_eq!(request().header("last-event-id", "soon").send().await.unwrap().status(), 400);

    let mut response = request().send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    rename(&site, "two\nlines").await;
    let mut text = String::new();
    while !text.ends_with("}\n\n") {
        text += str::from_utf8(&in_time("a chunk", response.chunk()).await.unwrap().unwrap()).unwrap();
    }
    assert_eq!(
        text,
        ": connected\n\nid: 2\ndata: {\"type\":\"chat.renamed\",\"chatId\":\"main\",\"title\":\"two\\nlines\"}\n\n"
    );
}
