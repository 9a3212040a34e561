//! Generated images and videos, and who pays for them.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    routing::{get, post},
};
use tokio::net::TcpListener;

use crate::prelude::*;

/// An image costs 5 credits, a video 9, and a response nothing. Also returns what the provider has been asked.
async fn studio() -> (Cluster, Arc<Mutex<Vec<String>>>) {
    let (listener, asked) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (url, images, videos) = (format!("http://{}/v1", listener.local_addr().unwrap()), asked.clone(), asked.clone());
    let image = async move |body: String| {
        images.lock().unwrap().push(body.clone());
        Json(if body.contains("forbidden") {
            json!({"data": [{"url": "https://example.com/a.png"}]})
        } else {
            json!({"data": [{"b64_json": base64(b"\0image")}]})
        })
    };
    let video = async move |form: String| {
        videos.lock().unwrap().push(form);
        Json(json!({"id": "video_1", "status": "queued"}))
    };
    let routes = Router::new()
        .route("/v1/images/generations", post(image))
        .route("/v1/videos", post(video))
        .route("/v1/videos/video_1", get(async || Json(json!({"id": "video_1", "status": "completed"}))))
        .route("/v1/videos/video_1/content", get(async || "\0video"));
    tokio::spawn(axum::serve(listener, routes).into_future());
    let free = json!({"input": 0, "cacheRead": 0, "cacheWrite": 0, "output": 0});
    let catalogue = json!({
        "models": [{"id": "anthropic/scripted", "price": free}],
        "image": {"model": "painter", "baseUrl": url, "credits": 5, "options": {"size": "1024x1024"}},
        "video": {"model": "director", "baseUrl": url, "credits": 9},
    });
    (setup().models(catalogue).start().await, asked)
}

fn paint(prompt: &str, path: &str) -> Reply {
    Reply::default().call("generate_image", json!({"prompt": prompt, "path": path}))
}

#[tokio::test]
async fn media_is_saved_in_the_site_and_charged_only_when_it_is_made() {
    let (cluster, asked) = studio().await;
    let team = cluster.team("pro", 18.0).await;
    let site = team.site().await;
    site.ok("lock_path", json!({"path": "mine.png"})).await;
    let film = Reply::default().call("generate_video", json!({"prompt": "Steam rising", "path": "a.mp4"}));
    let script =
        Script::of(paint("A loaf", "a.png")).then(paint("forbidden", "b.png")).then(paint("x", "mine.png")).then(film);
    let job = site.run(script.then(paint("One too many", "c.png"))).await;

    let outputs = site.outputs(&job).await;
    for (output, part) in outputs.iter().zip([
        "Saved as a.png",
        "no b64_json",
        "locked it",
        "Saved as a.mp4",
        "does not have the credits",
    ]) {
        assert_holds(output, &[part]);
    }
    let asked = asked.lock().unwrap().clone();
    assert_eq!(
        (asked.len(), serde_json::from_str::<Value>(&asked[0]).unwrap()),
        (3, json!({"model": "painter", "prompt": "A loaf", "size": "1024x1024"}))
    );
    assert_holds(&asked[2], &["director", "Steam rising"]);
    assert_eq!((job.status, f64::from(job.usage.credits), team.balance().await), (JobStatus::Finished, 14.0, 4.0));
    site.expect("a.png", "\0image");
    site.expect("a.mp4", "\0video");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn media_may_use_its_own_chats_hold_but_not_anothers() {
    let (cluster, _) = studio().await;
    let team = cluster.team("pro", 13.0).await;
    let (site, gate) = (team.site().await, Gate::default());
    let [_, other] = site.chats().await;
    let waiting = site.send(&other, Script::of(done_after(&gate))).await;
    let job = site.run(Script::of(paint("x", "a.png")).then(paint("x", "b.png"))).await;
    assert_holds(&site.outputs(&job).await[1], &["does not have the credits"]);
    assert_eq!((job.status, team.balance().await), (JobStatus::Finished, 8.0));

    team.grant(1.0).await;
    assert_holds(&site.outputs(&site.run(Script::of(paint("x", "b.png"))).await).await[0], &["Saved as b.png"]);
    gate.open();
    assert_eq!(site.ended(&waiting).await.status, JobStatus::Finished);
    team.audit().await;
}
