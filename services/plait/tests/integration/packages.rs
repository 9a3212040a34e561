//! Packages, from the registry that this machine's npm uses.

use std::{path::Path, process::Command};

use tokio::net::TcpListener;

use crate::prelude::*;

const MANIFEST: &str = "{\n    \"name\": \"site\",\n    \"scripts\": {\n        \"build\": \"node build.js\",\n        \"postinstall\": \"exit 1\"\n    }\n}\n";

fn add(name: &str, version: &str) -> Reply {
    Reply::default().call("add_package", json!({"name": name, "version": version}))
}

fn bash(command: &str) -> Value {
    json!({"command": command})
}

/// Two chats start from the same site and add a package each.
async fn add_at_once(site: &Site, packages: [(&str, &str); 2]) -> [Job; 2] {
    let (chats, gates) = (site.chats::<2>().await, [Gate::default(), Gate::default()]);
    let mut jobs = Vec::new();
    for ((chat, gate), (name, version)) in chats.iter().zip(&gates).zip(packages) {
        let using =
            add(name, version).call("bash", bash(&format!("node -p 'require(\"{name}/package.json\").version'")));
        jobs.push(site.send(chat, Script::of(using).then(done_after(gate)).leaving_conflicts()).await);
    }
    for ((gate, job), (_, version)) in gates.iter().zip(&jobs).zip(packages) {
        arrivals(gate, 1).await;
        assert_eq!(site.outputs(job).await[1].trim(), version, "{:?}", site.outputs(job).await);
    }
    for (gate, job) in gates.iter().zip(&mut jobs) {
        gate.open();
        *job = site.ended(job).await;
    }
    jobs.try_into().unwrap()
}

fn installs(cluster: &Cluster) -> usize {
    let nodes = std::fs::read_dir(cluster.folder().join("cache")).unwrap().flatten();
    let folders = nodes.filter_map(|node| std::fs::read_dir(node.path().join("packages/ready")).ok()).flatten();
    folders.flatten().filter(|folder| folder.path().join("node_modules").exists()).count()
}

fn npm(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("npm").current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn two_chats_packages_both_land_and_the_export_installs_and_builds() {
    let cluster = setup().roles(&["worker", "worker", "merger"]).start().await;
    let build = "console.log(require('ms')(60000), require('is-odd')(3))";
    let site = cluster
        .site(&[("package.json", MANIFEST), ("build.js", build), (".npmrc", "registry=http://127.0.0.1:1")])
        .await;
    let jobs = add_at_once(&site, [("ms", "2.1.3"), ("is-odd", "3.0.1")]).await;
    assert!(
        jobs.iter()
            .all(|job| job.merge.as_ref().is_some_and(|merge| merge.commit.is_some() && merge.conflicts.is_empty())),
        "{jobs:?}"
    );
    assert_eq!(cluster.model.requests().len(), 4);

    let manifest = site.read("package.json").await.unwrap();
    assert!(
        manifest
            .contains("    \"dependencies\": {\n        \"is-odd\": \"^3.0.1\",\n        \"ms\": \"^2.1.3\"\n    }"),
        "{manifest}"
    );
    let folder = open_folder();
    for (path, content) in site.exported().await.into_iter().filter(|(path, _)| path != ".npmrc") {
        std::fs::write(folder.path().join(path), content).unwrap();
    }
    npm(folder.path(), &["ci", "--ignore-scripts"]);
    assert!(npm(folder.path(), &["run", "build"]).ends_with("1m true\n"));
}

#[tokio::test]
async fn the_sites_version_of_a_package_wins_and_the_agent_is_told() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("package.json", MANIFEST)]).await;
    let [_, second] = add_at_once(&site, [("ms", "2.1.3"), ("ms", "2.0.0")]).await;
    assert_eq!(
        (second.status, second.merge.unwrap().conflicts[0].kind),
        (JobStatus::Finished, ConflictKind::PackageSetting)
    );
    assert!(cluster.model.last_request().body.to_string().contains("set yours again only if"));
    for path in ["package.json", "package-lock.json"] {
        let content = site.read(path).await.unwrap();
        assert!(content.contains("^2.1.3") && !content.contains("2.0.0"), "{content}");
    }
}

#[tokio::test]
async fn a_pnpm_project_keeps_its_lock_file() {
    let cluster = setup().start().await;
    let lock = "lockfileVersion: '9.0'\n\nimporters:\n\n  .: {}\n";
    let site =
        cluster.site(&[("package.json", MANIFEST), ("pnpm-lock.yaml", lock), (".pnpmfile.cjs", "throw 1")]).await;
    add_at_once(&site, [("ms", "2.1.3"), ("is-odd", "3.0.1")]).await;
    let lock = site.read("pnpm-lock.yaml").await.unwrap();
    assert!(["ms@2.1.3", "is-odd@3.0.1", "is-number@6"].iter().all(|package| lock.contains(package)), "{lock}");
    assert_eq!(refusal(site.read("package-lock.json").await), "not_found");

    site.run(Script::calling("remove_package", json!({"name": "is-odd"}))).await;
    assert!(
        !(site.read("pnpm-lock.yaml").await.unwrap() + &site.read("package.json").await.unwrap()).contains("is-odd")
    );
}

#[tokio::test]
async fn the_shell_shares_one_read_only_install_and_refuses_package_commands() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    site.run(Script::of(add("semver", "7.6.0"))).await;
    site.write(
        "package.json",
        &site
            .read("package.json")
            .await
            .unwrap()
            .replace("\"private\"", "\"scripts\": {\"check\": \"semver 1.0.0\", \"hello\": \"echo hi\"}, \"private\""),
    )
    .await;

    let refused = [
        "npm install ms",
        "npm i",
        "sh -c 'npx cowsay'",
        "pnpm add ms",
        "yarn",
        "npm run build",
        "npm run -s check",
        "npm run check",
        "node_modules/.bin/semver",
        "cd . && node node_modules/semver/bin/semver.js",
        "cd node_modules; .bin/semver",
    ];
    let allowed = [
        ("npm ls", "semver@7.6.0"),
        ("npm view ms@2.1.3 name", "ms"),
        ("npm run hello", "hi"),
        ("cat <<END\nnode_modules/\nEND", "node_modules/"),
        ("touch node_modules/x", "Read-only"),
    ];
    let commands = refused.iter().chain(allowed.iter().map(|(command, _)| command));
    let [_, other] = site.chats().await;
    let job = site
        .send(&other, Script::of(commands.fold(Reply::default(), |reply, command| reply.call("bash", bash(command)))))
        .await;
    assert_eq!(outcome(&site.ended(&job).await).1, MergeState::Nothing);
    let expected = refused.iter().map(|_| "add_package").chain(allowed.map(|(_, says)| says));
    for (output, expected) in site.outputs(&job).await.iter().zip(expected) {
        assert!(
            output.contains(expected) && output.contains("Refused") == (expected == "add_package"),
            "{expected}: {output}"
        );
    }
    assert_eq!(installs(&cluster), 1);
}

#[tokio::test]
async fn a_command_reaches_nothing_but_the_registry_through_the_proxy() {
    let (registry, other) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (url, elsewhere) = (format!("http://{}", registry.local_addr().unwrap()), other.local_addr().unwrap());
    let packument = json!({"name": "own", "dist-tags": {"latest": "4.5.6"}, "versions": {"4.5.6": {"name": "own", "version": "4.5.6"}}});
    tokio::spawn(
        axum::serve(registry, axum::Router::new().route("/own", axum::routing::get(axum::Json(packument))))
            .into_future(),
    );
    let cluster = setup().setting("PLAIT_NPM_REGISTRY", &url).start().await;
    let site = cluster.site(&[]).await;

    let views = [
        "npm view own version".to_owned(),
        format!("npm view own --registry http://{elsewhere}"),
        format!("npm view own --registry https://{elsewhere}"),
    ];
    let outputs = site
        .outputs(
            &site
                .run(Script::of(views.iter().fold(Reply::default(), |reply, view| reply.call("bash", bash(view)))))
                .await,
        )
        .await;
    assert!(
        outputs[0] == "4.5.6\n" && outputs[1..].iter().all(|output| output.contains("[exit code 1]")),
        "{outputs:?}"
    );
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}

#[tokio::test]
async fn packages_that_do_not_resolve_are_refused_by_the_tool_and_by_the_merge() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let bad = add("ms", "99.0.0")
        .call("add_package", json!({"name": "--global"}))
        .call("add_package", json!({"name": "ms", "version": "file:/"}));
    let job = site.run(Script::of(bad.call("remove_package", json!({"name": "ms"})))).await;
    for (output, cause) in site.outputs(&job).await.iter().zip([
        "No matching version",
        "not a package's name",
        "a range or a tag",
        "does not list",
    ]) {
        assert!(output.contains(cause), "{output}");
    }
    assert_eq!(outcome(&job).1, MergeState::Nothing);

    let wanting = |version: &str| json!({"path": "package.json", "content": json!({"dependencies": {"ms": version}}).to_string()});
    let fix = Reply::default().call("write_file", wanting("2.1.3"));
    let job = site
        .run(Script::calling("write_file", wanting("99.0.0")).then(Reply::say("Done.")).then(fix).leaving_conflicts())
        .await;
    assert!(cluster.model.last_request().body.to_string().contains("its packages cannot be resolved"));
    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Merged));
    assert!(site.read("package-lock.json").await.unwrap().contains("node_modules/ms"));
}

#[tokio::test]
async fn a_hung_resolution_times_out_survives_its_worker_and_holds_up_nothing_else() {
    let registry = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let cluster = setup().setting("PLAIT_NPM_REGISTRY", &format!("http://{}", registry.local_addr().unwrap()));
    let mut cluster = cluster.setting("PLAIT_PACKAGE_SECONDS", "8").start().await;
    let (site, elsewhere) = (cluster.site(&[]).await, cluster.site(&[]).await);
    let script = Script::writing("package.json", r#"{"dependencies": {"ms": "2"}}"#).then(Reply::error(401, "No"));
    let job = site.send(&ChatKey::main(), script).await;
    let _unanswered = in_time("npm to connect", registry.accept()).await;

    site.write("same site", "").await;
    elsewhere.send_logging(&ChatKey::main(), &open_gate()).await;
    elsewhere.audit(&cluster).await;
    assert_eq!(site.job(&job).await.merge_phase, Some(MergePhase::Merging));
    cluster.workers.clear();
    cluster.add("worker").await;

    let merge = site.ended(&job).await.merge.unwrap();
    assert_eq!((merge.state, merge.problems[0].kind), (MergeState::Unmerged, DefectKind::PackagesUnresolved));
    assert!(merge.problems[0].detail.contains("time limit"), "{merge:?}");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn installs_beyond_the_disk_cap_are_evicted_and_made_again() {
    let cluster = setup().setting("PLAIT_PACKAGE_CACHE_MB", "0").start().await;
    let site = cluster.site(&[]).await;
    let job = site.run(Script::of(add("ms", "2.1.3").call("bash", bash("node -p 'require(\"ms\")(1000)'")))).await;
    assert_eq!(site.outputs(&job).await[1], "1s\n");
    until("the install is evicted", || installs(&cluster) == 0).await;
}

#[tokio::test]
async fn an_undo_makes_the_lock_file_again_and_a_write_never_does() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("package.json", MANIFEST)]).await;
    let [first, _] = add_at_once(&site, [("ms", "2.1.3"), ("is-odd", "3.0.1")]).await;
    site.client.call(UndoTurn { site_id: site.id, job_id: Some(first.job_id), chat_id: None }).await.unwrap();
    let lock = site.read("package-lock.json").await.unwrap();
    assert!(lock.contains("node_modules/is-odd") && !lock.contains("node_modules/ms"), "{lock}");

    site.write("package.json", MANIFEST).await;
    assert_eq!(site.read("package-lock.json").await.unwrap(), lock);
}

#[tokio::test]
async fn a_lock_file_that_is_outdated_again_and_again_ends_the_merge() {
    let mut cluster = setup().roles(&["worker"]).start().await;
    let site = cluster.site(&[]).await;
    let script = Script::writing("package.json", r#"{"dependencies": {"ms": "2"}}"#).then(Reply::error(401, "No"));
    let job = site.send(&ChatKey::main(), script).await;
    site.reaches(&job, JobStatus::Merging).await;
    cluster.sql.execute("UPDATE merge_requests SET relocks = 12", &[]).await.unwrap();
    cluster.add("merger").await;
    assert!(site.ended(&job).await.merge.unwrap().problems[0].detail.contains("keep changing"));
}
