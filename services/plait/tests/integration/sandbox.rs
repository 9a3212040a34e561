//! What a command can and cannot do.

use std::{net::TcpListener, time::Duration};

use plait_domain::{SiteId, TurnId};
use plait_repo::{Draft, EMPTY_TREE};
use plait_sandbox::{Command, Exit, Extras, Limits, Sandbox, Settings};
use tokio_util::sync::CancellationToken;

use crate::prelude::*;

/// The whole of what the model was told.
async fn output_of(cluster: &Cluster, site: &Site, command: &str) -> String {
    assert_eq!(site.run(Script::running(command)).await.status, JobStatus::Finished);
    cluster.model.last_request().last_results()[0].to_owned()
}

#[tokio::test]
async fn a_command_reaches_no_other_site_no_host_data_no_secret_and_no_listener() {
    let cluster = setup().setting("ANTHROPIC_API_KEY", "worker-only-secret").start().await;
    let other = cluster.site(&[("other-site.txt", "private")]).await;
    assert_eq!(output_of(&cluster, &other, "cp other-site.txt /tmp; cat other-site.txt").await, "private");
    let data = cluster.folder().join("readable-by-all.txt");
    std::fs::write(&data, "private").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();

    let site = cluster.site(&[("mine.txt", "")]).await;
    let run = async |command: &str| output_of(&cluster, &site, command).await;
    let search = "find / \\( -path /usr -o -path /proc \\) -prune -o -name '*.txt' -print 2>/dev/null; true";
    assert_eq!(run(search).await, "/site/mine.txt\n");
    assert!(run(&format!("cat {}", data.display())).await.contains("No such file"));
    let environment = run("env; cat /proc/*/environ").await;
    assert!(environment.contains("HOME=/tmp") && !environment.contains("PLAIT_") && !environment.contains("secret"));
    assert_eq!(run("ls /proc/self/fd").await, "0\n1\n2\n3\n");
    let port = listener.local_addr().unwrap().port();
    assert!(run(&format!("echo hello > /dev/tcp/127.0.0.1/{port}")).await.contains("Connection refused"));
    assert!(listener.accept().is_err());
    let privileges = run("id -u; grep CapEff /proc/self/status; touch /usr/bin/x /x; unshare -U true").await;
    assert!(!privileges.starts_with("0\n") && privileges.contains("CapEff:\t0000000000000000"), "{privileges}");
    assert!(
        privileges.matches("Read-only file system").count() == 2 && privileges.contains("unshare failed"),
        "{privileges}"
    );
}

#[tokio::test]
async fn a_link_that_a_command_leaves_is_never_followed_out_of_the_checkout() {
    let cluster = setup().start().await;
    let outside = cluster.folder().join("outside");
    std::fs::create_dir(&outside).unwrap();
    std::fs::write(outside.join("private"), "private").unwrap();
    let site = cluster.site(&[(".gitignore", "ignored\n")]).await;
    let command = format!("ln -s {0} ignored; ln -s {0}/private file; ln -s {0} folder", outside.display());
    let calls = (Reply::default().call("bash", json!({"command": command})))
        .call("read_file", json!({"path": "file"}))
        .call("search", json!({"pattern": "private"}))
        .call("write_file", json!({"path": "ignored/planted", "content": "inside"}))
        .call("bash", json!({"command": "cat ignored/planted"}));
    let outputs = site.outputs(&site.run(Script::of(calls)).await).await;

    assert!(outputs[1].contains("is a symbolic link"));
    assert_eq!([&outputs[2], &outputs[4]], ["No line matches.", "inside"]);
    assert_eq!(std::fs::read_dir(&outside).unwrap().count(), 1);
    site.expect("ignored/planted", "inside");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn whatever_a_command_does_to_files_is_read_back() {
    let cluster = setup().start().await;
    let files = [
        (".gitignore", "dist/\n*.log\n"),
        ("dist/tracked", "1"),
        ("same-size", "1"),
        ("old/a", "a"),
        ("file", ""),
        ("run", ""),
    ];
    let site = cluster.site(&files).await;
    output_of(&cluster, &site, "true").await;
    let command = "cp -p same-size /tmp/t; printf 2 > same-size; touch -r /tmp/t same-size; printf 2 > dist/tracked
        echo > dist/new; echo > debug.log; mv old new; rm file; mkdir file; printf '\\0\\377' > file/binary
        mkdir sub; echo '!kept.log' > sub/.gitignore; echo > sub/kept.log
        echo 'echo ran' > run; chmod +x run; mkdir -p .git node_modules/x; echo > .git/HEAD; echo > node_modules/x/y
        chmod 000 new/a new";
    let output = output_of(&cluster, &site, command).await;
    assert!(
        ["dist/new", "debug.log"].iter().all(|path| output.contains(&format!("[{path} was not saved: it is ignored"))),
        "{output}"
    );
    for (path, content) in [("same-size", "2"), ("dist/tracked", "2"), ("new/a", "a"), ("run", "echo ran\n")] {
        site.expect(path, content);
    }
    site.expect("sub/.gitignore", "!kept.log\n");
    site.expect("sub/kept.log", "\n");
    site.expect("file/binary", b"\0\xff");
    site.expect_gone("old/a");
    site.expect_gone("file");

    // Ignored files stay for the same chat, and are gone for the next to use that checkout.
    let look = "./run; ls dist *.log 2>/dev/null; true";
    assert_eq!(output_of(&cluster, &site, look).await, "ran\ndebug.log\n\ndist:\nnew\ntracked\n");
    let [_, other] = site.chats().await;
    let job = site.ended(&site.send(&other, Script::running(look)).await).await;
    assert_eq!(site.outputs(&job).await, ["ran\ndist:\ntracked\n"]);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_background_child_neither_holds_the_command_up_nor_outlives_it() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    for launcher in ["", "setsid", "nohup setsid -f"] {
        let seconds = unique_seconds();
        assert_eq!(
            output_of(&cluster, &site, &format!("{launcher} sleep {seconds} & sleep 0.1; echo ok")).await,
            "ok\n"
        );
        assert!(!is_running(&seconds));
    }
}

#[tokio::test]
async fn loops_fifos_and_huge_ignored_folders_do_not_trap_a_walk() {
    let cluster = setup().start().await;
    let site = cluster.site(&[(".gitignore", "cache\n"), ("a", "needle"), ("grows", "small")]).await;
    let command = "ln -s . loop; mkfifo pipe; mkdir cache; (cd cache; seq 20000 | xargs touch); touch $'bad\\xff'
        mkdir -p $(printf 'd/%.0s' $(seq 100)); truncate -s 200M grows; echo needle > b";
    let calls = (Reply::default().call("bash", json!({"command": command})))
        .call("list_files", json!({}))
        .call("search", json!({"pattern": "needle"}))
        .call("bash", json!({"command": "cat grows"}));
    let outputs = site.outputs(&site.run(Script::of(calls)).await).await;

    for cause in [
        "pipe was not saved: it is not a regular file",
        "not UTF-8",
        "64 folders deep",
        "grows was not saved: at 200 MB",
    ] {
        assert!(outputs[0].contains(cause), "{}", outputs[0]);
    }
    assert_eq!(outputs[1..], [".gitignore\na\nb\ngrows\nloop", "a:1:needle\nb:1:needle", "small"]);
    site.expect("b", "needle\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn any_bytes_and_any_length_of_output_reach_the_model_as_bounded_text() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    assert_eq!(
        output_of(&cluster, &site, "printf 'a\\0b\\377'; printf 한 >&2; exit 3").await,
        "a\0b\u{fffd}한\n[exit code 3]"
    );
    for padding in 0..4 {
        let output = output_of(&cluster, &site, &format!("printf %{padding}s; yes 한🙂 | head -n 2000000")).await;
        assert!(output.len() < 31_000 && output.contains("the middle is left out") && !output.contains('\u{fffd}'));
    }
    site.audit(&cluster).await;
}

#[tokio::test]
async fn commands_start_and_stop_cleanly_while_checkouts_are_evicted() {
    // The cache holds one checkout of this site, and two sites share the worker.
    let cluster = setup().setting("PLAIT_CHECKOUT_CACHE_MB", "1").start().await;
    let filler = "x".repeat(600_000);
    let mut random = fastrand::Rng::with_seed(6);
    let mut chats = Vec::new();
    let sites = [
        cluster.site(&[("filler", &filler), ("site-0", "")]).await,
        cluster.site(&[("filler", &filler), ("site-1", "")]).await,
    ];
    for (number, site) in sites.iter().enumerate() {
        chats.extend(site.chats::<2>().await.map(|chat| (site, number, chat)));
    }
    let mut completed = 0;
    for _ in 0..50 {
        let turns = chats.iter().map(|(site, number, chat)| {
            let stop_after = random.bool().then(|| Duration::from_millis(random.u64(..60)));
            async move {
                let command =
                    format!("mkdir -p node_modules; touch node_modules/{chat}; wc -c < filler; ls . node_modules");
                let job = site.send(chat, Script::running(&command)).await;
                if let Some(pause) = stop_after {
                    tokio::time::sleep(pause).await;
                    site.stop(&job).await;
                }
                let job = site.ended(&job).await;
                assert_ne!(job.status, JobStatus::Failed, "{job:?}");
                let outputs = site.outputs(&job).await;
                let whole = format!("600000\n.:\nfiller\nnode_modules\nsite-{number}\n\nnode_modules:\n{chat}\n");
                assert!(outputs.iter().all(|output| *output == whole || output.contains("stopped")), "{outputs:?}");
                usize::from(outputs == [whole])
            }
        });
        completed += futures_util::future::join_all(turns).await.into_iter().sum::<usize>();
    }
    assert!(completed >= 80, "{completed}");
    assert!(!cluster.workers[0].output().contains("WARN"), "{}", cluster.workers[0].output());
    let nodes = std::fs::read_dir(cluster.folder().join("cache")).unwrap().flatten();
    assert_eq!(nodes.filter_map(|node| std::fs::read_dir(node.path().join("checkouts")).ok()).flatten().count(), 1);
    for site in &sites {
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn each_limit_ends_the_command_that_passes_it() {
    let folder = open_folder();
    let roomy = Limits::default();
    let hog = "x=$(head -c 30000000 /dev/zero | tr '\\0' x); sleep 600; echo ${#x}";
    for (limits, script, exit, says) in [
        (Limits { time: Duration::from_millis(300), ..roomy }, "sleep 600".to_owned(), Exit::OverLimit("time"), ""),
        (Limits { output_bytes: 1 << 20, ..roomy }, "yes".to_owned(), Exit::OverLimit("output"), ""),
        (
            Limits { memory_bytes: 150 << 20, ..roomy },
            format!("for _ in $(seq 8); do ({hog}) & done; wait"),
            Exit::OverLimit("memory"),
            "",
        ),
        (
            Limits { disk_bytes: 4 << 20, ..roomy },
            "truncate -s 3M a b; sleep 600".to_owned(),
            Exit::OverLimit("disk"),
            "",
        ),
        (
            Limits { scratch_bytes: 1 << 20, ..roomy },
            "head -c 2M /dev/zero > /tmp/a".to_owned(),
            Exit::Code(1),
            "No space",
        ),
        (
            Limits { processes: 10, ..roomy },
            "sh -c 'for _ in $(seq 30); do sleep 600 & done' || exit 9".to_owned(),
            Exit::Code(9),
            "fork",
        ),
    ] {
        let sandbox =
            Sandbox::start(folder.path(), Settings { cache_bytes: 0, commands_at_once: 1, limits }).await.unwrap();
        let command = Command {
            site: SiteId::generate(),
            owner: TurnId::generate(),
            extras: &Extras::default(),
            tree: EMPTY_TREE,
            script: &script,
        };
        let finished =
            in_time(&script, sandbox.run(&mut Draft::default(), command, &CancellationToken::new())).await.unwrap();
        assert!(
            finished.exit == exit && finished.output.contains(says),
            "{script}: {:?} {:.300}",
            finished.exit,
            finished.output
        );
    }
}

#[tokio::test]
async fn without_bubblewrap_the_worker_names_the_fix_and_refuses_commands() {
    let cluster = setup().roles(&["merger"]).start().await;
    let programs = open_folder();
    std::os::unix::fs::symlink("/usr/bin/setpriv", programs.path().join("setpriv")).unwrap();
    let mut worker = cluster.serve("worker", &[("PATH", programs.path().to_str().unwrap())]).await;
    worker.says("install the package bubblewrap").await;

    let site = cluster.site(&[]).await;
    assert!(output_of(&cluster, &site, "touch ran").await.starts_with("Commands cannot run"));
    site.audit(&cluster).await;
}

fn cached_files(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { cached_files(&path) } else { vec![path] }).collect()
}

#[tokio::test]
async fn a_reused_checkout_passes_on_nothing_but_the_tree() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("src/a", "a\n"), ("locked", ""), (".gitignore", "local")]).await;
    output_of(&cluster, &site, "ln src/a b; chmod 444 locked; touch local").await;
    site.client.call(ArchiveChat { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap();
    assert_eq!(
        output_of(&cluster, &site, "echo more >> src/a; echo -n open > locked; cat b; ls").await,
        "a\nb\nlocked\nsrc\n"
    );

    // A cache cleaner's work must not be merged as the next command's deletions.
    let taken = cached_files(&cluster.folder().join("cache")).into_iter().find(|file| file.ends_with("site/src/a"));
    std::fs::remove_file(taken.unwrap()).unwrap();
    assert_eq!(output_of(&cluster, &site, "cat src/a").await, "a\nmore\n");
    assert_eq!(site.read("src/a").await.unwrap(), "a\nmore\n");
}

#[tokio::test]
async fn a_hundred_chats_stay_under_the_disk_cap_and_keep_their_unmerged_work() {
    let cluster = setup().setting("PLAIT_CHECKOUT_CACHE_MB", "3").start().await;
    let (filler, mut sites) = ("x".repeat(400_000), Vec::new());
    for _ in 0..20 {
        let site = cluster.site(&[("filler", &filler)]).await;
        let chats = site.chats::<5>().await;
        for chat in &chats {
            let script =
                Script::running(&format!("cp filler {chat}; echo '[' > {chat}.json")).then(Reply::error(401, "No"));
            assert_eq!(outcome(&site.ended(&site.send(chat, script).await).await).1, MergeState::Unmerged);
            let used: u64 =
                cached_files(&cluster.folder().join("cache")).iter().map(|file| file.metadata().unwrap().len()).sum();
            assert!(used <= 3 << 20, "{used}");
        }
        sites.push((site, chats));
    }
    for (site, chats) in &sites[..2] {
        for chat in chats {
            site.send(chat, Script::running(&format!("echo ']' >> {chat}.json")).leaving_conflicts()).await;
            site.expect(chat.as_str(), &filler);
            site.expect(&format!("{chat}.json"), "[\n]\n");
        }
        site.audit(&cluster).await;
    }
}
