//! A plain directory that holds one tree, and is moved to another by their difference.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::CString,
    os::unix::fs::{DirBuilderExt, chown},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Context, Result};
use plait_domain::{ObjectId, SitePath, TurnId};
use plait_repo::{Draft, EMPTY_TREE, Mode, Node};

use crate::folder::{About, Folder, remove_folder};

/// The folder that commands see. It lies in another that they cannot, so they cannot open it to others.
pub(crate) const SITE: &str = "site";
/// A file beside it, made anew before each command to read the file system's clock.
pub(crate) const CLOCK: &str = "clock";
/// Another, where a file is written before a program that watches the folder sees it.
const INCOMING: &str = "incoming";

/// Deleted when dropped.
pub(crate) struct Checkout {
    pub container: PathBuf,
    /// A running program must never find a file missing or half written.
    pub is_watched: bool,
    pub owner: Option<u32>,
    pub tree: ObjectId,
    pub last_user: Option<TurnId>,
    /// What is on disk for each of the tree's files.
    pub index: BTreeMap<SitePath, Tracked>,
    /// Each folder as it was read back, by its path from the container.
    pub folders: Vec<(String, About)>,
    /// What a command left that is in no tree: a name, and the folder that holds it.
    pub scratch: Vec<(Option<SitePath>, CString)>,
    /// The file system's clock before the last command. A file changed in that same tick may have changed
    /// again without its ctime showing it.
    pub indexed_at: (i64, u32),
    pub disk_use: u64,
}

type Files = Vec<(SitePath, Node)>;

#[derive(Clone, Copy)]
pub(crate) struct Tracked {
    pub node: Node,
    pub about: About,
    /// Set only during a read-back, once the file has been found.
    pub is_seen: bool,
}

impl Checkout {
    pub fn create(parent: &Path, owner: Option<u32>) -> Result<Self> {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        let container = parent.join(CREATED.fetch_add(1, Ordering::Relaxed).to_string());
        std::fs::create_dir_all(parent)?;
        std::fs::DirBuilder::new().mode(0o700).create(&container)?;
        let checkout = Self {
            container,
            is_watched: false,
            owner,
            tree: EMPTY_TREE,
            last_user: None,
            index: BTreeMap::new(),
            folders: Vec::new(),
            scratch: Vec::new(),
            indexed_at: (0, 0),
            disk_use: 0,
        };
        chown(&checkout.container, owner, owner)?;
        checkout.container()?.enter_or_create(SITE, owner)?;
        Ok(checkout)
    }

    pub fn path(&self) -> PathBuf {
        self.container.join(SITE)
    }

    pub fn container(&self) -> std::io::Result<Folder> {
        Folder::open(&self.container)
    }

    /// Files that a cache cleaner took would otherwise be read back as the next command's deletions.
    /// Removing a file changes its folder, so the folders alone tell.
    pub fn is_undisturbed(&self) -> bool {
        let unchanged = |container: Folder| {
            self.folders.iter().all(|(path, was)| container.about(path).is_ok_and(|now| now == *was))
        };
        self.container().is_ok_and(unchanged)
    }

    /// A real folder, in place of any link that an earlier command left there.
    pub fn make_mount_point(&self, name: &str) -> Result<()> {
        self.make_folders(&self.container()?, name).map(drop)
    }

    pub fn hand_to(&mut self, user: TurnId) -> Result<()> {
        let container = self.container()?;
        if self.last_user.replace(user) != Some(user) {
            for (folder, name) in std::mem::take(&mut self.scratch) {
                enter(&container, folder.as_ref())?.remove(&name)?;
                remove_empty_folders(&container, folder)?;
            }
        }

        Ok(())
    }

    pub fn move_to(&mut self, objects: &Draft, tree: ObjectId) -> Result<()> {
        let container = self.container()?;
        let (removed, written) = self.difference(objects, tree)?;
        for path in removed {
            let (folder, name) = split(&path);
            enter(&container, folder.as_ref())?.remove(name)?;
            remove_empty_folders(&container, folder)?;
            self.index.remove(&path);
        }
        for batch in written.chunk_by(|(a, _), (b, _)| parent_of(a) == parent_of(b)) {
            let folder = self.make_folders(&container, parent_of(&batch[0].0))?;
            for (path, node) in batch {
                let (within, name) = if self.is_watched { (&container, INCOMING) } else { (&folder, path.name()) };
                let about =
                    write_node(within, name, *node, objects, self.owner).with_context(|| format!("writing {path}"))?;
                if self.is_watched {
                    container.rename(INCOMING, &folder, path.name())?;
                }
                self.index.insert(path.clone(), Tracked { node: *node, about, is_seen: false });
            }
        }
        self.tree = tree;

        container.remove(CLOCK)?;
        container.create_file(CLOCK, b"", false, None)?;
        self.indexed_at = container.about(CLOCK)?.changed_at;
        Ok(())
    }

    /// The paths to remove, and the files to write.
    fn difference(&self, objects: &Draft, tree: ObjectId) -> Result<(Vec<SitePath>, Files)> {
        let (mut removed, mut written) = (Vec::new(), Vec::new());
        if let Ok(changes) = objects.diff(self.tree, tree) {
            for change in changes {
                match change.new {
                    Some(node) => written.push((change.path, node)),
                    None => removed.push(change.path),
                }
            }
            return Ok((removed, written));
        }
        // The old tree was never stored, or was compacted away, but the index still says what is here.
        written = objects.files(tree)?;
        let wanted: HashSet<&SitePath> = written.iter().map(|(path, _)| path).collect();
        removed.extend(self.index.keys().filter(|path| !wanted.contains(path)).cloned());
        written.retain(|(path, node)| self.index.get(path).is_none_or(|tracked| tracked.node != *node));
        Ok((removed, written))
    }

    /// Tracked paths win over whatever scratch is in their way.
    fn make_folders(&self, container: &Folder, path: &str) -> Result<Folder> {
        let mut folder = container.enter(SITE)?;
        for name in path.split_terminator('/') {
            folder = match folder.enter_or_create(name, self.owner) {
                Ok(inside) => inside,
                Err(_) => folder.remove(name).and_then(|()| folder.enter_or_create(name, self.owner))?,
            };
        }
        Ok(folder)
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        remove_folder(&self.container);
    }
}

/// Puts `node` in place of whatever has that name.
pub(crate) fn write_node(
    folder: &Folder,
    name: &str,
    node: Node,
    objects: &Draft,
    owner: Option<u32>,
) -> Result<About> {
    let content = objects.read(node.id)?;
    folder.remove(name)?;
    match node.mode {
        Mode::Symlink => folder.create_link(name, &content, owner)?,
        mode => folder.create_file(name, &content, mode == Mode::Executable, owner)?,
    }
    Ok(folder.about(name)?)
}

fn parent_of(path: &SitePath) -> &str {
    path.as_str().rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn split(path: &SitePath) -> (Option<SitePath>, &str) {
    (path.ancestors().last(), path.name())
}

pub(crate) fn enter(container: &Folder, folder: Option<&SitePath>) -> std::io::Result<Folder> {
    let mut names = folder.into_iter().flat_map(|path| path.as_str().split('/'));
    names.try_fold(container.enter(SITE)?, |folder, name| folder.enter(name))
}

fn remove_empty_folders(container: &Folder, mut folder: Option<SitePath>) -> std::io::Result<()> {
    while let Some(path) = folder {
        let (parent, name) = split(&path);
        folder = enter(container, parent.as_ref())?.remove_if_empty(name).then_some(parent).flatten();
    }
    Ok(())
}
