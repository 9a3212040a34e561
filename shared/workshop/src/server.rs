//! A site being served: by its own dev server, or as plain files.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use plait_domain::text;
use plait_packages::Installed;
use plait_sandbox::{Exit, Program, Stage};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Broken, Door, Source, Workshop,
    door::SOCKET,
    plain,
    toolbox::{self, Bench},
};

const LISTENING: &[u8] = b"plait:listening";
const START_TIME: Duration = Duration::from_secs(90);
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const REPORTED_BYTES: usize = 3000;

/// Stops when dropped.
pub struct Server {
    pub door: Door,
    files: Files,
    /// What it was started from; see [`Source::launch`].
    launch: Launch,
    running: AbortOnDropHandle<Result<(String, Exit)>>,
}

enum Files {
    Plain(watch::Sender<Source>),
    Checkout(Stage),
}

/// The dev script's name, and the files whose change no running server takes in.
type Launch = Option<(&'static str, Vec<Option<plait_repo::Node>>)>;

impl Source {
    fn launch(&self) -> Result<Launch> {
        let manifest = self.manifest()?;
        let Some(script) = self.dev_script(&manifest)? else { return Ok(None) };
        // Such as the `server.js` of `node server.js`.
        let named = manifest.script(script).unwrap_or_default().split(' ');
        let paths =
            named.chain(["package.json", "package-lock.json", "pnpm-lock.yaml"]).filter_map(|name| name.parse().ok());
        Ok(Some((script, paths.map(|path| self.objects.find_file(self.tree, &path)).collect::<Result<_>>()?)))
    }
}

impl Workshop {
    /// Does the slow part of [`Workshop::serve`] ahead of it. The packages stay while the answer is held.
    pub async fn install_for(&self, source: &Source) -> Result<Option<Installed>> {
        if source.launch()?.is_some() { self.install(source).await } else { Ok(None) }
    }

    pub async fn serve(&self, source: &Source) -> Result<Server> {
        self.serve_under("", source).await
    }

    /// `prefix` is a command that starts the dev server, such as `nice`.
    pub(crate) async fn serve_under(&self, prefix: &str, source: &Source) -> Result<Server> {
        let launch = source.launch()?;
        let Some((script, _)) = &launch else { return self.serve_plain(source) };
        let (mut bench, sandbox) = (self.prepare(source).await?, self.confined()?.sandbox.clone());
        let (stage, folder) = (bench.stage.clone(), bench.stage.side_folder("door")?);
        bench.extras.writable.push((folder.clone(), "/run/plait"));

        let (script, (tell, listening)) = (format!("{prefix} node /opt/workshop/dev.mjs {script}"), oneshot::channel());
        let running = tokio::spawn(async move {
            let (bench, mut tell, mut recent): (Bench, _, _) = (bench, Some(tell), Vec::new());
            let mut watch_output = |chunk: &[u8]| {
                recent.drain(..recent.len().saturating_sub(LISTENING.len()));
                recent.extend(chunk);
                if let Some(tell) = tell.take_if(|_| memchr::memmem::find(&recent, LISTENING).is_some()) {
                    let _ = tell.send(());
                }
            };
            let program = Program { script: &script, extras: &bench.extras, limits: toolbox::limits(LIFETIME) };
            sandbox.run_on(&bench.stage, program, &mut watch_output).await
        });
        let mut running = AbortOnDropHandle::new(running);
        match timeout(START_TIME, listening).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => bail!(last_words(&mut running).await?),
            Err(_) => bail!(Broken(format!("The dev server opened no port within {} s.", START_TIME.as_secs()))),
        }
        let door = Door::open(folder).context(Broken("The dev server removed its socket.".to_owned()))?;
        Ok(Server { door, files: Files::Checkout(stage), launch, running })
    }

    fn serve_plain(&self, source: &Source) -> Result<Server> {
        let (folder, (files, shown)) = (self.scratch_folder()?, watch::channel(source.clone()));
        let listener = plait_sandbox::listen_at(folder.path(), SOCKET)?;
        let door = Door::open(folder.path().to_owned())?;
        let running = tokio::spawn(async move {
            let _removed_at_the_end = folder;
            plain::serve(listener, shown).await;
            Ok((String::new(), Exit::Stopped))
        });
        Ok(Server { door, files: Files::Plain(files), launch: None, running: AbortOnDropHandle::new(running) })
    }
}

impl Server {
    /// Moves to another version of the site. False if that takes a new server.
    pub async fn show(&self, source: &Source) -> Result<bool> {
        if source.launch().ok().as_ref() != Some(&self.launch) {
            return Ok(false);
        }
        match &self.files {
            Files::Plain(files) => drop(files.send_replace(source.clone())),
            Files::Checkout(stage) => stage.show(&source.objects, source.tree).await?,
        }
        Ok(true)
    }

    /// Waits until the dev server ends by itself, and says how. Call it no more after that.
    pub async fn ended(&mut self) -> Result<Broken> {
        last_words(&mut self.running).await
    }
}

async fn last_words(running: &mut AbortOnDropHandle<Result<(String, Exit)>>) -> Result<Broken> {
    let (output, exit) = running.await??;
    let how =
        if let Exit::OverLimit(limit) = exit { format!("passed its {limit} limit") } else { "stopped".to_owned() };
    let output = text::tail(&output, REPORTED_BYTES).replace("plait:listening\n", "").replace('\0', "");
    Ok(Broken(format!("The dev server {how}.\n{output}").trim_end().to_owned()))
}
