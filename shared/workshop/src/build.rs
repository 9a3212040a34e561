//! Turns a site's source into the files that its visitors get.

use std::{collections::HashSet, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use plait_domain::{SitePath, limits};
use plait_repo::Mode;
use plait_sandbox::{Exit, Limits, Program, Stage};
use plait_serving::paths::{self, INDEX};

use crate::{Broken, Source, Workshop, toolbox};

/// Where the common tools write. `public` comes last, because most of them also read from there.
const OUTPUT_FOLDERS: [&str; 7] = ["dist", "build", "out", "_site", ".output/public", "build/client", "public"];
const NAMED_FILES: usize = 20;
const LOG_BYTES: u64 = 16 << 20;

pub struct Build<'a> {
    pub command: Option<&'a str>,
    pub output_folder: Option<&'a SitePath>,
    pub keeps_source_maps: bool,
    /// Where the site will be.
    pub url: &'a str,
    pub time_limit: Duration,
}

/// The files to publish.
pub struct Output {
    pub paths: Vec<SitePath>,
    withheld: Vec<SitePath>,
    folder: Option<SitePath>,
    source: Source,
    source_names: HashSet<String>,
    /// Without one, the files are the source's own.
    stage: Option<Stage>,
}

impl Workshop {
    pub async fn build(&self, source: Source, build: Build<'_>, log: &mut (dyn FnMut(&[u8]) + Send)) -> Result<Output> {
        let manifest = source.manifest()?;
        let command = build.command.or(manifest.script("build").map(|_| "npm run build"));
        let server = source.server_name(&manifest)?;
        let is_plainly_a_server =
            build.output_folder.is_none() && (command.is_none() || source.is_next_without_export(&manifest)?);
        if let Some(name) = server.filter(|_| is_plainly_a_server) {
            bail!(needs_server(name));
        }
        let stage = match command {
            Some(command) => Some(self.run_build(&source, command, &build, log).await?),
            None => None,
        };

        // A bundler's index.html is source, which no browser can run.
        let root_is_a_page =
            source.has(INDEX)? && !["vite", "parcel", "webpack"].into_iter().any(|tool| manifest.uses(tool));
        let folder = match (build.output_folder, &stage) {
            (Some(chosen), _) => Some(chosen.clone()),
            (None, None) => source.pages_folder()?.map(str::parse).transpose()?,
            (None, Some(stage)) => built_folder(stage, &source, root_is_a_page, server.is_some())?,
        };
        let is_root_unbuilt = folder.is_none() && stage.is_some() && (server.is_some() || manifest.uses("vite"));
        log(format!(
            "Publishing {}\n",
            folder.as_ref().map_or("the site's own folder".to_owned(), |folder| format!("{folder}/"))
        )
        .as_bytes());
        let keeps_source_maps = build.keeps_source_maps;
        let output =
            tokio::task::spawn_blocking(move || Output::gather(source, stage, folder, keeps_source_maps)).await??;
        if is_root_unbuilt || !output.paths.iter().any(|path| path.as_str() == INDEX) {
            let place = output.folder.as_ref().map_or("the site or its build's output".to_owned(), ToString::to_string);
            let no_index =
                format!("There is no {INDEX} in {place}. If the pages lie elsewhere, set the output folder.");
            bail!(server.map_or(Broken(no_index), needs_server));
        }
        for path in output.withheld.iter().take(NAMED_FILES) {
            log(format!("Left out {path}: it is server code, which does not run here, or may hold secrets\n")
                .as_bytes());
        }
        Ok(output)
    }

    async fn run_build(
        &self,
        source: &Source,
        script: &str,
        build: &Build<'_>,
        log: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<Stage> {
        log(b"Preparing the site's files and packages\n");
        let mut bench = self.prepare(source).await?;
        bench.extras.environment.push(("SITE_URL", build.url.to_owned()));
        log(format!("$ {script}\n").as_bytes());
        let limits = Limits { output_bytes: LOG_BYTES, ..toolbox::limits(build.time_limit) };
        let program = Program { script, extras: &bench.extras, limits };
        let (output, exit) = self.confined()?.sandbox.run_on(&bench.stage, program, log).await?;
        let cause = match exit {
            Exit::Code(0) => return Ok(bench.stage),
            Exit::Code(FILE_TOO_LARGE) | Exit::OverLimit("disk") => {
                format!("was ended for filling {} GB of disk", limits.disk_bytes >> 30)
            }
            Exit::Code(_) if NO_NETWORK.iter().any(|sign| output.contains(sign)) => {
                "failed after trying to reach the network, which builds cannot. Put what it fetches among the site's files".to_owned()
            }
            Exit::Code(code) => format!("failed with exit code {code}"),
            Exit::OverLimit("time") => format!("was ended for taking over {} s", limits.time.as_secs()),
            Exit::OverLimit("output") => format!("was ended for writing over {} MB of log", LOG_BYTES >> 20),
            Exit::OverLimit(limit) => format!("was ended for passing the {limit} limit"),
            Exit::Stopped => "was stopped".to_owned(),
        };
        bail!(Broken(format!("The build {cause}.")))
    }
}

const NO_NETWORK: [&str; 4] = ["EAI_AGAIN", "ENOTFOUND", "ENETUNREACH", "ENOTCACHED"];
/// How a shell reports SIGXFSZ.
const FILE_TOO_LARGE: i32 = 128 + 25;

/// The folder with an index that the build wrote. `None` leaves the root, as for a build that only makes a style sheet.
fn built_folder(
    stage: &Stage,
    source: &Source,
    root_is_a_page: bool,
    is_for_a_server: bool,
) -> Result<Option<SitePath>> {
    let usual = OUTPUT_FOLDERS
        .iter()
        .map(|folder| format!("{folder}/{INDEX}").parse())
        .collect::<Result<Vec<SitePath>, _>>()?;
    let mut index = usual.iter().find(|index| stage.was_written(index)).cloned();
    // Beside a home page, or a server's program, a page in another folder is only a part of the site.
    if index.is_none() && !root_is_a_page && !is_for_a_server {
        let files = stage.list(None, &|path| !paths::is_private(path.as_str()), 2 * limits::FILES_PER_SITE)?;
        let written = files.into_iter().filter(|path| path.name() == INDEX && stage.was_written(path));
        index =
            written.min_by_key(|path| path.ancestors().count()).or(source.pages_folder()?.and(usual.last().cloned()));
    }
    Ok(index.and_then(|index| index.ancestors().last()))
}

fn needs_server(name: &str) -> Broken {
    Broken(format!(
        "This project uses {name}, which needs a server at run time, and Plait publishes files only. Have it export \
         static pages, or set the output folder to publish its files alone."
    ))
}

impl Output {
    fn gather(source: Source, stage: Option<Stage>, folder: Option<SitePath>, keeps_source_maps: bool) -> Result<Self> {
        let is_wanted = |path: &SitePath| {
            !paths::is_hidden(path.as_str()) && (keeps_source_maps || !path.as_str().ends_with(".map"))
        };
        let files = source.objects.files(source.tree)?;
        let paths: Vec<SitePath> = match &stage {
            Some(stage) => stage.list(folder.as_ref(), &is_wanted, limits::RELEASE_FILES)?,
            None => {
                let prefix = folder.as_ref().map(|folder| format!("{folder}/")).unwrap_or_default();
                let regular = files.iter().filter(|(_, node)| node.mode != Mode::Symlink);
                regular
                    .filter_map(|(path, _)| path.as_str().strip_prefix(&prefix)?.parse().ok())
                    .filter(is_wanted)
                    .collect()
            }
        };
        ensure!(
            paths.len() <= limits::RELEASE_FILES,
            Broken(format!("A release can hold {} files.", limits::RELEASE_FILES))
        );
        let source_names = files.iter().map(|(path, _)| path.name().to_owned()).collect();
        let (withheld, paths) = paths.into_iter().partition(|path| paths::is_secret(path.as_str()));
        Ok(Self { paths, withheld, folder, source, source_names, stage })
    }

    /// Blocks.
    pub fn read(&self, path: &SitePath) -> Result<Bytes> {
        let (path, Source { objects, tree, .. }) =
            (SitePath::child(self.folder.as_ref(), path.as_str())?, &self.source);
        let too_large = || Broken(format!("{path} is over the limit of {} MB.", limits::FILE_BYTES >> 20));
        match &self.stage {
            Some(stage) => Ok(stage.read(&path, limits::FILE_BYTES as u64).with_context(too_large)?.into()),
            None => objects.read(objects.find_file(*tree, &path)?.context("a listed file is gone")?.id),
        }
    }

    /// Whether the build, and not a person, chose this file's name.
    pub fn is_named_by_build(&self, path: &SitePath) -> bool {
        !self.source_names.contains(path.name())
    }
}
