//! A folder handle whose operations take one name each, and never follow a symbolic link.

use std::{
    ffi::{CStr, CString},
    fs::File,
    io::{self, Read, Write},
    mem::MaybeUninit,
    os::fd::{AsRawFd, OwnedFd},
    path::Path,
};

use rustix::{
    fs::{self, AtFlags, FileType, Gid, Mode, OFlags, RawDir, SeekFrom, Stat, Uid},
    io::Errno,
    path::Arg,
};

const AS_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);
const BLOCK_BYTES: u64 = 4096;

pub(crate) struct Folder(OwnedFd);

/// Enough to tell that a file is unchanged: a command can set a file's mtime, but not its ctime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct About {
    pub kind: FileType,
    pub executable: bool,
    /// Just as a checkout would write it: with one name, and the usual permissions.
    pub is_plain: bool,
    pub size: u64,
    pub inode: u64,
    pub changed_at: (i64, u32),
}

impl About {
    fn of(stat: &Stat) -> Self {
        Self {
            kind: FileType::from_raw_mode(stat.st_mode),
            executable: stat.st_mode & 0o100 != 0,
            is_plain: stat.st_nlink == 1 && matches!(stat.st_mode & 0o7777, 0o644 | 0o755 | 0o777),
            size: stat.st_size.unsigned_abs(),
            inode: stat.st_ino,
            changed_at: (stat.st_ctime, stat.st_ctime_nsec as u32),
        }
    }

    /// A sparse file counts in full, since reading it back would cost that much. An empty one costs an inode.
    pub fn disk_use(&self) -> u64 {
        self.size.max(1).next_multiple_of(BLOCK_BYTES)
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(fs::open(path, AS_FOLDER, Mode::empty())?))
    }

    pub fn enter(&self, name: impl Arg + Copy) -> io::Result<Self> {
        Ok(Self(fs::openat(&self.0, name, AS_FOLDER, Mode::empty())?))
    }

    /// Enters a folder, undoing any `chmod` that would keep its owner out.
    pub fn force_open(&self, name: impl Arg + Copy) -> io::Result<Self> {
        match self.enter(name) {
            Ok(inside) if fs::fstat(&inside.0)?.st_mode & 0o700 == 0o700 => Ok(inside),
            _ => {
                // Through a descriptor, because a running program could put a link in the folder's place.
                let held = fs::openat(&self.0, name, AS_FOLDER | OFlags::PATH, Mode::empty())?;
                fs::chmod(format!("/proc/self/fd/{}", held.as_raw_fd()), Mode::from(0o755))?;
                self.enter(name)
            }
        }
    }

    pub fn enter_or_create(&self, name: &str, owner: Option<u32>) -> io::Result<Self> {
        match fs::mkdirat(&self.0, name, Mode::from(0o755)) {
            Err(Errno::EXIST) => {}
            created => created.and_then(|()| self.give(name, owner))?,
        }
        self.enter(name)
    }

    pub fn names(&self) -> io::Result<Vec<CString>> {
        fs::seek(&self.0, SeekFrom::Start(0))?;
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut entries = RawDir::new(&self.0, &mut buffer);
        let mut names = Vec::new();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            if entry.file_name() != c"." && entry.file_name() != c".." {
                names.push(entry.file_name().to_owned());
            }
        }
        Ok(names)
    }

    pub fn about_itself(&self) -> io::Result<About> {
        Ok(About::of(&fs::fstat(&self.0)?))
    }

    pub fn about(&self, name: impl Arg) -> io::Result<About> {
        Ok(About::of(&fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }

    /// A regular file's contents, or a link's target. Only while no command runs.
    pub fn read(&self, name: &CStr, about: &About) -> io::Result<Vec<u8>> {
        if about.kind == FileType::Symlink {
            return Ok(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes());
        }
        let open = || fs::openat(&self.0, name, OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
        let file = match open() {
            Err(Errno::ACCESS) => {
                fs::chmodat(&self.0, name, permissions(about.executable), AtFlags::empty()).and_then(|()| open())
            }
            opened => opened,
        };
        let mut content = Vec::with_capacity(about.size as usize);
        File::from(file?).read_to_end(&mut content)?;
        Ok(content)
    }

    pub fn create_file(&self, name: &str, content: &[u8], executable: bool, owner: Option<u32>) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(fs::openat(&self.0, name, flags, permissions(executable))?).write_all(content)?;
        Ok(self.give(name, owner)?)
    }

    pub fn create_link(&self, name: &str, target: &[u8], owner: Option<u32>) -> io::Result<()> {
        fs::symlinkat(target, &self.0, name)?;
        Ok(self.give(name, owner)?)
    }

    /// Puts `name` in place of whatever is `to` in `folder`, at one stroke unless that is a folder.
    pub fn rename(&self, name: &str, folder: &Folder, to: &str) -> io::Result<()> {
        let rename = || fs::renameat(&self.0, name, &folder.0, to);
        match rename() {
            Err(Errno::ISDIR) => folder.remove(to).and_then(|()| Ok(rename()?)),
            renamed => Ok(renamed?),
        }
    }

    /// Whether it was empty, and so is gone.
    pub fn remove_if_empty(&self, name: &str) -> bool {
        fs::unlinkat(&self.0, name, AtFlags::REMOVEDIR).is_ok()
    }

    /// Removes whatever has this name. It holds two descriptors, however deep the folders go.
    pub fn remove(&self, name: impl Arg + Copy) -> io::Result<()> {
        match fs::unlinkat(&self.0, name, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => return Ok(()),
            Err(Errno::ISDIR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut current = self.force_open(name)?;
        let mut remaining = current.names()?;
        let mut above: Vec<(u64, CString, Vec<CString>)> = Vec::new();
        loop {
            if let Some(child) = remaining.pop() {
                match fs::unlinkat(&current.0, &child, AtFlags::empty()) {
                    Err(Errno::ISDIR) => {
                        let inode = current.about_itself()?.inode;
                        current = current.force_open(&child)?;
                        above.push((inode, child, std::mem::replace(&mut remaining, current.names()?)));
                    }
                    removed => removed?,
                }
            } else if let Some((inode, emptied, siblings)) = above.pop() {
                (current, remaining) = (current.enter("..")?, siblings);
                // A running program could have moved the folder, to make this climb out of its site.
                if current.about_itself()?.inode != inode {
                    return Err(Errno::STALE.into());
                }
                fs::unlinkat(&current.0, &emptied, AtFlags::REMOVEDIR)?;
            } else {
                return Ok(fs::unlinkat(&self.0, name, AtFlags::REMOVEDIR)?);
            }
        }
    }

    fn give(&self, name: &str, owner: Option<u32>) -> rustix::io::Result<()> {
        let Some(id) = owner else { return Ok(()) };
        fs::chownat(&self.0, name, Some(Uid::from_raw(id)), Some(Gid::from_raw(id)), AtFlags::SYMLINK_NOFOLLOW)
    }
}

fn permissions(executable: bool) -> Mode {
    Mode::from(if executable { 0o755 } else { 0o644 })
}

/// Removes a folder that commands have written in, whatever modes and depth they left. Failure is only logged.
pub fn remove_folder(path: &Path) {
    let Some((parent, name)) = path.parent().zip(path.file_name()) else { return };
    if let Err(error) = Folder::open(parent).and_then(|parent| parent.remove(name)) {
        tracing::debug!("{} was not removed: {error}", path.display());
    }
}
