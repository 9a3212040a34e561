//! The folder that the sandbox sees as `/opt/plait`: stand-ins for package commands, and the way to the registry.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use anyhow::Result;
use plait_sandbox::Extras;
use tokio::sync::OnceCell;

use crate::{proxy::Proxy, store::Folder};

const MOUNT: &str = "/opt/plait";
const RELAY: &str = "http://127.0.0.1:48730";
const ALSO_REFUSED: [&str; 7] = ["npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "corepack"];

pub(crate) struct Toolbox {
    folder: Folder,
    proxy: OnceCell<Proxy>,
}

impl Toolbox {
    pub fn create(folder: Folder) -> Result<Self> {
        let programs = folder.path.join("bin");
        fs::create_dir(&programs)?;
        fs::write(programs.join("npm"), include_str!("npm.sh"))?;
        fs::set_permissions(programs.join("npm"), fs::Permissions::from_mode(0o755))?;
        ALSO_REFUSED.iter().try_for_each(|name| symlink("npm", programs.join(name)))?;
        fs::write(folder.path.join("relay.cjs"), include_str!("relay.cjs"))?;
        let certificates =
            std::env::var_os("NODE_EXTRA_CA_CERTS").unwrap_or("/etc/ssl/certs/ca-certificates.crt".into());
        fs::write(folder.path.join("certificates.pem"), fs::read(certificates).unwrap_or_default())?;
        Ok(Self { folder, proxy: OnceCell::new() })
    }

    pub fn is_intact(&self) -> bool {
        self.folder.path.join("relay.cjs").exists()
    }

    pub fn for_manager(&self) -> Extras {
        let settings = [("ignore_scripts", "true"), ("prefer_offline", "true"), ("audit", "false"), ("fund", "false")];
        let mut extras = Extras { read_only: vec![(self.folder.path.clone(), MOUNT)], ..Extras::default() };
        extras.npm_settings.extend(settings.map(|(name, value)| (name, value.to_owned())));
        extras
    }

    pub fn for_shell(&self) -> Extras {
        Extras {
            read_only: vec![(self.folder.path.clone(), MOUNT)],
            first_on_path: Some("/opt/plait/bin"),
            ..Extras::default()
        }
    }

    /// Lets a command reach the registry, and nothing else.
    pub async fn connect(&self, extras: &mut Extras, registry: Option<&str>) -> Result<()> {
        let proxy = self.proxy.get_or_try_init(|| Proxy::start(&self.folder.path, registry)).await?;
        extras.launcher = &["node", "/opt/plait/relay.cjs"];
        extras.environment.push(("NODE_EXTRA_CA_CERTS", format!("{MOUNT}/certificates.pem")));
        let settings = [
            ("registry", proxy.registry.as_str()),
            ("proxy", RELAY),
            ("https_proxy", RELAY),
            ("update_notifier", "false"),
            ("fetch_retries", "1"),
            ("fetch_retry_mintimeout", "1000"),
        ];
        extras.npm_settings.extend(settings.map(|(name, value)| (name, value.to_owned())));
        Ok(())
    }
}
