//! What a preview shows: the merged site, with the live chat's unfinished changes on top.

use anyhow::Result;
use plait_domain::{ObjectId, SiteCopy, SitePath, WorkspaceId};
use plait_merge::{Sides, leftover_markers, merge_trees};
use plait_repo::Draft;
use plait_sites::{Platform, packs};
use plait_turns::{Queues, preview_checks::Check};

use crate::Claim;

const PACKAGE_FILES: [&str; 9] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    ".npmrc",
];

#[derive(Clone)]
pub struct View {
    pub workspace: WorkspaceId,
    pub objects: Draft,
    pub tree: ObjectId,
    /// The turns that wait for this preview's check. `tree` includes their landings.
    pub checks: Vec<Check>,
    pub last_event: i64,
}

impl Claim {
    /// `None` once the preview is no longer this claim's.
    pub async fn view(&self, platform: &Platform) -> Result<Option<View>> {
        let held = "SELECT FROM previews WHERE site_id = $1 AND claim = $2";
        let (site, queues, held) = Queues::read(&platform.db, self.site, (held, &[&self.site, &self.secret])).await?;
        if held.is_empty() {
            return Ok(None);
        }
        let mut objects = packs::open(platform, &site).await?;
        let tree = match queues.live_turn(&site).and_then(|turn| turn.copy) {
            Some(copy) => {
                objects.on_own_thread(move |objects| with_live_changes(objects, site.head_tree, copy)).await?
            }
            None => site.head_tree,
        };
        Ok(Some(View {
            workspace: site.workspace,
            objects,
            tree,
            checks: queues.preview_checks(),
            last_event: site.last_event,
        }))
    }
}

/// A file that conflicts, or may not be shown, keeps its merged version.
fn with_live_changes(objects: &mut Draft, head: ObjectId, copy: SiteCopy) -> Result<ObjectId> {
    let Some(base) = objects.find_tree_of(copy.base)? else { return Ok(head) };
    let mut changes = {
        let merged = merge_trees(objects, Sides { base, site: head, chat: copy.tree })?;
        objects.diff(head, merged.tree)?
    };
    let marked = leftover_markers(objects, &changes)?;
    changes.retain(|change| is_shown_live(&change.path) && !marked.iter().any(|defect| defect.path == change.path));
    Ok(objects.edit(head, &changes.into_iter().map(|change| (change.path, change.new)).collect())?.tree)
}

fn is_shown_live(path: &SitePath) -> bool {
    !PACKAGE_FILES.contains(&path.name()) && !path.name().starts_with(".env") && !path.name().ends_with(".env")
}
