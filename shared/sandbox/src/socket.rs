//! Unix sockets, the only way between a sandbox and its host.

use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::Path,
};

use anyhow::{Result, ensure};
use rustix::fs::{FileType, Mode, OFlags};
use tokio::net::{UnixListener, UnixStream};

/// One that a program in the sandbox listens on.
pub struct Socket(OwnedFd);

impl Socket {
    /// Holds on to the socket itself, since the program could replace its name by a link to one of the host's.
    pub fn open(path: &Path) -> Result<Self> {
        let held = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
        ensure!(FileType::from_raw_mode(rustix::fs::fstat(&held)?.st_mode) == FileType::Socket, "it is not a socket");
        Ok(Self(held))
    }

    pub async fn connect(&self) -> io::Result<UnixStream> {
        UnixStream::connect(format!("/proc/self/fd/{}", self.0.as_raw_fd())).await
    }
}

/// Listens at a path of any length, for programs in the sandbox too.
pub fn listen_at(folder: &Path, name: &str) -> Result<UnixListener> {
    // A socket's path is limited to 108 bytes, which the folder's own may pass.
    let opened = std::fs::File::open(folder)?;
    let socket = format!("/proc/self/fd/{}/{name}", opened.as_raw_fd());
    let listener = UnixListener::bind(&socket)?;
    rustix::fs::chmod(&socket, Mode::from(0o666))?;
    Ok(listener)
}
