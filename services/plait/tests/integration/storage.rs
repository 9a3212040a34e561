//! Packs, the blob store and compaction, judged by git itself.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use crate::prelude::*;

fn git(folder: &Path, arguments: &[&str], input: &[u8]) -> String {
    let mut git = Command::new("git");
    let mut git = git.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(input).unwrap();
    let output = git.wait_with_output().unwrap();
    assert!(output.status.success(), "git {arguments:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// Gives every stored pack to git, and returns the number of commits that it finds whole.
async fn commits_by_git(cluster: &Cluster, site: &Site) -> usize {
    let repository = open_folder();
    git(repository.path(), &["init", "--bare", "--quiet"], b"");
    for row in cluster.sql.query("SELECT bytes, blob_key FROM packs WHERE site_id = $1", &[&site.id]).await.unwrap() {
        let stored = |key: &str| std::fs::read(cluster.folder().join(format!("blobs/{key}.pack"))).unwrap();
        git(
            repository.path(),
            &["index-pack", "--stdin"],
            &row.get::<_, Option<Vec<u8>>>(0).unwrap_or_else(|| stored(row.get(1))),
        );
    }
    let head = site.client.call(ListFiles { site_id: site.id }).await.unwrap().commit.to_string();
    git(repository.path(), &["update-ref", "HEAD", &head], b"");
    git(repository.path(), &["fsck", "--strict", "--no-dangling"], b"");
    git(repository.path(), &["rev-list", "HEAD"], b"").lines().count()
}

fn noise(bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(bytes as u64);
    std::iter::repeat_with(|| random.alphanumeric()).take(bytes).collect()
}

#[tokio::test]
async fn compaction_keeps_history_running_copies_and_unmerged_changes() {
    let roomy = json!({"models": [{"id": "anthropic/scripted", "contextTokens": 1_000_000}]});
    let mut cluster = setup().models(roomy).start().await;
    // The names test git's order, in which a folder sorts as though it ended in a slash.
    let site =
        cluster.site(&[("a.b", ""), ("a/b", ""), ("a0", ""), ("page", "base\n"), ("large", &noise(2 << 20))]).await;
    let ([running, unmerged], gate, never) = (site.chats().await, Gate::default(), Gate::default());
    site.send(&running, Script::writing("running", &noise(700_000)).then(done_after(&gate))).await;
    let stopped = site.send(&unmerged, Script::writing("page", "unmerged\n").then(done_after(&never))).await;
    arrivals(&gate, 1).await;
    arrivals(&never, 1).await;
    site.write("page", "site\n").await;
    site.stop(&stopped).await;

    for number in 0..220 {
        site.write(&format!("pages/{}", number % 7), &format!("{}\n{number}", noise(2000))).await;
    }
    let compacted = "SELECT FROM sites WHERE compacted_to >= 400 AND (SELECT count(*) FROM packs) < 50";
    eventually("the site is compacted twice", async || cluster.sql.query_opt(compacted, &[]).await.unwrap()).await;
    assert_eq!(commits_by_git(&cluster, &site).await, 222);

    // Replaced blobs are deleted, and new processes must find everything in what is left.
    cluster.sql.execute("UPDATE unnamed_blobs SET delete_after = now()", &[]).await.unwrap();
    let replaced: String = cluster.sql.query("SELECT blob_key FROM unnamed_blobs", &[]).await.unwrap()[0].get(0);
    (cluster.workers, cluster.mergers) = (Vec::new(), Vec::new());
    cluster.add("worker").await;
    cluster.add("merger").await;
    until("a replaced blob is deleted", || !cluster.folder().join(format!("blobs/{replaced}.pack")).exists()).await;
    gate.open();
    site.ended(&site.send(&unmerged, Script::default()).await).await;
    site.expect("running", noise(700_000));
    site.expect("page", "site\nunmerged\n");
    site.audit(&cluster).await;
    assert_eq!(commits_by_git(&cluster, &site).await, 224);
}

#[tokio::test]
async fn changes_that_cannot_be_merged_at_all_are_kept_and_free_the_lane() {
    let mut cluster = setup().roles(&["worker"]).start().await;
    let site = cluster.site(&[("large", &noise(1 << 20))]).await;
    let job = site.send(&ChatKey::main(), Script::writing("a", "kept")).await;
    site.reaches(&job, JobStatus::Merging).await;
    let (blobs, hidden) = (cluster.folder().join("blobs/sites"), cluster.folder().join("hidden"));
    std::fs::rename(&blobs, &hidden).unwrap();
    cluster.add("merger").await;
    assert_eq!(outcome(&site.ended(&job).await), (JobStatus::Finished, MergeState::Unmerged));

    std::fs::rename(&hidden, &blobs).unwrap();
    site.client.call(MergeChatChanges { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap();
    site.expect("a", "kept");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn while_storage_refuses_a_write_the_chat_is_told_and_the_worker_keeps_trying() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let events = http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id)).bearer_auth(&cluster.token);
    let (mut events, in_the_way) = (Stream::of(events.send().await.unwrap()), cluster.folder().join("blobs/sites"));
    std::fs::write(&in_the_way, "").unwrap();
    site.send(&ChatKey::main(), Script::running("seq 200000 > large")).await;
    events.until(|event| event["isUnsaved"] == true).await;
    std::fs::remove_file(in_the_way).unwrap();
    events.until(|event| event["isUnsaved"] == false).await;
    site.expect("large", (1..=200_000_u32).map(|number| format!("{number}\n")).collect::<String>());
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_lost_version_outlasts_compaction_and_goes_with_its_chat() {
    let cluster = setup().start().await;
    let (site, gate) = (cluster.site(&[]).await, Gate::default());
    let job = site.send(&ChatKey::main(), Script::writing("logo", "\0mine").then(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    site.write("logo", "\0theirs").await;
    gate.open();
    site.ended(&job).await;
    for number in 0..100 {
        site.write("counter", &number.to_string()).await;
    }
    let compacted = "SELECT FROM sites WHERE compacted_to > 0";
    eventually("the site is compacted", async || cluster.sql.query_opt(compacted, &[]).await.unwrap()).await;

    let (_cold, client) = cluster.another_api().await;
    let lost = client.call(ListLostVersions { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap().versions;
    let read = ReadLostVersion { site_id: site.id, version_id: lost[0].version_id };
    assert_eq!(client.call(read.clone()).await.unwrap().base64, "AG1pbmU=");
    client.call(ArchiveChat { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap();
    assert_eq!(refusal(client.call(read).await), "not_found");
}
