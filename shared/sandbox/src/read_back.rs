//! Turns what a command did to a checkout into a new tree.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::{CStr, CString},
    ops::Bound,
};

use anyhow::{Result, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use plait_domain::{ObjectId, SitePath, limits};
use plait_repo::{Draft, Edits, Mode, Node, blob_id};
use rustix::fs::FileType;

use crate::{
    checkout::{CLOCK, Checkout, SITE, Tracked, write_node},
    folder::{About, Folder},
    watchdog::disk_use_of,
};

/// Never part of a site, whatever its `.gitignore` says.
const ALWAYS_IGNORED: [&CStr; 2] = [c"node_modules", c".git"];
const IGNORE_FILE_BYTES: u64 = 256 << 10;

/// Something that a command made and a site cannot hold.
#[derive(Debug, PartialEq, Eq)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

struct Walk<'a> {
    objects: &'a mut Draft,
    index: &'a mut BTreeMap<SitePath, Tracked>,
    indexed_at: (i64, u32),
    owner: Option<u32>,
    /// The rules of each folder from the root down that has any.
    ignore_rules: Vec<Gitignore>,
    files_seen: usize,
    folders: Vec<(String, About)>,
    edits: Edits,
    new_bytes: u64,
    scratch: Vec<(Option<SitePath>, CString)>,
    earlier_scratch: HashSet<(Option<SitePath>, CString)>,
    left_out: Vec<LeftOut>,
    disk_use: u64,
}

impl Checkout {
    /// Call once every process of the command has exited.
    pub fn read_back(&mut self, objects: &mut Draft) -> Result<(ObjectId, Vec<LeftOut>)> {
        let site = self.container()?.force_open(SITE)?;
        let mut walk = Walk {
            objects,
            index: &mut self.index,
            indexed_at: self.indexed_at,
            owner: self.owner,
            ignore_rules: Vec::new(),
            files_seen: 0,
            folders: Vec::new(),
            edits: Edits::new(),
            new_bytes: 0,
            scratch: Vec::new(),
            earlier_scratch: self.scratch.drain(..).collect(),
            left_out: Vec::new(),
            disk_use: 0,
        };
        walk.folder(&site, None, false)?;
        let Walk { folders, mut edits, scratch, left_out, disk_use, .. } = walk;
        // Files missing because someone is emptying the cache folder must not pass for the command's deletions.
        ensure!(self.container()?.about(CLOCK).is_ok() && self.path().exists(), "the checkout was deleted");

        let deleted = self.index.extract_if(.., |_, tracked| !std::mem::take(&mut tracked.is_seen));
        edits.extend(deleted.map(|(path, _)| (path, None)));
        let edited = objects.edit(self.tree, &edits)?;
        ensure!(edited.clashes.is_empty(), "{} is both a file and a folder", edited.clashes[0]);
        (self.tree, self.scratch, self.disk_use) = (edited.tree, scratch, disk_use);
        self.folders = folders;
        Ok((self.tree, left_out))
    }
}

impl Walk<'_> {
    /// An `ignored` folder is entered only for the tracked files in it.
    fn folder(&mut self, folder: &Folder, path: Option<&SitePath>, ignored: bool) -> Result<()> {
        let names = folder.names()?;
        let outer_rules = self.ignore_rules.len();
        if names.iter().any(|name| name == c".gitignore") {
            self.ignore_rules.extend(ignore_rules(folder, path)?);
        }
        let mut full_path = path.map(|path| format!("{path}/")).unwrap_or_default();
        let prefix = full_path.len();
        for name in names {
            let about = folder.about(&name)?;
            full_path.replace_range(prefix.., name.to_str().unwrap_or_default());
            if self.is_untouched(&full_path, about) {
                continue;
            }
            let child = match name.to_str().map(|name| SitePath::child(path, name)) {
                Ok(Ok(child)) => Ok(child),
                Ok(Err(invalid)) => Err(invalid.to_string()),
                Err(_) => Err("its name is not UTF-8".to_owned()),
            };
            let is_folder = about.kind == FileType::Directory;
            let shown = || path.map(|path| format!("{path}/")).unwrap_or_default() + &name.to_string_lossy();
            let tracked = child.as_ref().is_ok_and(|child| self.is_tracked(child, is_folder));
            let ignored = (is_folder || !tracked)
                && (ignored || ALWAYS_IGNORED.contains(&name.as_c_str()) || self.is_ignored(&shown(), is_folder));

            let refusal = match child {
                // Said once, since a file moved here is otherwise lost unnoticed.
                _ if ignored && !tracked => {
                    (name != c"node_modules").then(|| "it is ignored, as by .gitignore".to_owned())
                }
                Err(reason) => Some(reason),
                Ok(child) if is_folder => {
                    let kept = self.files_seen + self.scratch.len();
                    self.folder(&folder.force_open(&name)?, Some(&child), ignored)?;
                    // A folder with nothing in it is in no tree either.
                    if self.files_seen + self.scratch.len() > kept {
                        continue;
                    }
                    None
                }
                Ok(child) => match self.refusal_of(&child, &about) {
                    None => {
                        self.file(folder, &name, child, about)?;
                        continue;
                    }
                    Some(reason) => {
                        // The site keeps the version that it had, so the disk must hold that again.
                        if let Some(before) = self.index.get(&child).copied() {
                            self.restore(folder, child, before.node)?;
                            self.left_out.push(LeftOut { path: shown(), reason });
                            continue;
                        }
                        Some(reason)
                    }
                },
            };
            let is_news = |_: &String| !self.earlier_scratch.contains(&(path.cloned(), name.clone()));
            self.left_out.extend(refusal.filter(is_news).map(|reason| LeftOut { path: shown(), reason }));
            self.disk_use = self.disk_use.saturating_add(disk_use_of(folder, &name, 0));
            self.scratch.push((path.cloned(), name));
        }
        self.ignore_rules.truncate(outer_rules);
        self.folders.push((path.map_or(SITE.to_owned(), |path| format!("{SITE}/{path}")), folder.about_itself()?));
        Ok(())
    }

    /// The case of nearly every file, so it allocates nothing.
    fn is_untouched(&mut self, path: &str, about: About) -> bool {
        let is_same = |tracked: &&mut Tracked| tracked.about == about && about.changed_at < self.indexed_at;
        let Some(tracked) = self.index.get_mut(path).filter(is_same) else { return false };
        tracked.is_seen = true;
        (self.files_seen, self.disk_use) = (self.files_seen + 1, self.disk_use.saturating_add(about.disk_use()));
        true
    }

    fn track(&mut self, path: SitePath, node: Node, about: About) {
        (self.files_seen, self.disk_use) = (self.files_seen + 1, self.disk_use.saturating_add(about.disk_use()));
        self.index.insert(path, Tracked { node, about, is_seen: true });
    }

    fn file(&mut self, folder: &Folder, name: &CStr, path: SitePath, about: About) -> Result<()> {
        let before = self.index.get(&path);
        let mode = match about.kind {
            FileType::Symlink => Mode::Symlink,
            _ if about.executable => Mode::Executable,
            _ => Mode::File,
        };
        let content = folder.read(name, &about)?;
        let node = Node { mode, id: blob_id(&content)? };
        if before.is_none_or(|before| before.node != node) {
            self.new_bytes += about.size;
            self.objects.write_blob(content.into())?;
            self.edits.insert(path.clone(), Some(node));
        }
        // No tree records a hard link or other permissions, so the next chat here must not meet them.
        if !about.is_plain {
            return self.restore(folder, path, node);
        }
        self.track(path, node, about);
        Ok(())
    }

    fn restore(&mut self, folder: &Folder, path: SitePath, node: Node) -> Result<()> {
        let about = write_node(folder, path.name(), node, self.objects, self.owner)?;
        self.track(path, node, about);
        Ok(())
    }

    fn refusal_of(&self, path: &SitePath, about: &About) -> Option<String> {
        let before = self.index.get(path);
        let reason = if before.is_some_and(|before| before.about == *about) {
            return None;
        } else if !matches!(about.kind, FileType::RegularFile | FileType::Symlink) {
            "it is not a regular file".to_owned()
        } else if about.size > limits::FILE_BYTES as u64 {
            format!("at {} MB it is over the limit of {} MB for a file", about.size >> 20, limits::FILE_BYTES >> 20)
        } else if self.new_bytes + about.size > limits::ARCHIVE_BYTES as u64 {
            format!("one command can write {} MB to a site", limits::ARCHIVE_BYTES >> 20)
        } else if before.is_none() && self.index.len() >= limits::FILES_PER_SITE {
            format!("a site can hold {} files", limits::FILES_PER_SITE)
        } else {
            return None;
        };
        Some(reason)
    }

    fn is_tracked(&self, path: &SitePath, is_folder: bool) -> bool {
        if !is_folder {
            return self.index.contains_key(path);
        }
        let prefix = format!("{path}/");
        let mut from_here = self.index.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from_here.next().is_some_and(|(first, _)| first.as_str().starts_with(&prefix))
    }

    /// The innermost rule that speaks of the path decides.
    fn is_ignored(&self, path: &str, is_folder: bool) -> bool {
        let path = format!("/{path}");
        let mut verdicts = self.ignore_rules.iter().rev().map(|rules| rules.matched(&path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn ignore_rules(folder: &Folder, path: Option<&SitePath>) -> Result<Option<Gitignore>> {
    let about = folder.about(c".gitignore")?;
    if about.kind != FileType::RegularFile || about.size > IGNORE_FILE_BYTES {
        return Ok(None);
    }
    let mut rules = GitignoreBuilder::new(format!("/{}", path.map_or("", SitePath::as_str)));
    for line in String::from_utf8_lossy(&folder.read(c".gitignore", &about)?).trim_start_matches('\u{feff}').lines() {
        // Git passes over a malformed pattern too.
        let _ = rules.add_line(None, line);
    }
    Ok(rules.build().ok())
}
