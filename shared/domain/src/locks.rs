//! The files and folders of a site that are a person's.

use std::{collections::BTreeSet, ops::Bound};

use crate::SitePath;

#[derive(Clone, Debug, Default)]
pub struct Locks(pub BTreeSet<SitePath>);

impl Locks {
    pub fn covers(&self, path: &SitePath) -> bool {
        !self.0.is_empty() && (self.0.contains(path) || path.ancestors().any(|folder| self.0.contains(&folder)))
    }

    /// Whether a file at `path` is locked, or would stand where a locked path needs a folder.
    pub fn forbids(&self, path: &SitePath) -> bool {
        let folder = format!("{path}/");
        let next = self.0.range::<str, _>((Bound::Included(folder.as_str()), Bound::Unbounded)).next();
        self.covers(path) || next.is_some_and(|lock| lock.as_str().starts_with(&folder))
    }
}
