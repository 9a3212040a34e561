//! Listing and searching.

use plait_domain::{SitePath, text};
use plait_repo::{
    Mode, Node,
    search::{LINE_BYTES, Line},
};
use regex::RegexBuilder;
use serde::Deserialize;

use super::{Done, Failed, Files, ToolRun, files::site_path, mistake};
use crate::listing::listing;

const LISTED_FILES: usize = 1000;
const MATCHES: usize = 100;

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
        let (path, node) = self.start_at(path)?;
        let (found, has_more) =
            self.objects.search(path.as_ref(), node, &regex, MATCHES.min(self.output_bytes / LINE_BYTES))?;
        let mut lines: Vec<_> =
            found.iter().map(|Line { path, number, text }| format!("{path}:{number}:{text}")).collect();
        if has_more {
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
