//! Reads the merged site.

use anyhow::Result;
use plait_domain::Actor;
use plait_protocol::{
    Refusal,
    sites::{File, FileContent, FileList, ReadFile},
};

use crate::{Platform, packs};

pub async fn list_files(platform: &Platform, actor: Actor) -> Result<FileList> {
    let (site, mut objects) = packs::open_head(platform, actor.site).await?;
    let files = objects.on_own_thread(move |objects| objects.files(site.head_tree)).await?;
    Ok(FileList { commit: site.head_commit, files: files.into_iter().map(|(path, _)| File { path }).collect() })
}

/// A symbolic link reads as its target's path, as in git.
pub async fn read_file(platform: &Platform, actor: Actor, input: ReadFile) -> Result<FileContent> {
    let (site, mut objects) = packs::open_head(platform, actor.site).await?;
    let reading = objects.on_own_thread(move |objects| {
        let file = objects.find_file(site.head_tree, &input.path)?.ok_or(Refusal::NotFound("file"))?;
        let content = String::from_utf8(objects.read(file.id)?.into()).map_err(|_| Refusal::NotText)?;
        Ok(FileContent { content })
    });
    reading.await
}
