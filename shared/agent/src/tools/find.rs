//! Listing and searching.

use std::ops::ControlFlow;

use plait_domain::{SitePath, text};
use plait_repo::{EMPTY_TREE, Mode, Node, text::decode};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::{Done, Failed, Files, ToolRun, files::site_path, mistake};
use crate::listing::listing;

const LISTED_FILES: usize = 1000;
const MATCHES: usize = 100;
const LINE_BYTES: usize = 300;

#[derive(Deserialize)]
pub(super) struct List {
    path: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Search {
    pattern: String,
    path: Option<String>,
}

impl Files<'_> {
    pub(super) fn list(&self, List { path }: List) -> ToolRun {
        let ((path, node), most) = (self.start_at(path)?, LISTED_FILES.min(self.output_bytes / 50));
        let output = match &path {
            Some(path) if !node.is_folder() => path.to_string(),
            Some(path) => listing(self.objects, node.id, &format!("{path}/"), most)?,
            None => listing(self.objects, node.id, "", most)?,
        };
        Ok(Done::new(format!("Listed {}", path.as_ref().map_or("the site's files", SitePath::as_str)), output))
    }

    pub(super) fn search(&self, Search { pattern, path }: Search) -> ToolRun {
        let regex = RegexBuilder::new(&pattern).multi_line(true).crlf(true).build();
        let regex =
            regex.or_else(|error| mistake(format!("Invalid pattern: {}", text::head(&error.to_string(), 500))))?;
        let (mut lines, most) = (Vec::new(), MATCHES.min(self.output_bytes / LINE_BYTES));
        let mut search_file = |path: &SitePath, node: Option<Node>| {
            Ok(match node.filter(|node| node.mode != Mode::Symlink) {
                Some(node) => matching_lines(&regex, path, &self.objects.read(node.id)?, &mut lines, most),
                None => ControlFlow::Continue(()),
            })
        };
        let searched = match self.start_at(path)? {
            (Some(path), node) if !node.is_folder() => search_file(&path, Some(node))?,
            (path, node) => {
                let visit = &mut |file: plait_repo::Change| search_file(&file.path, file.new);
                self.objects.each_change(path.as_ref(), EMPTY_TREE, node.id, visit)?
            }
        };
        if searched.is_break() {
            lines.push("[more lines match; narrow the pattern or the path]".to_owned());
        }
        let output = if lines.is_empty() { "No line matches.".to_owned() } else { lines.join("\n") };
        Ok(Done::new(format!("Searched for {}", text::one_line(&pattern, 80)), output))
    }

    fn start_at(&self, path: Option<String>) -> Result<(Option<SitePath>, Node), Failed> {
        match path.as_deref().unwrap_or_default().trim_end_matches('/') {
            "" | "." | "/site" => Ok((None, Node { mode: Mode::Folder, id: self.tree })),
            path => {
                let path = site_path(path)?;
                let Some(node) = self.objects.find(self.tree, &path)? else {
                    return mistake(format!("{path} does not exist."));
                };
                Ok((Some(path), node))
            }
        }
    }
}

/// Breaks off at the first match that does not fit.
fn matching_lines(
    regex: &Regex,
    path: &SitePath,
    content: &[u8],
    found: &mut Vec<String>,
    most: usize,
) -> ControlFlow<()> {
    let Some(content) = decode(content).filter(|content| regex.is_match(content)) else {
        return ControlFlow::Continue(());
    };
    for (index, line) in content.lines().enumerate() {
        let Some(hit) = regex.find(line) else { continue };
        if found.len() == most {
            return ControlFlow::Break(());
        }
        // In a minified file the match may lie far from the line's start.
        let from = if hit.end() > LINE_BYTES { line.floor_char_boundary(hit.start().saturating_sub(80)) } else { 0 };
        found.push(format!("{path}:{}:{}", index + 1, text::head(&line[from..], LINE_BYTES)));
    }
    ControlFlow::Continue(())
}
