//! Runs npm or pnpm in a folder that holds nothing but a stripped manifest and its lock file.

use std::{fs, path::Path};

use anyhow::{Result, bail, ensure};
use plait_domain::{WorkspaceId, text};
use plait_merge::packages::{Inputs, MANIFEST, Manager};
use plait_sandbox::{Exit, Extras};
use serde_json::{Map, json};

use crate::{PackageChange, Packages, Unresolved, store::Folder};

/// The last major version that runs on Node 20 and reads every setting from its environment.
const PNPM_VERSION: &str = "10";
const REFUSING_COMMANDS: &str = "refusing-commands";
/// Where dev servers and builds write inside `node_modules`. Each install has them as empty mount points.
pub const WRITABLE_FOLDERS: [&str; 5] = [
    "/site/node_modules/.astro",
    "/site/node_modules/.cache",
    "/site/node_modules/.tmp",
    "/site/node_modules/.vite",
    "/site/node_modules/.vite-temp",
];
const REPORTED_BYTES: usize = 1500;

pub(crate) enum Action {
    Install,
    /// Writes the lock file alone.
    Resolve,
    Add {
        package: String,
        dev: bool,
    },
    Remove {
        package: String,
    },
}

impl Action {
    pub fn of(change: &PackageChange, inputs: &Inputs) -> Result<Self> {
        let (PackageChange::Add { name, .. } | PackageChange::Remove { name }) = change;
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        };
        let is_name = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
            Some((scope, name)) => is_word(scope) && is_word(name),
            None => is_word(name),
        };
        ensure!(
            is_name && name.len() <= 214,
            Unresolved("that is not a package's name; give a version separately".to_owned())
        );
        Ok(match change {
            PackageChange::Add { version, dev, .. } => {
                let version = version.map(str::trim).filter(|version| !version.is_empty()).unwrap_or("latest");
                let is_range = !version.starts_with('.')
                    && version.chars().all(|c| c.is_ascii_alphanumeric() || " .-+^~<>=|*".contains(c));
                ensure!(
                    is_range && version.len() <= 200,
                    Unresolved("the version should be a number, a range or a tag".to_owned())
                );
                Self::Add { package: format!("{name}@{version}"), dev: *dev }
            }
            PackageChange::Remove { .. } if !inputs.requires(name) => {
                bail!(Unresolved(format!("package.json does not list {name}")))
            }
            PackageChange::Remove { .. } => Self::Remove { package: (*name).to_owned() },
        })
    }

    /// The package is passed in the environment, so that it is never read as shell.
    fn script(&self, manager: Manager) -> String {
        let arguments = match (self, manager) {
            (Self::Install, Manager::Npm) => "install",
            (Self::Install, Manager::Pnpm) => "install --no-frozen-lockfile",
            (Self::Resolve, Manager::Npm) => "install --package-lock-only",
            (Self::Resolve, Manager::Pnpm) => "install --no-frozen-lockfile --lockfile-only",
            (Self::Add { dev: true, .. }, _) => r#"add --save-dev "$PACKAGE""#,
            (Self::Add { .. }, _) => r#"add "$PACKAGE""#,
            (Self::Remove { .. }, _) => r#"remove "$PACKAGE""#,
        };
        let program = match manager {
            Manager::Npm => "npm --replace-registry-host=always",
            Manager::Pnpm => {
                "node /opt/pnpm/pnpm/bin/pnpm.cjs --store-dir ../$CACHE/store --config.cache-dir=../$CACHE/pnpm"
            }
        };
        let writable = WRITABLE_FOLDERS.map(|folder| folder.trim_start_matches("/site/")).join(" ");
        // Shell commands get a copy of `.bin` in which every command refuses to run.
        format!(
            r#"cd "$INSTALL" && npm_config_cache=../$CACHE/npm {program} {arguments} || exit
            mkdir -p node_modules/.bin {REFUSING_COMMANDS} {writable}
            cd node_modules/.bin && find . -mindepth 1 -maxdepth 1 -exec ln -s /opt/plait/bin/npx ../../{REFUSING_COMMANDS}/{{}} ';'"#
        )
    }
}

pub(crate) fn pnpm_itself() -> Inputs {
    let wanted = Map::from_iter([("dependencies".to_owned(), json!({"pnpm": PNPM_VERSION}))]);
    Inputs { manager: Manager::Npm, wanted, labels: Map::new(), lock: None }
}

pub(crate) fn mount_for_shell(installed: &Path, extras: &mut Extras) {
    extras.node_modules = Some(installed.join("node_modules"));
    extras.read_only.push((installed.join(REFUSING_COMMANDS), "/site/node_modules/.bin"));
}

impl Packages {
    pub(crate) async fn run_manager(
        &self,
        workspace: WorkspaceId,
        inputs: &Inputs,
        action: &Action,
        pnpm: Option<&Folder>,
    ) -> Result<Folder> {
        let (toolbox, cache) = (self.toolbox().await?, self.store.downloads(workspace)?);
        let mut folder = self.store.create()?;
        let lock = inputs.lock.as_deref().map(|lock| (inputs.manager.lock_file(), lock));
        for (name, content) in lock.into_iter().chain([(MANIFEST, inputs.manifest().as_bytes())]) {
            fs::write(folder.path.join(name), content)?;
            self.sandbox.give(&folder.path.join(name))?;
        }

        // pnpm links from its store, but npm would unpack every package again.
        if let (Some(installed), Manager::Npm, Action::Add { .. } | Action::Remove { .. }) =
            (self.store.get(workspace, inputs), inputs.manager, action)
        {
            folder.link_packages_of(&installed).await?;
        }

        let mut extras = toolbox.for_manager();
        toolbox.connect(&mut extras, self.settings.registry.as_deref()).await?;
        extras.read_only.extend(pnpm.map(|pnpm| (pnpm.path.join("node_modules"), "/opt/pnpm")));
        extras.environment.extend([("INSTALL", folder.name()), ("CACHE", cache.name())]);
        if let Action::Add { package, .. } | Action::Remove { package } = action {
            extras.environment.push(("PACKAGE", package.clone()));
        }
        // The workspace's folder is one mount, because pnpm links files from its store and links cannot cross mounts.
        // A hostile lock file could make npm write anywhere in it, so this process touches a folder only outside it.
        let (mounted, script) = (self.store.folder_of(workspace)?, action.script(inputs.manager));
        folder.move_into(&mounted)?;
        let (output, exit) =
            self.sandbox.run_in(&mounted, &folder.path, &script, &extras, self.settings.time_limit).await?;
        folder.move_into(&self.store.own_folder()?)?;
        let is_real = |name: &str| {
            folder.path.join(name).components().as_path().symlink_metadata().is_ok_and(|about| about.is_dir())
        };
        let has_no_link = ["", "node_modules", "node_modules/.bin", REFUSING_COMMANDS].into_iter().all(is_real);
        self.store.measure(cache);
        match exit {
            Exit::Code(0) if has_no_link => Ok(folder),
            Exit::Code(0) => bail!(Unresolved("the lock file puts a link in place of node_modules".to_owned())),
            Exit::OverLimit(limit) => bail!(Unresolved(format!("the package manager passed its {limit} limit"))),
            _ => {
                let lines: Vec<_> = output
                    .lines()
                    .filter(|line| !line.contains("npm warn") && !line.starts_with("Progress:"))
                    .collect();
                bail!(Unresolved(text::head(lines.join("\n").trim(), REPORTED_BYTES).replace('\0', "")))
            }
        }
    }
}
