//! Builds, releases and deploy hooks.

use crate::prelude::*;

const COPY: &str = "mkdir dist && cp index.html dist";

async fn site(cluster: &Cluster) -> Site {
    cluster.site(&[("index.html", "one")]).await
}

async fn start(site: &Site) -> Value {
    json!({"publishId": site.ok("publish_site", json!({})).await["publishId"]})
}

async fn logs(site: &Site, publish: &Value, words: &str) {
    let reading =
        async || site.ok("get_publish", publish.clone()).await["log"].as_str().unwrap().contains(words).then_some(());
    eventually(&format!("the log says {words}"), reading).await;
}

#[tokio::test]
async fn releases_are_switched_rolled_back_and_taken_offline() {
    let cluster = setup().online().start().await;
    let site = site(&cluster).await;
    let list = site.ok("list_publishes", json!({})).await;
    let visitor = Visitor::at(&list["url"]).await;
    assert_eq!((visitor.status("/").await, &list["live"]), (404, &Value::Null));
    let first = site.publish().await;
    visitor.sees("/", "one").await;

    site.write("index.html", "two").await;
    site.build_with("echo 'no <good>'; exit 3").await;
    let failed = site.publish().await;
    assert_holds(&failed.to_string(), &["\"failed\"", "exit code 3", "no <good>"]);
    assert_eq!(visitor.text("/").await, "one");
    assert_eq!(site.no("roll_back_site", json!({"publishId": failed["publishId"]})).await, "release_gone");
    site.run(Script::default()).await;
    assert_holds(
        &cluster.model.just_told(),
        &["An earlier version of the site is online at http://test-", "no <good>"],
    );

    site.build_with(&format!("{COPY} && printf $SITE_URL > dist/url")).await;
    site.go_online().await;
    assert_eq!(visitor.sees("/url", "http").await, list["url"]);
    site.ok("roll_back_site", json!({"publishId": first["publishId"]})).await;
    visitor.sees("/", "one").await;
    let history = site.ok("list_publishes", json!({})).await["publishes"].take();
    assert_eq!([each(&history, "number"), each(&history, "isLive")], [json!([3, 2, 1]), json!([false, false, true])]);
    assert_eq!(site.ok("get_site", json!({})).await["url"], list["url"]);

    site.ok("unpublish_site", json!({})).await;
    visitor.sees("/", "No site is published here").await;
    site.ok("roll_back_site", json!({"publishId": history[0]["publishId"]})).await;
    visitor.sees("/", "two").await;
}

#[tokio::test]
async fn old_releases_give_their_storage_back() {
    let cluster = setup().online().start().await;
    let (site, mut stored) = (site(&cluster).await, Vec::new());
    for _ in 0..22 {
        site.publish().await;
        stored.push(cluster.sql.query_one("SELECT stored_bytes FROM sites", &[]).await.unwrap().get::<_, i64>(0));
    }
    assert!(stored[18] < stored[19] && stored[19] == stored[21], "{stored:?}");
    let kept = each(&site.ok("list_publishes", json!({})).await["publishes"], "isKept");
    assert_eq!(kept.as_array().unwrap()[19..], [true, false, false]);
    assert_eq!(cluster.sql.query("SELECT FROM unnamed_blobs", &[]).await.unwrap().len(), 2);
}

#[tokio::test]
async fn one_publish_runs_at_a_time_streams_its_log_and_can_be_stopped() {
    let cluster = setup().online().start().await;
    let team = cluster.team("free", 0.0).await;
    let (site, other, seconds) = (team.site().await, team.site_of(json!({"index.html": ""})).await, unique_seconds());
    let events = http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
    let mut events = Stream::of(events.send().await.unwrap());
    site.build_with(&format!(r"printf '\033[31m%s\0\n' 빌드; sleep {seconds}")).await;
    let publish = start(&site).await;
    events.until(|event| event["type"] == "publish.log" && event["text"].as_str().unwrap().ends_with("빌드\n")).await;
    assert_eq!(site.no("publish_site", json!({})).await, "publish_running");

    // The plan allows one build at a time.
    let waiting = start(&other).await;
    assert_eq!(
        other.ok("get_publish", json!({"publishId": waiting["publishId"], "waitSeconds": 1})).await["status"],
        "running"
    );
    let stopped = site.ok("stop_publish", publish).await;
    assert_eq!(json!([stopped["status"], stopped["wasStopped"]]), json!(["failed", true]));
    until("the build is gone", || !is_running(&seconds)).await;
    assert_eq!(other.publish_ended(&waiting["publishId"]).await["status"], "published");
}

#[tokio::test]
async fn a_build_goes_on_elsewhere_when_its_publisher_is_killed() {
    let mut cluster = setup().online().start().await;
    let site = site(&cluster).await;
    site.build_with(&format!("echo $((6 * 7)); sleep 3; {COPY}")).await;
    let publish = start(&site).await;
    logs(&site, &publish, "42").await;
    cluster.publishers[0].kill();
    site.write("index.html", "later").await;
    cluster.add("publisher").await;
    assert_eq!(Visitor::at(&site.publish_ended(&publish["publishId"]).await["url"]).await.text("/").await, "one");
    assert_eq!(site.history().await.iter().filter(|event| matches!(event, Event::SitePublished(_))).count(), 1);
    assert_eq!(cluster.sql.query_one("SELECT epoch FROM publishes", &[]).await.unwrap().get::<_, i32>(0), 2);
}

#[tokio::test]
async fn a_build_that_cannot_be_published_ends_with_the_cause() {
    let cluster = setup().online().setting("PLAIT_BUILD_SECONDS", "8").start().await;
    let cases = [
        (json!({}), "sleep 60", "taking over 8 s"),
        (json!({}), "yes", "over 16 MB of log"),
        (json!({}), "for n in 1 2 3; do truncate -s 1G $n; done; sleep 60", "filling 2 GB of disk"),
        (
            json!({}),
            "mkdir dist; touch dist/index.html; truncate -s 101M dist/film",
            "film is over the limit of 100 MB",
        ),
        (
            json!({}),
            "mkdir real; touch real/.x; ln -s /usr/share/doc dist; ln -s /etc/hosts index.html",
            "There is no index.html",
        ),
        (
            json!({"package.json": r#"{"dependencies": {"next": "15"}, "scripts": {"build": "next build"}}"#}),
            "",
            "uses Next.js",
        ),
        (json!({"package.json": r#"{"dependencies": {"express": "5"}}"#, "public/index.html": ""}), "", "uses Express"),
        (
            json!({}),
            r#"node -e 'require("dns").lookup("none.invalid", (error) => { throw error })'"#,
            "reach the network",
        ),
        (json!({"index.php": ""}), "", "uses PHP"),
        (json!({"package.json": "{,"}), "", "package.json is not valid JSON"),
    ];
    let (team, mut started) = (cluster.team("enterprise", 0.0).await, Vec::new());
    for (files, command, cause) in cases {
        let site = team.site_of(files).await;
        if !command.is_empty() {
            site.build_with(command).await;
        }
        started.push((start(&site).await, site, cause));
    }
    for (publish, site, cause) in started {
        let publish = site.publish_ended(&publish["publishId"]).await;
        assert_holds(publish["error"].as_str().unwrap(), &[cause]);
        assert!(publish["log"].as_str().unwrap().len() < 1 << 20);
    }
}

#[tokio::test]
async fn the_folder_that_goes_online_is_the_one_that_the_build_wrote() {
    let cluster = setup().online().start().await;
    let site = cluster.site(&[("index.html", "root"), ("dist/index.html", "old"), ("mail.php", "password")]).await;
    for (command, home) in [
        ("touch a.css", "root"),
        ("mkdir blog; echo blog > blog/index.html", "root"),
        ("printf old > dist/index.html", "old"),
    ] {
        site.build_with(command).await;
        let publish = site.publish().await;
        assert_eq!(publish["log"].as_str().unwrap().contains("Left out mail.php"), home == "root");
        let visitor = Visitor::at(&publish["url"]).await;
        assert_eq!((visitor.sees("/", home).await.as_str(), visitor.status("mail.php").await), (home, 404));
    }
}

#[tokio::test]
async fn a_deploy_hook_publishes_for_whoever_knows_its_address() {
    let mut cluster = setup().online().roles(&["merger"]).start().await;
    let site = site(&cluster).await;
    let hook = site.ok("create_deploy_hook", json!({"name": "From the CMS"})).await;
    let call = async || http().post(hook["url"].as_str().unwrap()).body("anything").send().await.unwrap();
    let started: Value = call().await.json().await.unwrap();
    assert_eq!(site.ok("trigger_deploy_hook", json!({"hookId": hook["hookId"]})).await, started);
    site.write("index.html", "two").await;
    assert_eq!(call().await.json::<Value>().await.unwrap()["anotherFollows"], true);

    cluster.add("publisher").await;
    let publish = site.publish_ended(&started["publishId"]).await;
    assert_eq!(json!([publish["status"], publish["startedBy"]]), json!(["published", "From the CMS"]));
    Visitor::at(&publish["url"]).await.sees("/", "two").await;
    assert!(!site.ok("list_deploy_hooks", json!({})).await.to_string().contains("hooks/"));
    site.ok("delete_deploy_hook", json!({"hookId": hook["hookId"]})).await;
    assert_eq!(call().await.status(), 404);
}
