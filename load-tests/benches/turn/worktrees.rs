//! The peer: a git worktree for each chat. It pays for no queue, database, history or events.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::Mutex;

use super::{
    CHATS,
    work::{MARK, Messages, Model, edited_ending, paths_in},
};
use crate::{
    git::{Repository, git},
    sample_site::{LAST_LINE, SampleSite},
};

pub struct Worktrees {
    repository: Repository,
    folder: TempDir,
    messages: Messages,
    http: reqwest::Client,
    model_url: String,
    /// Git cannot add or remove two worktrees at once. Their files are written and deleted outside this lock.
    listing: Mutex<()>,
    landings: Cell<u32>,
    /// For reused and for fresh worktrees: turns, and those during which the head moved.
    merges: [Cell<(u32, u32)>; 2],
}

impl Worktrees {
    pub async fn create(folder: TempDir, site: &SampleSite, model: &Model) -> Result<Self> {
        let peer = Self {
            repository: Repository::create(folder.path(), site).await?,
            folder,
            messages: Messages::new(site),
            http: reqwest::Client::builder().no_proxy().build()?,
            model_url: format!("{}/chat/completions", model.url),
            listing: Mutex::new(()),
            landings: Cell::new(0),
            merges: Default::default(),
        };
        for chat in 0..CHATS {
            peer.add(&format!("reused{chat}")).await?;
        }
        Ok(peer)
    }

    pub async fn run(&self, turns: usize, fresh: bool) -> Result<()> {
        let chat = async |chat| {
            for _ in 0..turns {
                if fresh {
                    let worktree = self.add(&format!("fresh{chat}")).await?;
                    self.turn(&worktree, chat, fresh).await?;
                    tokio::task::spawn_blocking(|| fs::remove_dir_all(worktree)).await??;
                    let _alone = self.listing.lock().await;
                    git(&self.repository.path, &["worktree", "prune"]).await?;
                } else {
                    self.turn(&self.folder.path().join(format!("reused{chat}")), chat, fresh).await?;
                }
            }
            anyhow::Ok(())
        };
        try_join_all((0..CHATS).map(chat)).await.map(drop)
    }

    /// Checks that every edit landed. Returns the share of turns during which the head had moved.
    pub async fn check(&self, fresh: bool) -> Result<f64> {
        self.messages.check(git(&self.repository.path, &["grep", "-h", MARK, "main"]).await?.lines().count())?;
        let (turns, moved) = self.merges[usize::from(fresh)].get();
        Ok(f64::from(moved) / f64::from(turns))
    }

    async fn add(&self, name: &str) -> Result<PathBuf> {
        let _alone = self.listing.lock().await;
        let path = format!("../{name}");
        git(&self.repository.path, &["worktree", "add", "--quiet", "--detach", "--no-checkout", &path, "main"]).await?;
        Ok(self.folder.path().join(name))
    }

    async fn turn(&self, worktree: &Path, chat: usize, fresh: bool) -> Result<()> {
        let (message, landings_before) = (self.messages.next(chat), self.landings.get());
        git(worktree, &["reset", "--quiet", "--hard", "main"]).await?;
        let asked = json!({"role": "user", "content": message});
        self.ask(json!([asked]), "edit_file").await?;
        for path in paths_in(&message).context("the message names no file")? {
            let path = worktree.join(path);
            fs::write(&path, fs::read_to_string(&path)?.replacen(LAST_LINE, &edited_ending(), 1))?;
        }
        self.ask(json!([asked, {"role": "assistant", "content": "Edited."}]), "Done.").await?;

        git(worktree, &["commit", "--quiet", "--all", "--message=Turn"]).await?;
        let name = worktree.file_name().unwrap_or_default().to_string_lossy();
        self.repository.land(&format!("worktrees/{name}/HEAD")).await?;
        self.merges[usize::from(fresh)]
            .update(|(turns, moved)| (turns + 1, moved + u32::from(self.landings.get() > landings_before)));
        self.landings.update(|landings| landings + 1);
        Ok(())
    }

    async fn ask(&self, messages: serde_json::Value, expected: &str) -> Result<()> {
        let body = json!({"model": "scripted", "stream": true, "messages": messages});
        let answer = self.http.post(&self.model_url).json(&body).send().await?.text().await?;
        ensure!(answer.contains(expected), "the model answered {answer}");
        Ok(())
    }
}
