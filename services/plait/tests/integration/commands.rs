//! The client commands.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use crate::prelude::*;

/// The exit code and the output.
async fn run(cluster: &Cluster, arguments: &[&str]) -> (i32, String) {
    let mut process = cluster.command(arguments, &[]);
    (process.exit().await.code().unwrap(), process.output())
}

fn write(folder: &Path, path: &str, content: &[u8]) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), content).unwrap();
}

#[tokio::test]
async fn a_folder_survives_import_and_export_apart_from_what_git_ignores() {
    let cluster = setup().roles(&[]).start().await;
    let folders = open_folder();
    let (from, to) = (folders.path().join("from"), folders.path().join("to"));
    let long = format!("{}/{}.txt", "d".repeat(120), "한".repeat(60));
    let kept: [(&str, &[u8]); 5] = [
        (".gitignore", b"*.log\r\n"),
        ("logo.png", b"\x89PNG\0\xff"),
        ("run.sh", b""),
        (&long, b"\xef\xbb\xbfa\r\n"),
        ("forced.log", b""),
    ];
    kept.iter().for_each(|(path, content)| write(&from, path, content));
    ["debug.log", "node_modules/x/index.js"].iter().for_each(|path| write(&from, path, b""));
    fs::set_permissions(from.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("logo.png", from.join("link")).unwrap();
    let repository = git2::Repository::init(&from).unwrap();
    let mut index = repository.index().unwrap();
    index.add_path(Path::new("forced.log")).and_then(|()| index.write()).unwrap();

    let (code, output) = run(&cluster, &["site", "import", from.to_str().unwrap()]).await;
    let site_id = output.strip_prefix("Imported 6 files.\n").filter(|_| code == 0).expect(&output).trim();
    let export = ["site", "export", site_id, to.to_str().unwrap()];
    assert_eq!(run(&cluster, &export).await, (0, String::new()));
    for (path, content) in kept {
        assert_eq!(fs::read(to.join(path)).unwrap(), content);
        assert_eq!(to.join(path).metadata().unwrap().permissions().mode() & 0o100 != 0, path == "run.sh");
    }
    assert_eq!(fs::read_link(to.join("link")).unwrap(), Path::new("logo.png"));
    assert!(matches!(run(&cluster, &export).await, (1, output) if output.contains("not an empty folder")));
    assert_eq!(refusal(cluster.drive(site_id.to_owned().into()).read("logo.png").await), "not_text");
}

#[tokio::test]
async fn chat_streams_a_turn_with_its_steps_and_ctrl_c_stops_it() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let site_id = site.id.to_string();
    let reply =
        Reply::say("Writing \x1b[2Jit.").call("write_file", json!({"path": "a", "content": ""})).call("fly", json!({}));
    let (code, output) = run(&cluster, &["chat", &site_id, &cluster.model.message_for(Script::of(reply))]).await;
    let lines: Vec<_> = output.lines().map(|line| line.split([':', '.']).next().unwrap()).collect();
    assert_eq!(
        (code, &lines[..5]),
        (0, &["Writing \u{fffd}[2Jit", "✓ Wrote a", "✗ fly", "Done", "… Merging"][..]),
        "{output}"
    );
    assert!(lines[5].starts_with("Merged as "));

    let held = Script::writing("b", "").then(Reply::say("Live text\n").held_by(&Gate::default()));
    let mut chat = cluster.command(&["chat", &site_id, "--new", &cluster.model.message_for(held)], &[]);
    chat.says("Live text").await;
    chat.signal(rustix::process::Signal::INT);
    chat.says("Stopped. Merged as ").await;
    assert_eq!(chat.exit().await.code(), Some(1));
}

#[tokio::test]
async fn call_prints_the_answer_or_the_refusal() {
    let cluster = setup().roles(&[]).start().await;
    let (code, output) = run(&cluster, &["call", "create_site", r#"{"name": "Mine"}"#]).await;
    assert!(code == 0 && serde_json::from_str::<Value>(&output).unwrap()["siteId"].is_string(), "{output}");
    assert!(run(&cluster, &["call", "list_sites"]).await.1.contains("Mine"));
    let refused = run(&cluster, &["call", "list_files", r#"{"siteId": "x"}"#]).await;
    assert_eq!(refused, (1, "plait: There is no such site. (not_found)\n".to_owned()));
}

#[tokio::test]
async fn merge_file_exits_as_a_git_merge_driver_should() {
    let folder = open_folder();
    let paths = ["base", "ours", "theirs"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let merge = async || {
        Process::spawn(PLAIT, &["merge-file", &paths[0], &paths[1], &paths[2], "--path", "a"], &[]).exit().await.code()
    };
    assert_eq!(merge().await, Some(2));
    for (theirs, code, result) in [("1\n2\nC\n", 0, "A\n2\nC\n"), ("C\n2\n3\n", 1, "<<<<<<< ")] {
        paths
            .iter()
            .zip(["1\n2\n3\n", "A\n2\n3\n", theirs])
            .for_each(|(path, content)| fs::write(path, content).unwrap());
        assert_eq!(merge().await, Some(code));
        assert!(fs::read_to_string(&paths[1]).unwrap().starts_with(result));
    }
}
