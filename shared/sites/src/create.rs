//! Makes a site from a set of files.

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use plait_accounts::audit;
use plait_credits::quota;
use plait_db::{SiteTx, site_columns};
use plait_domain::{SiteId, SitePath, Teammate, Terms, limits};
use plait_protocol::{Refusal, check_text};
use plait_repo::{Commit, Draft, EMPTY_TREE, Edits, Mode, Node};
use serde_json::json;

use crate::{Platform, packs};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The site counts as built.
    Files,
    Template,
}

#[derive(Clone)]
pub struct NewFile {
    pub path: SitePath,
    pub mode: Mode,
    pub content: Bytes,
}

/// The site exists once the returned transaction commits.
pub async fn begin_site(
    platform: &Platform,
    creator: Teammate,
    name: &str,
    origin: Origin,
    files: Vec<NewFile>,
) -> Result<SiteTx> {
    let (workspace, is_built) = (creator.workspace, origin == Origin::Files);
    check_text("name", name, limits::NAME_CHARS)?;
    let too_many = || Refusal::InvalidInput(format!("A site can hold {} files.", limits::FILES_PER_SITE));
    ensure!(files.len() <= limits::FILES_PER_SITE, too_many());

    let mut objects = Draft::new(platform.cache.empty());
    let (commit, tree) = objects
        .on_own_thread(|objects| {
            let mut edits = Edits::new();
            for NewFile { path, mode, content } in files {
                edits.insert(path, Some(Node { mode, id: objects.write_blob(content)? }));
            }
            let edited = objects.edit(EMPTY_TREE, &edits)?;
            if let Some(path) = edited.clashes.first() {
                bail!(Refusal::InvalidInput(format!("{path} is given as both a file and a folder.")));
            }
            let commit = Commit { tree: edited.tree, parent: None, message: "Create the site" };
            Ok((objects.write_commit(&commit)?, edited.tree))
        })
        .await?;

    let site = SiteId::generate();
    let mut pack = packs::stage(platform, site, &objects, commit).await?;
    let mut tx = platform.db.begin().await?;
    let terms = quota::admit_site(&mut tx, workspace, pack.size()).await?;
    audit::record(&mut tx, &creator.caller, workspace, "site.created", json!({"siteId": site, "name": name}));
    let sql = concat!(
        "INSERT INTO sites AS s (id, workspace_id, name, head_commit, head_tree, is_built, open_chats, running_chats,
             workspace_bytes, slug, template_tree)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, CASE WHEN NOT $6 THEN $5::bytea END) RETURNING ",
        site_columns!()
    );
    let Terms { open_chats, running_chats, workspace_bytes, .. } = &terms;
    let row = tx
        .query_one(
            sql,
            &[
                &site,
                &workspace,
                &name,
                &commit,
                &tree,
                &is_built,
                open_chats,
                running_chats,
                workspace_bytes,
                &plait_domain::slug_for(name, site),
            ],
        )
        .await?;
    let mut tx = platform.db.adopt(tx, &row);
    pack.attach(&mut tx);
    Ok(tx)
}

/// The merged files of `site`, ready to start another from.
pub async fn files_of(platform: &Platform, site: SiteId) -> Result<Vec<NewFile>> {
    let (site, mut objects) = packs::open_head(platform, site).await?;
    let reading = objects.on_own_thread(move |objects| {
        let mut bytes = 0;
        let read = |(path, Node { mode, id })| {
            let content = objects.read(id)?;
            bytes += content.len();
            let limit = limits::ARCHIVE_BYTES;
            ensure!(bytes <= limit, Refusal::TooLarge { what: "A site to duplicate".to_owned(), limit });
            Ok(NewFile { path, mode, content })
        };
        objects.files(site.head_tree)?.into_iter().map(read).collect()
    });
    reading.await
}
