//! Reads the merged site.

use std::collections::HashMap;

use anyhow::Result;
use plait_domain::{Actor, ObjectId, SiteId, SitePath};
use plait_protocol::{
    Refusal,
    files::{Diff, Owner},
    sites::{File, FileContent, FileList, ReadFile},
};
use plait_repo::{Draft, EMPTY_TREE};

use crate::{Platform, locks, packs};

const DIFF_FILES: usize = 300;
const DIFF_BYTES_PER_FILE: usize = 200_000;
const DIFF_BYTES: usize = 4 << 20;

pub async fn list_files(platform: &Platform, actor: Actor) -> Result<FileList> {
    let (site, mut objects) = packs::open_head(platform, actor.site).await?;
    let template = platform.db.query_opt("SELECT template_tree FROM sites WHERE id = $1", &[&site.id]).await?;
    let (template, locks) = (template.and_then(|row| row.get(0)), locks::of(&platform.db, &site).await?);
    let listing = objects.on_own_thread(move |objects| {
        let untouched: HashMap<_, _> = objects.files(template.unwrap_or(EMPTY_TREE))?.into_iter().collect();
        let file = |(path, node)| match () {
            () if locks.covers(&path) => File { path, owner: Owner::User },
            () if untouched.get(&path) == Some(&node) => File { path, owner: Owner::Template },
            () => File { path, owner: Owner::Ai },
        };
        Ok(objects.files(site.head_tree)?.into_iter().map(file).collect())
    });
    Ok(FileList { commit: site.head_commit, files: listing.await? })
}

/// `trees` gives the older tree and the newer.
pub async fn diff(
    platform: &Platform,
    site: SiteId,
    trees: impl FnOnce(&Draft) -> Result<[ObjectId; 2]> + Send + 'static,
) -> Result<Diff> {
    let (_, mut objects) = packs::open_head(platform, site).await?;
    let comparing = objects.on_own_thread(move |objects| {
        let [old, new] = trees(objects)?;
        let changes = objects.diff_first(old, new, DIFF_FILES + 1)?;
        let (mut diff, mut room) = (Diff { files: Vec::new(), has_more: changes.len() > DIFF_FILES }, DIFF_BYTES);
        for change in changes.into_iter().take(DIFF_FILES) {
            let file = objects.describe(change, DIFF_BYTES_PER_FILE.min(room))?;
            room -= file.diff.as_ref().map_or(0, String::len);
            diff.files.push(file);
        }
        Ok(diff)
    });
    comparing.await
}

/// A symbolic link reads as its target's path, as in git.
pub async fn read_file(platform: &Platform, actor: Actor, input: ReadFile) -> Result<FileContent> {
    read_text(platform, actor.site, None, input.path).await
}

/// From `tree`, or else from the merged site.
pub async fn read_text(
    platform: &Platform,
    site: SiteId,
    tree: Option<ObjectId>,
    path: SitePath,
) -> Result<FileContent> {
    let (site, mut objects) = packs::open_head(platform, site).await?;
    let reading = objects.on_own_thread(move |objects| {
        let file = objects.find_file(tree.unwrap_or(site.head_tree), &path)?.ok_or(Refusal::NotFound("file"))?;
        let content = String::from_utf8(objects.read(file.id)?.into()).map_err(|_| Refusal::NotText)?;
        Ok(FileContent { content })
    });
    reading.await
}
