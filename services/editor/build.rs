//! Builds the web app with npm, in a copy under `OUT_DIR`, and compresses what it makes.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};

const SOURCES: [&str; 9] = [
    "src",
    "public",
    "index.html",
    "openapi.json",
    "package.json",
    "package-lock.json",
    ".npmrc",
    "tsconfig.json",
    "vite.config.ts",
];
/// A copy of the lock file that `node_modules` was installed from.
const INSTALLED: &str = "node_modules/.installed";

fn main() -> Result<()> {
    let (source, copy) = (Path::new("web"), PathBuf::from(std::env::var("OUT_DIR")?));
    for name in SOURCES {
        println!("cargo::rerun-if-changed=web/{name}");
        let _ = fs::remove_dir_all(copy.join(name));
        for file in files_in(&source.join(name))? {
            let to = copy.join(file.strip_prefix(source)?);
            fs::create_dir_all(to.parent().context("a file has no folder")?)?;
            fs::copy(file, to)?;
        }
    }
    let lock = fs::read(source.join("package-lock.json"))?;
    if fs::read(copy.join(INSTALLED)).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(copy.join(INSTALLED), lock)?;
    }
    npm(&copy, &["run", "build"])?;
    for file in files_in(&copy.join("dist"))? {
        let mut compressed = GzEncoder::new(Vec::new(), Compression::best());
        compressed.write_all(&fs::read(&file)?)?;
        fs::write(file.with_added_extension("gz"), compressed.finish()?)?;
    }
    Ok(())
}

fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let entries = ignore::WalkBuilder::new(path).standard_filters(false).build().collect::<Result<Vec<_>, _>>()?;
    Ok(entries.into_iter().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let output = Command::new("npm").args(arguments).current_dir(folder).output();
    let output = output.context("the editor is built with npm; install Node 20.19 or newer")?;
    let said = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "npm {} failed:\n{}", arguments.join(" "), String::from_utf8_lossy(&said));
    Ok(())
}
