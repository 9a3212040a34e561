//! The git command line, as durable as Plait and otherwise set up for speed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use tokio::{process::Command, sync::Mutex};

use crate::sample_site::SampleSite;

pub struct Repository {
    /// Bare, with the branch `main`.
    pub path: PathBuf,
    landing: Mutex<()>,
}

pub async fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    run_program("git", folder, arguments).await
}

pub async fn run_program(program: &str, folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(program);
    command.current_dir(folder).args(arguments).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command.output().await?;
    ensure!(output.status.success(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

impl Repository {
    pub async fn create(folder: &Path, site: &SampleSite) -> Result<Self> {
        let (path, files) = (folder.join("site.git"), folder.join("first"));
        for (name, content) in &site.files {
            fs::create_dir_all(files.join(name).parent().unwrap_or(&files))?;
            fs::write(files.join(name), content)?;
        }
        git(folder, &["init", "--bare", "--initial-branch=main", "site.git"]).await?;
        for setting in
            [["user.name", "Peer"], ["user.email", "peer@localhost"], ["maintenance.auto", "false"], ["gc.auto", "0"]]
        {
            git(&path, &["config", setting[0], setting[1]]).await?;
        }
        for step in [&["add", "--all"][..], &["commit", "--quiet", "--message=First"], &["gc", "--quiet"]] {
            git(&files, &[&["--git-dir=../site.git", "--work-tree=."], step].concat()).await?;
        }
        git(&path, &["config", "core.fsync", "objects,reference"]).await?;
        fs::remove_dir_all(files)?;
        Ok(Self { path, landing: Mutex::new(()) })
    }

    /// Merges with no checkout, which is git's fastest way.
    pub async fn land(&self, commit: &str) -> Result<()> {
        let _one_at_a_time = self.landing.lock().await;
        let tree = git(&self.path, &["merge-tree", "--write-tree", "main", commit]).await?;
        let merged = git(&self.path, &["commit-tree", &tree, "-p", "main", "-m", "Merge"]).await?;
        git(&self.path, &["update-ref", "refs/heads/main", &merged]).await.map(drop)
    }
}
