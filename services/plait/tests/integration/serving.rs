//! What visitors of a published site get.

use std::io::Read;

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::prelude::*;

const HTML: (&str, &str) = ("accept", "text/html");

/// A client library would tidy the path first.
async fn raw(visitor: &Visitor, host: &str, target: &str) -> String {
    let mut connection = tokio::net::TcpStream::connect(("127.0.0.1", visitor.origin.port().unwrap())).await.unwrap();
    connection.write_all(format!("GET {target} HTTP/1.0\r\nhost: {host}\r\n\r\n").as_bytes()).await.unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
async fn files_come_typed_compressed_and_in_the_ranges_asked_for() {
    let cluster = setup().online().start().await;
    let (script, mut random) = ("console.log('한국어');\n".repeat(100), fastrand::Rng::with_seed(1));
    let film: String = std::iter::repeat_with(|| random.alphanumeric()).take(5 << 20).collect();
    let files = [
        ("index.html", "Home"),
        ("app.mjs", &script),
        ("film.mp4", &film),
        ("é b.svg", ""),
        ("a.woff2", ""),
        ("a.wasm", ""),
        ("a.avif", ""),
        ("a.webmanifest", ""),
    ];
    let visitor = cluster.site(&files).await.go_online().await;
    let types = [
        ("/", "text/html; charset=utf-8"),
        ("app.mjs", "text/javascript; charset=utf-8"),
        ("é b.svg", "image/svg+xml"),
        ("a.woff2", "font/woff2"),
        ("a.wasm", "application/wasm"),
        ("a.avif", "image/avif"),
        ("a.webmanifest", "application/manifest+json"),
    ];
    for (path, kind) in types {
        assert_eq!(visitor.get(path, &[]).await.headers()["content-type"], kind);
    }

    let zipped = visitor.get("app.mjs", &[("accept-encoding", "br;q=0, gzip")]).await;
    let (etag, mut unzipped) = (zipped.headers()["etag"].to_str().unwrap().to_owned(), String::new());
    assert_eq!([&zipped.headers()["vary"], &zipped.headers()["cache-control"]], ["accept-encoding", "no-cache"]);
    flate2::read::GzDecoder::new(&zipped.bytes().await.unwrap()[..]).read_to_string(&mut unzipped).unwrap();
    assert_eq!([unzipped, visitor.text("app.mjs").await], [script.as_str(); 2]);
    assert_eq!(visitor.get("app.mjs", &[("accept-encoding", "gzip, br")]).await.headers()["content-encoding"], "br");
    assert_eq!(visitor.get("app.mjs", &[("accept-encoding", "gzip"), ("if-none-match", &etag)]).await.status(), 304);
    assert_eq!(visitor.get("app.mjs", &[("if-none-match", &etag)]).await.status(), 200);

    assert!(visitor.text("film.mp4").await == film);
    let part = visitor.get("film.mp4", &[("range", "bytes=2000000-4500000")]).await;
    assert_eq!(
        (part.status().as_u16(), part.headers()["content-range"].to_str().unwrap()),
        (206, "bytes 2000000-4500000/5242880")
    );
    assert!(part.text().await.unwrap() == film[2_000_000..=4_500_000]);
    let head = visitor.request(Method::HEAD, "film.mp4").send().await.unwrap();
    assert_eq!(head.headers()["content-length"], "5242880");
    assert_eq!(visitor.request(Method::POST, "/").send().await.unwrap().status(), 405);
}

#[tokio::test]
async fn secrets_maps_links_and_escapes_serve_nothing() {
    let cluster = setup().online().start().await;
    let files = [
        ("index.html", "Home"),
        (".env", "secret"),
        ("a/.env.local", "secret"),
        ("AGENTS.md", "secret"),
        ("a.js.map", "secret"),
        (".well-known/a", "open"),
    ];
    let site = cluster.site(&files).await;
    for command in
        ["", "mkdir dist; cp -r .env .well-known a a.js.map *.* dist; ln -s /etc/passwd dist/link; ln -s /usr dist/usr"]
    {
        if !command.is_empty() {
            site.build_with(command).await;
        }
        let visitor = site.go_online().await;
        let host = visitor.origin.host_str().unwrap();
        for target in [
            "/.env",
            "/a/.env.local",
            "/AGENTS.md",
            "/a.js.map",
            "/link",
            "/usr/bin/env",
            "/../index.html",
            "/a/%2e%2e/index.html",
            "/%ff",
        ] {
            assert_holds(&raw(&visitor, host, target).await[..20], &[" 404 "]);
        }
        for unknown in ["localhost", "other.localhost", "example.com", "", &format!("x.{host}")] {
            assert_holds(&raw(&visitor, unknown, "/").await[..20], &[" 404 "]);
        }
        assert!(raw(&visitor, &format!("{}.:80", host.to_uppercase()), "/.well-known/a").await.ends_with("open"));
    }
    site.ok("set_publish_settings", json!({"settings": {"publishesSourceMaps": true}})).await;
    site.go_online().await.sees("a.js.map", "secret").await;
}

#[tokio::test]
async fn pages_get_a_real_404_and_an_app_its_index_and_its_earlier_scripts() {
    let cluster = setup().online().start().await;
    let pages = cluster
        .site(&[
            ("index.html", "<script></script>"),
            ("404.html", "Lost"),
            ("blog/index.html", ""),
            ("about.html", "About"),
        ])
        .await;
    let visitor = pages.go_online().await;
    let lost = visitor.get("/nowhere", &[HTML]).await;
    assert_eq!(
        (lost.status().as_u16(), lost.text().await.unwrap(), visitor.text("/about").await),
        (404, "Lost".into(), "About".into())
    );
    assert_eq!(visitor.get("/blog?a=1", &[]).await.headers()["location"], "/blog/?a=1");
    let redirects = json!([{"from": "/old/*", "to": "/blog/*", "status": 302}]);
    pages.ok("set_publish_settings", json!({"settings": {"redirects": redirects}})).await;
    let moved = eventually("the redirect applies", async || {
        Some(visitor.get("/old/é?a=1", &[]).await).filter(|moved| moved.status() == 302)
    })
    .await;
    assert_eq!(moved.headers()["location"], "/blog/%C3%A9?a=1");

    let app = cluster.site(&[]).await;
    for hash in ["B1aaaaaa", "B2bbbbbb"] {
        let build = format!(
            "mkdir -p web/assets; cd web; echo '<script>{hash}' > index.html; touch assets/app-{hash}.js {hash}.txt"
        );
        app.build_with(&build).await;
        app.go_online().await.sees("/", hash).await;
    }
    let visitor = Visitor::at(&app.ok("get_site", json!({})).await["url"]).await;
    assert_holds(&visitor.get("/users/a.b", &[HTML]).await.error_for_status().unwrap().text().await.unwrap(), &["B2"]);
    assert_eq!([visitor.status("/assets/other.js").await, visitor.status("/B1aaaaaa.txt").await], [404, 404]);
    for script in ["/assets/app-B1aaaaaa.js", "/assets/app-B2bbbbbb.js"] {
        assert_eq!(visitor.get(script, &[]).await.headers()["cache-control"], "public, max-age=31536000, immutable");
    }
}

#[tokio::test]
async fn a_site_that_was_made_for_a_folder_is_served_there() {
    let cluster = setup().online().start().await;
    let visitor =
        cluster.site(&[("index.html", "<script src=/repo/a.js></script>"), ("a.js", "run()")]).await.go_online().await;
    assert_eq!(visitor.get("/", &[]).await.headers()["location"], "/repo/");
    assert_holds(&[visitor.text("/repo/a.js").await, visitor.text("/repo/page").await].concat(), &["run()<script"]);
}

#[tokio::test]
async fn a_site_stays_up_while_postgres_refuses() {
    let cluster = setup().online().start().await;
    let visitor = cluster.site(&[("index.html", "Home")]).await.go_online().await;
    cluster.sql.batch_execute("ALTER TABLE publishes RENAME TO away").await.unwrap();
    let mut unknown = visitor.clone();
    unknown.origin.set_host(Some("unknown.localhost")).unwrap();
    assert_eq!(unknown.status("/").await, 503);
    // What the edge has read is good for a second.
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    assert_eq!(visitor.text("/").await, "Home");
}
