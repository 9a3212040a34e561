//! The Postgres, RabbitMQ and Redis that tests run on.

use std::{
    fs::Permissions,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::{Command, Stdio},
    sync::LazyLock,
};

use plait_stack::{Identity, LockedFolder, Stack};
use tempfile::TempDir;

/// A static is never dropped, so a shell that outlives the tests stops the servers when its input closes.
const JANITOR: &str = r#"read -r _
for server in postgres:QUIT rabbitmq:KILL epmd:KILL redis:KILL; do
    kill -"${server#*:}" "$(cut -d' ' -f1 "$0/${server%:*}.pid")"
done
sleep 1; rm -rf "$0""#;

/// Started once for every test that leaves them running.
pub(crate) static SHARED: LazyLock<Identity> = LazyLock::new(|| {
    let starting = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let servers = runtime.block_on(OwnServers::start());
        let mut janitor = Command::new("sh");
        janitor.args(["-c", JANITOR]).arg(servers.folder.path()).process_group(0);
        let janitor = janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        Box::leak(Box::new((servers, janitor))).0.stack.identity.clone()
    };
    std::thread::spawn(starting).join().unwrap()
});

/// For a test that stops or wipes a server.
pub struct OwnServers {
    pub stack: Stack,
    folder: TempDir,
}

impl OwnServers {
    pub async fn start() -> Self {
        let folder = open_folder();
        let mut stack = Stack::open(LockedFolder::acquire(folder.path()).unwrap()).await.unwrap();
        stack.start().await.unwrap();
        Self { stack, folder }
    }
}

/// A temporary folder that the sandbox's user can pass through.
pub fn open_folder() -> TempDir {
    tempfile::Builder::new().prefix("plait-test-").permissions(Permissions::from_mode(0o755)).tempdir().unwrap()
}
