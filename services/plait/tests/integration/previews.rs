//! What a preview shows, who sees it, and how it keeps running.

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::prelude::*;

/// Serves any file, echoes over an upgraded socket, and can be made to hang or exit.
const SERVER: &str = r#"
const fs = require("fs"), started = String(Math.random());
const server = require("http").createServer((request, response) => {
  if (request.url == "/hang") for (;;);
  if (request.url == "/exit") process.exit(3);
  if (request.url == "/started") return response.end(`started ${started}`);
  if (request.url == "/settings") request.url = "/.env";
  if (request.url == "/headers") return response.end(JSON.stringify(request.headers));
  fs.readFile("." + request.url, (error, content) => response.end(error ? "missing" : content));
});
server.on("upgrade", (request, socket) => {
  socket.write(`HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: echo\r\nx-asked: ${request.url}\r\n\r\n`);
  socket.on("error", () => {}).pipe(socket);
});
server.listen(4567);
"#;
const MANIFEST: &str = r#"{"scripts": {"dev": "node server.js"}}"#;

async fn served_site(cluster: &Cluster) -> Site {
    cluster
        .site(&[
            ("package.json", MANIFEST),
            ("server.js", SERVER),
            ("a", "merged"),
            ("b", "merged"),
            (".env", "merged"),
        ])
        .await
}

async fn live_chat(site: &Site) -> Value {
    site.ok("list_chats", json!({})).await["liveChatId"].take()
}

async fn reaches_state(site: &Site, state: &str) -> Value {
    let reading = async || Some(site.ok("get_preview", json!({})).await).filter(|preview| preview["state"] == state);
    eventually(&format!("the preview is {state}"), reading).await
}

#[tokio::test]
async fn one_running_chat_is_shown_on_top_of_the_merged_site() {
    let cluster = setup().online().start().await;
    let site = served_site(&cluster).await;
    let (preview, [first, second, third], gates) = (site.preview().await, site.chats().await, <[Gate; 3]>::default());
    let mut jobs = Vec::new();
    for ((chat, gate), path) in [&first, &second, &third].into_iter().zip(&gates).zip(["a", "b", "c"]) {
        jobs.push(site.send(chat, Script::writing(path, "live").then(done_after(gate))).await);
        arrivals(gate, 1).await;
    }
    let shows = async |files: [&str; 3]| {
        let looking = async || {
            ([preview.text("a").await, preview.text("b").await, preview.text("c").await] == files).then_some(())
        };
        eventually(&format!("the preview shows {files:?}"), looking).await
    };
    shows(["live", "merged", "missing"]).await;
    assert_eq!(live_chat(&site).await, "main");

    assert_eq!(site.ok("show_live_changes", json!({"chatId": third})).await["chatId"], json!(third));
    shows(["merged", "merged", "live"]).await;
    site.stop(&jobs[2]).await;
    shows(["live", "merged", "live"]).await;
    assert_eq!(site.no("show_live_changes", json!({"chatId": third})).await, "chat_idle");
    site.stop(&jobs[0]).await;
    shows(["live", "live", "live"]).await;
    assert_eq!(live_chat(&site).await, json!(second));

    site.ok("show_live_changes", json!({})).await;
    shows(["live", "merged", "live"]).await;
    site.stop(&site.send(&first, Script::default()).await).await;
    assert_eq!(live_chat(&site).await, Value::Null);
    site.stop(&jobs[1]).await;
    site.send(&first, Script::writing("a", "again").then(done_after(&gates[0]))).await;
    shows(["again", "live", "live"]).await;
}

#[tokio::test]
async fn conflicts_package_files_and_env_files_keep_their_merged_version() {
    let cluster = setup().online().start().await;
    let (site, gate) = (served_site(&cluster).await, Gate::default());
    let marked = "<<<<<<< site\nx\n=======\ny\n>>>>>>> chat\n";
    let files = [("a", "live"), ("b", marked), (".env", "live"), ("package.json", "{}"), ("shown", "live")];
    let writes = files.iter().fold(Reply::default(), |reply, (path, content)| {
        reply.call("write_file", json!({"path": path, "content": content}))
    });
    site.send(&ChatKey::main(), Script::of(writes).then(done_after(&gate))).await;
    let preview = site.preview().await;
    preview.sees("shown", "live").await;
    assert_eq!(
        [preview.text("b").await, preview.text("settings").await, preview.text("package.json").await],
        ["merged", "merged", MANIFEST]
    );

    assert_eq!([preview.status(".env").await, preview.status("%2eenv/").await], [404, 404]);
    site.write("a", "changed by hand").await;
    assert_eq!(preview.sees("a", "changed by hand").await, "changed by hand");
    assert_eq!(preview.text("shown").await, "live");
}

#[tokio::test]
async fn a_plain_site_is_served_with_its_sources_and_told_of_changes() {
    let cluster = setup().online().start().await;
    let files = [
        ("index.html", "<title>A</title>\n<h1>A</h1>"),
        ("blog/index.html", ""),
        ("a.css", ""),
        (".env", "x"),
        ("404.html", "Lost"),
        ("package.json", r#"{"scripts": {"start": "npx -y serve@14 ."}}"#),
    ];
    let site = cluster.site(&files).await;
    let preview = site.preview().await;
    let page = preview.sees("/", "<h1").await;
    assert_holds(
        &page,
        &[r#"<script src="/__plait/page.js" data-plain=""#, r#"<h1 data-plait-source="index.html:2">"#],
    );
    assert_holds(&preview.text("/__plait/page.js").await, &["postMessage"]);
    assert_eq!(
        [preview.status("/.env").await, preview.status("/blog").await, preview.status("/a.css").await],
        [404, 302, 200]
    );
    assert_holds(&preview.text("/nowhere").await, &["Lost"]);

    let version = page.split("data-plain=\"").nth(1).unwrap().split('"').next().unwrap();
    site.write("a.css", "h1 {}").await;
    let mut changes = Stream::of(preview.get(&format!("/__plait/changes?since={version}"), &[]).await);
    assert_eq!(changes.next().await, Some(json!(["a.css"])));
}

#[tokio::test]
async fn only_members_and_link_holders_get_in_and_only_while_they_are_such() {
    let cluster = setup().online().start().await;
    let team = cluster.team("pro", 0.0).await;
    let site = team.site_of(json!({"package.json": MANIFEST, "server.js": SERVER})).await;
    let viewer = team.member("viewer").await;
    let member = cluster.drive_as(&viewer, &site).preview().await;
    member.sees("started", "started").await;

    let elsewhere = team.site().await.preview().await;
    for cookie in [String::new(), elsewhere.cookie, format!("{}A", member.cookie)] {
        let mut stranger = member.clone();
        stranger.cookie = cookie;
        assert_eq!(stranger.status("started").await, 401);
    }
    let mut with_own_cookie = member.clone();
    with_own_cookie.cookie += "; theme=dark";
    let seen: Value = with_own_cookie.get("headers", &[]).await.json().await.unwrap();
    assert_eq!(json!([seen["cookie"], seen["host"], seen["x-plait-claim"]]), json!(["theme=dark", "localhost", null]));
    for foreign in [("origin", "http://other.localhost"), ("sec-fetch-site", "cross-site")] {
        assert_eq!(member.get("started", &[foreign]).await.status(), 403);
    }
    let address: String =
        cluster.sql.query_one("SELECT address FROM previews WHERE site_id = $1", &[&site.id]).await.unwrap().get(0);
    assert_eq!(http().get(format!("http://{address}/started")).send().await.unwrap().status(), 421);

    let link = site.ok("create_preview_link", json!({"name": "Client"})).await;
    let guest = Visitor::at(&link["url"]).await;
    let posts = async |visitor: &Visitor| visitor.request(Method::POST, "started").send().await.unwrap().status();
    assert_eq!([posts(&member).await, posts(&guest).await], [200, 403]);
    let mut socket = guest.get("/socket?token=1", &[("connection", "upgrade"), ("upgrade", "echo")]).await;
    assert_eq!(socket.headers_mut()["x-asked"], "/socket?token=1");
    let mut socket = socket.upgrade().await.unwrap();
    socket.write_u8(7).await.unwrap();
    assert_eq!(socket.read_u8().await.unwrap(), 7);

    site.ok("revoke_preview_link", json!({"linkId": link["linkId"]})).await;
    assert!(in_time("the socket to close", socket.read_u8()).await.is_err());
    assert_eq!([guest.status("started").await, Visitor::at(&link["url"]).await.status("started").await], [401, 401]);
    assert_eq!(member.status("started").await, 200);
    team.ok("remove_member", json!({"memberId": viewer.id})).await;
    member.sees("started", "This preview is private").await;
}

#[tokio::test]
async fn a_dev_server_is_started_again_when_it_hangs_exits_or_is_mended() {
    let cluster = setup().online().setting("PLAIT_PREVIEW_HANG_SECONDS", "4").start().await;
    let site = served_site(&cluster).await;
    let preview = site.preview().await;
    let another_start = async |before: String| {
        let asking =
            async || Some(preview.text("started").await).filter(|now| now.starts_with("started") && *now != before);
        eventually("another server answers", asking).await
    };
    let mut started = another_start(String::new()).await;
    for fault in ["hang", "exit"] {
        assert_eq!(preview.status(fault).await, 503);
        started = another_start(started).await;
    }

    site.write("server.js", "throw new Error('<no> luck')").await;
    assert_holds(reaches_state(&site, "failed").await["error"].as_str().unwrap(), &["<no> luck"]);
    assert_holds(&preview.text("/").await, &["&lt;no> luck"]);
    site.write("server.js", SERVER).await;
    started = another_start(started).await;
    site.ok("restart_preview", json!({})).await;
    another_start(started).await;
}

#[tokio::test]
async fn a_preview_moves_when_its_node_dies_and_any_edge_finds_it() {
    let mut cluster = setup().online().start().await;
    let (site, gate) = (served_site(&cluster).await, Gate::default());
    let job = site.send(&ChatKey::main(), Script::writing("a", "live").then(done_after(&gate))).await;
    let (mut preview, mut edge) = (site.preview().await, cluster.serve("edge", &[]).await);
    preview.origin.set_port(Some(edge.edge_port().await)).unwrap();
    preview.sees("a", "live").await;

    cluster.add("preview").await;
    cluster.previews[0].kill();
    preview.sees("a", "live").await;
    cluster.previews[1].freeze();
    gate.open();
    assert_eq!(outcome(&site.ended(&job).await), (JobStatus::Finished, MergeState::Merged));
    cluster.add("preview").await;
    preview.sees("a", "live").await;
}

#[tokio::test]
async fn an_idle_preview_stops_and_a_plan_limits_how_many_run() {
    let cluster = setup().online().setting("PLAIT_PREVIEW_IDLE_SECONDS", "3").start().await;
    let (team, mut sites, mut streams) = (cluster.team("free", 0.0).await, Vec::new(), Vec::new());
    for _ in 0..2 {
        let site = team.site_of(json!({"index.html": "Hello"})).await;
        streams.push(site.preview().await.get("/__plait/changes", &[]).await.error_for_status().unwrap());
        sites.push(site);
    }
    let third = team.site_of(json!({"index.html": "Third"})).await;
    assert_eq!(third.no("get_preview", json!({})).await, "preview_limit");

    let kept = sites[0].preview().await;
    drop(streams.remove(0));
    let running = async || cluster.sql.query("SELECT site_id FROM previews", &[]).await.unwrap();
    let left = eventually("one preview stops", async || Some(running().await).filter(|rows| rows.len() == 1)).await;
    assert_eq!(sites[1].id, left[0].get(0));
    kept.sees("/", "Hello").await;
}
