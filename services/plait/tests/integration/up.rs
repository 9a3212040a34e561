//! `plait up` and its folder.

use std::{fs, net::TcpStream, os::unix::fs::PermissionsExt, path::Path};

use rustix::process::{Pid, Signal, kill_process};

use crate::prelude::*;

fn server_ports(data: &Path) -> Vec<u16> {
    let identity: Value = serde_json::from_slice(&fs::read(data.join("identity.json")).unwrap()).unwrap();
    ["postgres", "rabbitmq", "redis", "epmd", "erlang"]
        .map(|server| identity["ports"][server].as_u64().unwrap() as u16)
        .into()
}

fn pid_of(data: &Path, server: &str) -> Option<i32> {
    fs::read_to_string(data.join(format!("{server}.pid"))).ok()?.split(' ').next()?.parse().ok()
}

#[tokio::test]
async fn up_plays_the_demo_and_keeps_its_data_through_a_kill() {
    // Closed to other users, as a home folder is, and with a space in its path.
    let (home, cache) =
        (tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir().unwrap(), open_folder());
    let data = home.path().join("my data");
    let settings = [("PLAIT_DATA", &data), ("PLAIT_CACHE_DIR", &cache.path().to_owned())];
    let settings = settings.map(|(name, path)| (name.to_owned(), path.to_str().unwrap().to_owned()));
    let plait = |arguments: &[&str]| Process::spawn(PLAIT, arguments, &settings);

    let mut up = plait(&["up", "--port", "0"]);
    up.says("replies come from a script").await;
    assert_eq!(data.join("plait.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let listening = fs::read_to_string("/proc/net/tcp").unwrap();
    assert!(
        server_ports(&data).iter().all(|port| listening.contains(&format!("0100007F:{port:04X} 00000000:0000 0A")))
    );
    plait(&["up", "--port", "0"]).says("in use by another `plait up`").await;

    let mut demo = plait(&["demo"]);
    assert!(demo.exit().await.success());
    assert!(demo.output().contains("Resolving conflicts: index.html (same lines changed)"), "{}", demo.output());
    let site_id = demo.says("site export ").await.split(' ').next().unwrap().to_owned();

    let redis = pid_of(&data, "redis").unwrap();
    kill_process(Pid::from_raw(redis).unwrap(), Signal::KILL).unwrap();
    until("Redis is started again", || pid_of(&data, "redis").is_some_and(|pid| pid != redis)).await;

    let ports = server_ports(&data);
    up.kill();
    let mut up = plait(&["up", "--port", "0", "--roles", "api,merger"]);
    up.says("left behind").await;
    up.says("Plait is ready").await;
    assert_eq!(server_ports(&data), ports);
    let mut read = plait(&["call", "read_file", &json!({"siteId": site_id, "path": "index.html"}).to_string()]);
    let page = read.says("content").await;
    assert!(page.contains("menu.html") && page.contains("visit.html") && !page.contains("<<<"), "{page}");

    // The file alone lets a worker join.
    let env = fs::read_to_string(data.join("plait.env")).unwrap();
    let env =
        env.lines().map(|line| line.split_once('=').unwrap()).map(|(name, value)| (name.to_owned(), value.to_owned()));
    let worker = Process::spawn(PLAIT, &["serve", "worker"], &env.chain(settings.clone()).collect::<Vec<_>>());
    plait(&["chat", &site_id, "Make it pop"]).says("scripted stand-in").await;
    drop(worker);

    up.signal(Signal::TERM);
    assert!(up.exit().await.success());
    assert!(ports.iter().all(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()));
}

#[tokio::test]
async fn what_is_missing_is_named_before_anything_starts() {
    let folder = open_folder();
    std::os::unix::fs::symlink("/usr/bin/setpriv", folder.path().join("setpriv")).unwrap();
    let data = folder.path().join("data");
    for (name, value, advice) in [
        ("PATH", folder.path().to_str().unwrap(), "apt-get install erlang-base redis-server"),
        ("PLAIT_MODEL", "anthropic/some-model", "needs ANTHROPIC_API_KEY"),
        ("PLAIT_MODEL", "some-model", "anthropic/NAME or openai/NAME"),
    ] {
        let mut up =
            Process::spawn(PLAIT, &["up", "--data", data.to_str().unwrap()], &[(name.to_owned(), value.to_owned())]);
        up.says(advice).await;
        assert_eq!(up.exit().await.code(), Some(1));
    }
}
