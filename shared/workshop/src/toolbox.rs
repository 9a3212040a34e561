//! What a site's programs are given beyond the site: Plait's own scripts, its packages, and room to write.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use plait_packages::{Installed, Unresolved, WRITABLE_FOLDERS};
use plait_sandbox::{Extras, Limits, Stage};

use crate::{Broken, Source, Workshop};

pub(crate) static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");
/// Scripts often call one another through the package manager that their author had.
const RUN_WITH_NPM: &str = "#!/bin/sh
case $1 in run) shift ;; exec) shift; exec \"$@\" ;; esac
script=$1
shift
exec npm run \"$script\" -- \"$@\"
";

/// A checkout that is ready for a program.
pub(crate) struct Bench {
    pub stage: Stage,
    pub extras: Extras,
    _packages: Option<Installed>,
}

/// Bundlers and browsers start a few threads for each core.
pub(crate) fn limits(time: Duration) -> Limits {
    Limits { time, processes: 1024, memory_bytes: 4 << 30, ..Limits::default() }
}

impl Workshop {
    pub(crate) async fn install(&self, Source { workspace, objects, tree }: &Source) -> Result<Option<Installed>> {
        self.confined()?.packages.install(*workspace, objects, *tree).await.map_err(|error| match error.downcast() {
            Ok(Unresolved(cause)) => Broken(format!("The site's packages cannot be installed: {cause}")).into(),
            Err(error) => error,
        })
    }

    pub(crate) async fn prepare(&self, source: &Source) -> Result<Bench> {
        let Bench { stage, mut extras, .. } = self.empty_bench()?;
        let (packages, ()) = tokio::try_join!(self.install(source), stage.show(&source.objects, source.tree))?;
        if let Some(packages) = &packages {
            extras.node_modules = Some(packages.node_modules());
            for (number, mount) in WRITABLE_FOLDERS.into_iter().enumerate() {
                extras.writable.push((stage.side_folder(&format!("writable-{number}"))?, mount));
            }
        }
        Ok(Bench { stage, extras, _packages: packages })
    }

    pub(crate) fn empty_bench(&self) -> Result<Bench> {
        let (stage, toolbox) = (self.confined()?.sandbox.stage()?, self.toolbox()?);
        let quiet = ["ASTRO_TELEMETRY_DISABLED", "NEXT_TELEMETRY_DISABLED", "DO_NOT_TRACK"];
        let extras = Extras {
            read_only: vec![
                (toolbox.join("hosts"), "/etc/hosts"),
                (toolbox.join("passwd"), "/etc/passwd"),
                (toolbox, "/opt/workshop"),
            ],
            environment: quiet.map(|name| (name, "1".to_owned())).into(),
            npm_settings: vec![("update_notifier", "false".to_owned()), ("offline", "true".to_owned())],
            first_on_path: Some("/site/node_modules/.bin:/opt/workshop/bin"),
            ..Extras::default()
        };
        Ok(Bench { stage, extras, _packages: None })
    }

    pub(crate) fn scratch_folder(&self) -> Result<tempfile::TempDir> {
        fs::create_dir_all(&self.folder)?;
        fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o711))?;
        Ok(tempfile::Builder::new()
            .rand_bytes(24)
            .permissions(fs::Permissions::from_mode(0o755))
            .tempdir_in(&self.folder)?)
    }

    /// Written on first use, and again if the cache was deleted.
    fn toolbox(&self) -> Result<PathBuf> {
        let toolbox = self.folder.join("toolbox");
        if toolbox.exists() {
            return Ok(toolbox);
        }
        let made = self.scratch_folder()?;
        let (root, programs) = (made.path(), made.path().join("bin"));
        SCRIPTS.extract(root)?;
        fs::write(root.join("hosts"), "127.0.0.1 localhost site\n")?;
        fs::write(
            root.join("passwd"),
            format!("site:x:{0}:{0}::/tmp:/bin/bash\n", self.confined()?.sandbox.user_id()),
        )?;
        fs::create_dir(&programs)?;
        fs::write(programs.join("pnpm"), RUN_WITH_NPM)?;
        fs::set_permissions(programs.join("pnpm"), fs::Permissions::from_mode(0o755))?;
        ["yarn", "bun"].iter().try_for_each(|name| symlink("pnpm", programs.join(name)))?;
        // Another task may have been quicker.
        fs::rename(root, &toolbox).or_else(|error| if toolbox.exists() { Ok(()) } else { Err(error) })?;
        Ok(toolbox)
    }
}
