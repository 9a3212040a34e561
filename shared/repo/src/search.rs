//! Finds lines in a tree's text files.

use std::ops::ControlFlow;

use anyhow::Result;
use plait_domain::{SitePath, text::head};
use regex::Regex;

use crate::{Draft, EMPTY_TREE, Mode, Node, text::decode};

pub const LINE_BYTES: usize = 300;

pub struct Line {
    pub path: SitePath,
    /// From 1.
    pub number: usize,
    pub text: String,
}

impl Draft {
    /// The first `most` matching lines of the file or folder `node`, which lies at `path`, and whether there are more.
    pub fn search(&self, path: Option<&SitePath>, node: Node, regex: &Regex, most: usize) -> Result<(Vec<Line>, bool)> {
        let mut found = Vec::new();
        let mut search_file = |path: &SitePath, node: Option<Node>| {
            Ok(match node.filter(|node| node.mode != Mode::Symlink) {
                Some(node) => matching_lines(regex, path, &self.read(node.id)?, &mut found, most),
                None => ControlFlow::Continue(()),
            })
        };
        let searched = match path {
            Some(path) if !node.is_folder() => search_file(path, Some(node))?,
            _ => self.each_change(path, EMPTY_TREE, node.id, &mut |file| search_file(&file.path, file.new))?,
        };
        Ok((found, searched.is_break()))
    }
}

/// Breaks off at the first match that does not fit.
fn matching_lines(
    regex: &Regex,
    path: &SitePath,
    content: &[u8],
    found: &mut Vec<Line>,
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
        found.push(Line { path: path.clone(), number: index + 1, text: head(&line[from..], LINE_BYTES).to_owned() });
    }
    ControlFlow::Continue(())
}
