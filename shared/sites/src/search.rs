//! Searches the merged site.

use anyhow::Result;
use plait_protocol::{
    check_text,
    files::{Match, Matches, SearchFiles},
};
use plait_repo::{Mode, Node, search::Line};
use regex::RegexBuilder;

use crate::{Platform, packs};

const MATCHES: usize = 200;
const TEXT_CHARS: usize = 500;

pub async fn search_files(platform: &Platform, SearchFiles { site_id, text }: SearchFiles) -> Result<Matches> {
    check_text("text", &text, TEXT_CHARS)?;
    let (site, mut objects) = packs::open_head(platform, site_id).await?;
    let searching = objects.on_own_thread(move |objects| {
        let regex = RegexBuilder::new(&regex::escape(&text)).case_insensitive(true).build()?;
        objects.search(None, Node { mode: Mode::Folder, id: site.head_tree }, &regex, MATCHES)
    });
    let (found, has_more) = searching.await?;
    Ok(Matches {
        matches: found.into_iter().map(|Line { path, number, text }| Match { path, line: number, text }).collect(),
        has_more,
    })
}
