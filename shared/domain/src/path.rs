//! A path that is known to stay inside a site.

use std::{borrow::Borrow, fmt, str::FromStr};

use gix_validate::path::component;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{limits, text};

/// A path from the site's root, with `/` between folders.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct SitePath(String);

#[derive(Debug, thiserror::Error)]
#[error("the path {path:?} {problem}")]
pub struct InvalidPath {
    path: String,
    problem: &'static str,
}

impl SitePath {
    /// Words and pictures, as against code, settings and the agent's instructions.
    pub fn is_content(&self) -> bool {
        const KINDS: [&str; 10] = ["md", "txt", "csv", "pdf", "png", "jpg", "jpeg", "gif", "webp", "avif"];
        let path = self.as_str().to_lowercase();
        let name = path.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').is_some_and(|(_, kind)| KINDS.contains(&kind))
            && !["agents.md", "readme.md"].contains(&name)
            && !path.split('/').any(|part| part.starts_with('.'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last part.
    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The folders above this path, outermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = SitePath> {
        self.0.match_indices('/').map(|(end, _)| Self(self.0[..end].to_owned()))
    }

    /// `name` inside `folder`, or at the root when there is no folder.
    pub fn child(folder: Option<&SitePath>, name: &str) -> Result<Self, InvalidPath> {
        match folder {
            Some(folder) => format!("{folder}/{name}").try_into(),
            None => name.parse(),
        }
    }
}

fn problem_with(path: &str) -> Option<&'static str> {
    if path.is_empty() {
        return Some("is empty");
    }
    if path.len() > limits::PATH_BYTES {
        return Some("is longer than 1,024 bytes");
    }
    if path.starts_with('/') {
        return Some("is absolute; give it from the site's root");
    }
    if path.contains(|c: char| c.is_control() || c == '\\') {
        return Some("holds a backslash or a control character");
    }
    // An export can be unpacked on any file system, so every spelling of `.git` is refused.
    let options = component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
    path.split('/').enumerate().find_map(|(depth, part)| match part {
        _ if depth >= limits::PATH_DEPTH => Some("is more than 64 folders deep"),
        ".." => Some("leaves the site"),
        "" | "." => Some("has an empty part"),
        _ if part.len() > limits::PATH_PART_BYTES => Some("has a part longer than 255 bytes"),
        _ => component(part.into(), None, options).err().map(|_| "names .git"),
    })
}

impl TryFrom<String> for SitePath {
    type Error = InvalidPath;

    fn try_from(mut path: String) -> Result<Self, InvalidPath> {
        if path.starts_with("./") {
            path.drain(..2);
        }
        match problem_with(&path) {
            None => Ok(Self(path)),
            Some(problem) => Err(InvalidPath { path: text::head(&path, 200).to_owned(), problem }),
        }
    }
}

impl FromStr for SitePath {
    type Err = InvalidPath;

    fn from_str(path: &str) -> Result<Self, InvalidPath> {
        path.to_owned().try_into()
    }
}

impl Borrow<str> for SitePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SitePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_paths_are_kept() {
        for path in ["a", "src/[slug]/페이지.tsx", ".github/x.yml", ".gitignore", "a b/c:d", "aux.js"] {
            assert_eq!(path.parse::<SitePath>().unwrap().as_str(), path);
        }
        assert_eq!("./src/a".parse::<SitePath>().unwrap().as_str(), "src/a");
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (path, cause) in [
            ("", "empty"),
            ("/etc/passwd", "absolute"),
            ("a/../../b", "leaves the site"),
            ("a//b", "empty part"),
            ("a/", "empty part"),
            ("a\\b", "backslash"),
            ("a\0b", "control"),
            (".git/config", "names .git"),
            ("a/.GIT/x", "names .git"),
            ("git~1/x", "names .git"),
            (".git./x", "names .git"),
            (".g\u{200c}it/x", "names .git"),
            (&"a".repeat(256), "255"),
            (&"a/".repeat(64).chars().chain(['a']).collect::<String>(), "deep"),
        ] {
            let error = path.parse::<SitePath>().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
