//! Landings per second on one busy site: a backlog of three-file merges, each on a head that has moved.

use std::{fs, time::Duration};

use anyhow::{Result, ensure};
use plait_domain::ChatKey;
use plait_protocol::{chats::ClearSiteChat, jobs::UndoTurn};
use plait_scripted_model::Reply;
use plait_testkit::{Cluster, Script, Setup, eventually, open_folder};
use serde_json::json;

use crate::{
    git::{Repository, git},
    measure::{Cost, compare},
    sample_site::SampleSite,
};

const FILES: usize = 2000;
const BACKLOG: usize = 200;
const ROUNDS: usize = 3;

pub async fn run(setup: Setup) -> Result<()> {
    let (cluster, sample) = (setup.start().await, SampleSite::with_files(FILES));
    let (mut own, mut peer) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        own.push(plait(&cluster, &sample).await?);
        peer.push(plumbing(&sample).await?);
    }
    compare(&[("A landing, 2,000 files".to_owned(), "merge-tree, commit-tree, update-ref", own, peer)]);
    Ok(())
}

/// Three files that no other change touches, in three folders.
fn edited(sample: &SampleSite, change: usize) -> impl Iterator<Item = (&str, String)> {
    (0..3)
        .map(move |part| &sample.files[(change * 3 + part) * 101 % FILES])
        .map(|(path, text)| (path.as_str(), format!("{text}// more\n")))
}

/// Only undos can queue by the hundred and still take the whole three-way merge, so they are the backlog.
async fn plait(cluster: &Cluster, sample: &SampleSite) -> Result<Cost> {
    let site = sample.create_in(cluster).await;
    let mut jobs = Vec::new();
    for change in 0..BACKLOG {
        let writes = edited(sample, change).fold(Reply::default(), |reply, (path, content)| {
            reply.call("write_file", json!({"path": path, "content": content}))
        });
        jobs.push(site.run(Script::of(writes)).await.job_id);
        site.client.call(ClearSiteChat { site_id: site.id, chat_id: ChatKey::main() }).await?;
    }
    let waiting = async || {
        cluster.sql.query_one("SELECT count(*) FROM merge_requests", &[]).await.map_or(-1, |row| row.get::<_, i64>(0))
    };

    // The node that holds the waiting requests is killed, so that only landing is timed.
    let (api, client) = cluster.another_api().await;
    cluster.mergers[0].freeze();
    for job_id in jobs {
        let (client, site_id) = (client.clone(), site.id);
        tokio::spawn(async move { client.call(UndoTurn { site_id, job_id: Some(job_id), chat_id: None }).await });
    }
    eventually("the backlog is queued", async || (waiting().await == BACKLOG as i64).then_some(())).await;
    drop(api);
    let draining = async {
        cluster.mergers[0].wake();
        while waiting().await != 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    };
    let cost = Cost::of(BACKLOG, draining).await?;
    ensure!(site.exported().await.values().all(|content| !content.ends_with(b"// more\n")), "an undo did not land");
    Ok(cost)
}

async fn plumbing(sample: &SampleSite) -> Result<Cost> {
    let folder = open_folder();
    let (repository, worktree) = (Repository::create(folder.path(), sample).await?, folder.path().join("work"));
    git(&repository.path, &["worktree", "add", "--quiet", "--detach", "../work", "main"]).await?;
    let mut commits = Vec::new();
    for change in 0..BACKLOG {
        git(&worktree, &["reset", "--quiet", "--hard", "main"]).await?;
        edited(sample, change).try_for_each(|(path, content)| fs::write(worktree.join(path), content))?;
        git(&worktree, &["commit", "--quiet", "--all", "--message=Change"]).await?;
        commits.push(git(&worktree, &["rev-parse", "HEAD"]).await?);
    }
    let landing = async {
        for commit in &commits {
            repository.land(commit).await?;
        }
        Ok(())
    };
    let cost = Cost::of(BACKLOG, landing).await?;
    ensure!(
        git(&repository.path, &["grep", "-l", "// more", "main"]).await?.lines().count() == 3 * BACKLOG,
        "a change did not land"
    );
    Ok(cost.without_servers())
}
