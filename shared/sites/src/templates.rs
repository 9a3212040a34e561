//! What a new site can start from: the built-in templates, and the operator's.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use include_dir::{Dir, DirEntry, include_dir};
use plait_domain::{SitePath, limits};
use plait_protocol::{
    Refusal,
    sites::{Template, TemplateList},
};
use plait_repo::{Mode, text};
use serde::Deserialize;

use crate::NewFile;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../templates");
/// The first is the default.
const NAMES: [&str; 3] = ["react", "astro", "html"];
const ABOUT: &str = "template.json";

pub struct Templates(Vec<(Template, Vec<NewFile>)>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct About {
    title: String,
    description: String,
}

impl Templates {
    /// `folder` holds a folder for each of the operator's. One with a built-in's name takes its place.
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let mut all = Self(Vec::new());
        for name in NAMES {
            let (about, root) =
                (BUILT_IN.get_file(format!("{name}/{ABOUT}")), BUILT_IN.get_dir(format!("{name}/files")));
            let (about, root) = about.zip(root).context("a built-in template is incomplete")?;
            all.add(name, about.contents(), built_in(root, root.path())?)?;
        }
        let mut own = folder.map(fs::read_dir).transpose()?.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        own.retain(|entry| entry.path().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b"."));
        own.sort_by_key(fs::DirEntry::file_name);
        for entry in own {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let mut adding =
                || all.add(&name, &fs::read(path.join(ABOUT)).context(ABOUT)?, on_disk(&path.join("files"), None)?);
            adding().with_context(|| path.display().to_string())?;
        }
        Ok(all)
    }

    pub fn list(&self) -> TemplateList {
        TemplateList { templates: self.0.iter().map(|(template, _)| template.clone()).collect() }
    }

    pub fn files(&self, name: Option<&str>) -> Result<Vec<NewFile>, Refusal> {
        let found = self.0.iter().find(|(template, _)| name.is_none_or(|name| name == template.template));
        found.map(|(_, files)| files.clone()).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().map(|(template, _)| template.template.as_str()).collect();
            Refusal::InvalidInput(format!("`template` should be one of: {}.", names.join(", ")))
        })
    }

    fn add(&mut self, name: &str, about: &[u8], files: Vec<NewFile>) -> Result<()> {
        let About { title, description } =
            serde_json::from_str(&text::decode(about).unwrap_or_default()).context(ABOUT)?;
        let bytes: usize = files.iter().map(|file| file.content.len()).sum();
        ensure!(bytes <= limits::INLINE_FILES_BYTES, "a template can hold {} MB", limits::INLINE_FILES_BYTES >> 20);
        let added = (Template { template: name.to_owned(), title, description }, files);
        match self.0.iter_mut().find(|(template, _)| template.template == name) {
            Some(replaced) => *replaced = added,
            None => self.0.push(added),
        }
        Ok(())
    }
}

fn built_in(folder: &'static Dir, root: &Path) -> Result<Vec<NewFile>> {
    let mut files = Vec::new();
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => files.extend(built_in(inner, root)?),
            DirEntry::File(file) => {
                let path = file.path().strip_prefix(root)?.to_string_lossy().parse()?;
                files.push(NewFile { path, mode: Mode::File, content: Bytes::from_static(file.contents()) });
            }
        }
    }
    Ok(files)
}

fn on_disk(folder: &Path, at: Option<&SitePath>) -> Result<Vec<NewFile>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let (name, about) = (entry.file_name().to_string_lossy().into_owned(), entry.metadata()?);
        if [".git", "node_modules", ".DS_Store"].contains(&name.as_str()) {
            continue;
        }
        let path = SitePath::child(at, &name)?;
        if about.is_dir() {
            files.extend(on_disk(&entry.path(), Some(&path))?);
        } else {
            // A link could put one of the server's own files into every new site.
            ensure!(about.is_file(), "{path} is not a regular file");
            let mode = if about.permissions().mode() & 0o100 == 0 { Mode::File } else { Mode::Executable };
            files.push(NewFile { path, mode, content: fs::read(entry.path())?.into() });
        }
    }
    Ok(files)
}
