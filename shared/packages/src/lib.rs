//! A site's npm packages: resolved and installed in the sandbox, with scripts off, and shared between copies.

mod manager;
mod proxy;
mod store;
mod toolbox;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
pub use manager::WRITABLE_FOLDERS;
use plait_domain::{ObjectId, WorkspaceId};
use plait_merge::{
    FileMerge, merge_file,
    packages::{Inputs, MANIFEST, Manager, Project},
};
use plait_repo::{Draft, Edits, Mode, Node};
use plait_sandbox::{Extras, Sandbox};
use tokio::sync::Mutex;

use crate::{
    manager::Action,
    store::{Folder, Store},
    toolbox::Toolbox,
};

pub struct Settings {
    /// By default, the one that the host's npm uses.
    pub registry: Option<String>,
    pub time_limit: Duration,
    pub cache_bytes: u64,
}

pub struct Packages {
    sandbox: Arc<Sandbox>,
    settings: Settings,
    store: Store,
    toolbox: Mutex<Option<Arc<Toolbox>>>,
}

/// The site's packages are at fault, or the registry is. Any other error is the worker's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unresolved(pub String);

pub enum PackageChange<'a> {
    Add { name: &'a str, version: Option<&'a str>, dev: bool },
    Remove { name: &'a str },
}

/// What a shell command is given. Its folders are not evicted while this lives.
pub struct Shell {
    pub extras: Extras,
    /// Why the site's packages are not there.
    pub trouble: Option<String>,
    _folders: (Arc<Toolbox>, Option<Arc<Folder>>),
}

/// A site's `node_modules`, which is not evicted while this lives.
#[derive(Clone)]
pub struct Installed(Arc<Folder>);

impl Installed {
    pub fn node_modules(&self) -> PathBuf {
        self.0.path.join("node_modules")
    }
}

impl Packages {
    pub fn new(sandbox: Arc<Sandbox>, folder: PathBuf, settings: Settings) -> Self {
        let store = Store::new(sandbox.clone(), folder, settings.cache_bytes);
        Self { sandbox, settings, store, toolbox: Mutex::default() }
    }

    /// Installs the tree's packages, unless this node already has them for any copy in the workspace.
    pub async fn install(&self, workspace: WorkspaceId, objects: &Draft, tree: ObjectId) -> Result<Option<Installed>> {
        match Project::of(objects, tree)? {
            Project::Managed(inputs) if inputs.has_packages() => {
                let installing = Box::pin(self.run(workspace, &inputs, &Action::Install));
                Ok(Some(Installed(self.store.get_or_install(workspace, &inputs, installing).await?)))
            }
            Project::Unmanaged(reason) => Err(Unresolved(reason.to_owned()).into()),
            _ => Ok(None),
        }
    }

    pub async fn for_shell(
        &self,
        workspace: WorkspaceId,
        objects: &Draft,
        tree: ObjectId,
        script: &str,
    ) -> Result<Shell> {
        let toolbox = self.toolbox().await?;
        let (installed, trouble) = match self.install(workspace, objects, tree).await {
            Ok(installed) => (installed.map(|installed| installed.0), None),
            Err(error) => (None, Some(error.downcast::<Unresolved>()?.0)),
        };
        // The relay takes as long to start as most commands take to run, and only npm has a use for it.
        let mut extras = toolbox.for_shell();
        if script.contains("npm") {
            toolbox.connect(&mut extras, self.settings.registry.as_deref()).await?;
        }
        if let Some(folder) = &installed {
            manager::mount_for_shell(&folder.path, &mut extras);
        }
        Ok(Shell { extras, trouble, _folders: (toolbox, installed) })
    }

    /// Returns the tree with its manifest and lock file changed, and leaves the packages installed for it.
    pub async fn change(
        &self,
        workspace: WorkspaceId,
        objects: &mut Draft,
        tree: ObjectId,
        change: PackageChange<'_>,
    ) -> Result<ObjectId> {
        let (tree, inputs) = match Project::of(objects, tree)? {
            Project::WithoutManifest => {
                let tree =
                    put(objects, tree, MANIFEST, b"{\n  \"name\": \"site\",\n  \"private\": true\n}\n".to_vec())?;
                (tree, managed(objects, tree)?)
            }
            _ => (tree, managed(objects, tree)?),
        };
        let action = Action::of(&change, &inputs)?;
        let folder = self.run(workspace, &inputs, &action).await?;

        // The manager edited a stripped manifest; merging by key carries that edit to the real one.
        let real = objects.find_file(tree, &MANIFEST.parse()?)?.map(|file| objects.read(file.id)).transpose()?;
        let edited = folder.read(MANIFEST)?;
        let (FileMerge::Clean(manifest) | FileMerge::Settled(manifest)) =
            merge_file(MANIFEST, inputs.manifest().as_bytes(), &real.unwrap_or_default(), &edited)?
        else {
            return Err(
                Unresolved("the package manager made a change that does not fit package.json".to_owned()).into()
            );
        };
        let tree = put(objects, tree, MANIFEST, manifest)?;
        let tree = put(objects, tree, inputs.manager.lock_file(), folder.read(inputs.manager.lock_file())?)?;
        self.store.keep(workspace, &managed(objects, tree)?, folder);
        Ok(tree)
    }

    /// Returns the tree with a lock file that fits its manifest.
    pub async fn relock(&self, workspace: WorkspaceId, objects: &mut Draft, tree: ObjectId) -> Result<ObjectId> {
        let inputs = managed(objects, tree)?;
        let lock = self.run(workspace, &inputs, &Action::Resolve).await?.read(inputs.manager.lock_file())?;
        put(objects, tree, inputs.manager.lock_file(), lock)
    }

    async fn run(&self, workspace: WorkspaceId, inputs: &Inputs, action: &Action) -> Result<Folder> {
        // pnpm is itself a package, so that a host needs only Node.
        let pnpm = match inputs.manager {
            Manager::Pnpm => {
                let pnpm = manager::pnpm_itself();
                Some(
                    self.store
                        .get_or_install(
                            workspace,
                            &pnpm,
                            Box::pin(self.run_manager(workspace, &pnpm, &Action::Install, None)),
                        )
                        .await?,
                )
            }
            Manager::Npm => None,
        };
        Box::pin(self.run_manager(workspace, inputs, action, pnpm.as_deref())).await
    }

    async fn toolbox(&self) -> Result<Arc<Toolbox>> {
        let mut toolbox = self.toolbox.lock().await;
        match toolbox.as_ref().filter(|toolbox| toolbox.is_intact()) {
            Some(toolbox) => Ok(toolbox.clone()),
            None => Ok(toolbox.insert(Arc::new(Toolbox::create(self.store.create()?)?)).clone()),
        }
    }
}

fn managed(objects: &Draft, tree: ObjectId) -> Result<Inputs> {
    match Project::of(objects, tree)? {
        Project::Managed(inputs) => Ok(inputs),
        Project::Unmanaged(reason) => Err(Unresolved(reason.to_owned()).into()),
        Project::WithoutManifest => Err(Unresolved("package.json is not a regular file".to_owned()).into()),
    }
}

fn put(objects: &mut Draft, tree: ObjectId, path: &str, content: Vec<u8>) -> Result<ObjectId> {
    let file = Node { mode: Mode::File, id: objects.write_blob(content.into())? };
    let edited = objects.edit(tree, &Edits::from([(path.parse()?, Some(file))]))?;
    anyhow::ensure!(edited.clashes.is_empty(), Unresolved(format!("{path} is a folder")));
    Ok(edited.tree)
}
