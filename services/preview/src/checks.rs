//! Finds the errors that a turn's landing brought to the site, and only those.

use std::collections::HashSet;

use anyhow::Result;
use plait_domain::{ObjectId, SiteId, SitePath};
use plait_previews::View;
use plait_protocol::context::PageError;
use plait_turns::preview_checks::{self, Check};
use plait_workshop::{Fault, Itinerary, Purpose, Source};
use tokio::sync::watch;

use crate::{
    Node,
    guests::{Phase, Reception},
    hosting::source_of,
};

const CHANGED_PAGES: usize = 3;
const FOLLOWED_LINKS: usize = 3;

struct Checker<'a> {
    node: &'a Node,
    reception: &'a Reception,
    /// The keys of errors that a commit is known to have, for which the next landing is not to blame.
    known: Option<(ObjectId, HashSet<String>)>,
}

/// Never returns while `shown` has a sender.
pub(crate) async fn run(node: &Node, site: SiteId, reception: &Reception, mut shown: watch::Receiver<View>) {
    let (mut checker, mut done) = (Checker { node, reception, known: None }, Vec::new());
    loop {
        let next = |view: &View| view.checks.iter().find(|check| !done.contains(*check)).cloned();
        let Ok(view) = shown.wait_for(|view| next(view).is_some()).await.map(|view| view.clone()) else { return };
        let Some(check) = next(&view) else { continue };
        // A check that cannot be made must not cost a model call.
        let warn = |error: &anyhow::Error| tracing::warn!("the preview of site {site} was not checked: {error:#}");
        let faults = checker.new_errors(&view, &check).await.inspect_err(warn).unwrap_or_default();
        let errors =
            faults.into_iter().map(|Fault { message, page, key }| (key, PageError { message, page })).collect();
        plait_db::report(preview_checks::settle(&node.platform.db, site, &check, errors).await);
        done.retain(|earlier| view.checks.contains(earlier));
        done.push(check);
    }
}

impl Checker<'_> {
    /// The running server gives the usual answer quickly. It also shows other chats' work, so it can clear a turn but
    /// never blame one: for that, the landing and its parent each get a server of their own.
    async fn new_errors(&mut self, view: &View, Check { commit, landed, .. }: &Check) -> Result<Vec<Fault>> {
        let (workshop, source) = (&self.node.workshop, source_of(view));
        let mut pages = vec!["/".to_owned()];
        for page in landed
            .paths
            .iter()
            .filter(|path| !is_fragment(&source, path))
            .filter_map(page_of)
            .take(CHANGED_PAGES)
            .chain(self.reception.recent_pages())
        {
            pages.extend((!pages.contains(&page)).then_some(page));
        }
        let mut itinerary =
            Itinerary { pages, follow_links: FOLLOWED_LINKS, screenshot: None, purpose: Purpose::Landing };

        let phase = self.reception.phase.borrow().clone();
        if let Phase::Open(door) = phase
            && !landed.paths.iter().any(is_read_at_start)
            && let Ok(shown) = workshop.inspect(&door, &itinerary).await
        {
            let known = self
                .known
                .take()
                .filter(|(known_at, _)| *known_at == landed.parent)
                .map(|(_, keys)| keys)
                .unwrap_or_default();
            let keys: HashSet<_> = shown.errors.into_iter().map(|error| error.key).collect();
            if keys.is_subset(&known) {
                self.known = Some((*commit, keys));
                return Ok(Vec::new());
            }
        }

        let at = |commit: ObjectId| anyhow::Ok(Source { tree: source.objects.tree_of(commit)?, ..source.clone() });
        let after = workshop.inspect_apart(&at(*commit)?, &itinerary).await?;
        let is_told = |error: &Fault| landed.told.contains(&error.key);
        let mut before = Vec::new();
        if !after.errors.iter().all(is_told) {
            (itinerary.pages, itinerary.follow_links) = (after.pages, 0);
            before = workshop.inspect_apart(&at(landed.parent)?, &itinerary).await?.errors;
        }
        // A key names its file, so an error that has moved is known by its words.
        let left: Vec<_> = before.iter().filter(|old| after.errors.iter().all(|error| error.key != old.key)).collect();
        let has_moved =
            |error: &Fault| left.iter().any(|old| old.message.lines().next() == error.message.lines().next());
        let is_new =
            |error: &Fault| is_told(error) || !before.iter().any(|old| old.key == error.key) && !has_moved(error);
        let (new, old): (Vec<_>, Vec<_>) = after.errors.into_iter().partition(is_new);
        self.known = Some((*commit, old.into_iter().map(|error| error.key).collect()));
        Ok(new)
    }
}

/// The address of a file that is a page, for plain sites and those that route by file.
fn page_of(path: &SitePath) -> Option<String> {
    let (page, index) = match path.as_str().strip_prefix("src/pages/").and_then(|page| page.rsplit_once('.')) {
        Some((page, "astro" | "md" | "mdx")) => (format!("/{page}"), "/index"),
        _ if path.as_str().ends_with(".html") => {
            (format!("/{}", path.as_str().trim_start_matches("public/")), "/index.html")
        }
        _ => return None,
    };
    (!page.contains(['[', '?', '#']))
        .then(|| page.strip_suffix(index).map_or(page.clone(), |folder| format!("{folder}/")))
}

/// HTML that other pages include would fail by itself.
fn is_fragment(Source { objects, tree, .. }: &Source, path: &SitePath) -> bool {
    let start = || {
        let content = objects.read(objects.find_file(*tree, path).ok()??.id).ok()?;
        Some(String::from_utf8_lossy(&content[..content.len().min(1000)]).to_lowercase())
    };
    path.as_str().ends_with(".html")
        && !start().is_some_and(|start| start.contains("<!doctype") || start.contains("<html"))
}

/// A running dev server that is given broken settings carries on with its old ones.
fn is_read_at_start(path: &SitePath) -> bool {
    !path.as_str().contains('/') && path.as_str().contains(".config.")
}
