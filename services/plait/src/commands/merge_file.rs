//! `plait merge-file`.

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use plait_merge::FileMerge;

#[derive(Args)]
pub struct MergeFile {
    base: PathBuf,
    /// Receives the result
    ours: PathBuf,
    theirs: PathBuf,
    /// The file's path in its project
    #[arg(long)]
    path: String,
}

pub fn merge_file(MergeFile { base, ours, theirs, path }: MergeFile) -> Result<ExitCode> {
    let [base, site, chat] =
        [&base, &ours, &theirs].map(|file| fs::read(file).with_context(|| format!("reading {}", file.display())));
    let (content, is_clean) = match plait_merge::merge_file(&path, &base?, &site?, &chat?)? {
        FileMerge::Clean(content) | FileMerge::Settled(content) => (content, true),
        FileMerge::Damaged { content, flaw } => {
            eprintln!("plait: the lines of {path} merge, but then {}", super::printable(&flaw));
            (content, false)
        }
        FileMerge::Marked(content) | FileMerge::SiteSettingsKept(content) => (content, false),
        FileMerge::Binary => {
            eprintln!("plait: {path} is binary, so our version was kept");
            return Ok(ExitCode::FAILURE);
        }
    };
    fs::write(&ours, content).with_context(|| format!("writing {}", ours.display()))?;
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
