//! One shell command in a warm checkout, with its journal write and its read-back.

use anyhow::{Result, ensure};
use plait_scripted_model::Reply;
use plait_testkit::{Script, Setup, open_folder};
use serde_json::json;

use crate::{
    git::{Repository, git, run_program},
    measure::{Cost, compare},
    sample_site::SampleSite,
};

const COMMANDS: usize = 40;
const ROUNDS: usize = 5;
const BARE_SANDBOX: [&str; 10] =
    ["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"];

pub async fn run(setup: Setup) -> Result<()> {
    let (cluster, mut rows) = (setup.in_one_process().start().await, Vec::new());
    for files in [100, 2000, 20_000] {
        let (sample, folder) = (SampleSite::with_files(files), open_folder());
        let (site, worktree) = (sample.create_in(&cluster).await, folder.path().join("work"));
        git(
            &Repository::create(folder.path(), &sample).await?.path,
            &["worktree", "add", "--quiet", "--detach", "../work", "main"],
        )
        .await?;

        let (mut own, mut peer) = (Vec::new(), Vec::new());
        for _ in 0..=ROUNDS {
            // The turn around the commands is counted too, spread over them.
            let commands =
                (0..COMMANDS).fold(Reply::default(), |reply, _| reply.call("bash", json!({"command": "true"})));
            let running = async {
                let job = site.run(Script::of(commands)).await;
                ensure!(
                    cluster.model.last_request().last_results() == ["[no output]"; COMMANDS],
                    "a command failed: {job:?}"
                );
                Ok(())
            };
            own.push(Cost::of(COMMANDS, running).await?);
            let bare = async {
                for _ in 0..COMMANDS {
                    run_program("bwrap", &worktree, &BARE_SANDBOX).await?;
                    git(&worktree, &["status", "--porcelain"]).await?;
                }
                Ok(())
            };
            peer.push(Cost::of(COMMANDS, bare).await?.without_servers());
        }
        rows.push((
            format!("A command, {files} files"),
            "bubblewrap, then git status",
            own.split_off(1),
            peer.split_off(1),
        ));
    }
    compare(&rows);
    Ok(())
}
