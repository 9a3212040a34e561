//! `plait site import` and `plait site export`.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures_util::TryStreamExt;
use plait_domain::{SitePath, limits};
use tokio_util::io::{StreamReader, SyncIoBridge};

use super::connect;
use crate::cli::DataFolder;

#[derive(Args)]
pub struct Import {
    /// Its .git is left out, as are node_modules and ignored files unless git tracks them
    folder: PathBuf,
    /// The site's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    data: DataFolder,
}

#[derive(Args)]
pub struct Export {
    site_id: String,
    /// Must be new or empty
    folder: PathBuf,
    #[command(flatten)]
    data: DataFolder,
}

pub async fn import(Import { folder, name, data }: Import) -> Result<ExitCode> {
    let client = connect(&data)?;
    let folder = folder.canonicalize().with_context(|| format!("opening {}", folder.display()))?;
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());

    let mut archive = tar::Builder::new(Vec::new());
    archive.follow_symlinks(false);
    archive.sparse(false);
    let paths = site_files(&folder)?;
    for path in &paths {
        path.to_str().with_context(|| format!("the name {} is not UTF-8", path.display()))?.parse::<SitePath>()?;
        let size = folder.join(path).symlink_metadata()?.len() as usize;
        ensure!(
            size <= limits::FILE_BYTES,
            "{} is over the limit of {} MB for a file",
            path.display(),
            limits::FILE_BYTES >> 20
        );
        ensure!(
            archive.get_ref().len() + size <= limits::ARCHIVE_BYTES,
            "the folder is over the limit of {} MB",
            limits::ARCHIVE_BYTES >> 20
        );
        archive
            .append_path_with_name(folder.join(path), path)
            .with_context(|| format!("reading {}", path.display()))?;
    }

    let name = name.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let site = client.import(&name, archive.into_inner()?).await?;
    eprintln!("Imported {} files.", paths.len());
    println!("{}", site.site_id);
    Ok(ExitCode::SUCCESS)
}

/// What `git add --all` would leave tracked, whether or not the folder is a repository.
fn site_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).git_ignore(true).git_exclude(true).require_git(false);
    walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    let mut paths = BTreeSet::new();
    for entry in walk.build() {
        paths.insert(entry?.path().strip_prefix(folder)?.to_owned());
    }
    if let Ok(index) = git2::Repository::open(folder).and_then(|repository| repository.index()) {
        paths.extend(index.iter().map(|tracked| PathBuf::from(OsStr::from_bytes(&tracked.path))));
    }
    paths.retain(|path| folder.join(path).symlink_metadata().is_ok_and(|about| about.is_file() || about.is_symlink()));
    Ok(paths)
}

pub async fn export(Export { site_id, folder, data }: Export) -> Result<ExitCode> {
    let is_free = !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} is not an empty folder; nothing was written", folder.display());
    let download = connect(&data)?.export(site_id.into()).await?.bytes_stream().map_err(std::io::Error::other);
    let download = SyncIoBridge::new(StreamReader::new(download));
    let unpacking = tokio::task::spawn_blocking(move || {
        let unpacked = tar::Archive::new(download).unpack(&folder);
        unpacked.with_context(|| format!("the export to {} is incomplete", folder.display()))
    });
    unpacking.await?.map(|()| ExitCode::SUCCESS)
}
