//! What a tree says about its packages, and whether a merge has left its lock file out of date.

use std::collections::BTreeSet;

use anyhow::Result;
use bytes::Bytes;
use plait_domain::ObjectId;
use plait_repo::{Draft, Mode};
use serde_json::{Map, Value, json};

use crate::keys::object_in;

pub const MANIFEST: &str = "package.json";
pub(crate) const SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
const OTHER_RULES: [&str; 4] = ["peerDependencies", "peerDependenciesMeta", "overrides", "resolutions"];
/// A package manager copies these into its lock file.
const LABELS: [&str; 4] = ["name", "version", "license", "engines"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manager {
    Npm,
    Pnpm,
}

pub enum Project {
    WithoutManifest,
    /// Plait cannot install its packages, for the reason given, and treats its files like any others.
    Unmanaged(&'static str),
    Managed(Inputs),
}

/// All that a package manager is given: no scripts, hooks or configuration.
#[derive(Clone)]
pub struct Inputs {
    pub manager: Manager,
    /// The parts of the manifest that decide what is installed.
    pub wanted: Map<String, Value>,
    pub labels: Map<String, Value>,
    pub lock: Option<Bytes>,
}

impl Manager {
    pub fn lock_file(self) -> &'static str {
        match self {
            Self::Npm => "package-lock.json",
            Self::Pnpm => "pnpm-lock.yaml",
        }
    }

    pub(crate) fn of_lock_file(path: &str) -> Option<Self> {
        [Self::Npm, Self::Pnpm].into_iter().find(|manager| manager.lock_file() == path)
    }
}

impl Project {
    pub fn of(objects: &Draft, tree: ObjectId) -> Result<Self> {
        let read = |path: &str| -> Result<Option<Bytes>> {
            let file = objects.find_file(tree, &path.parse()?)?.filter(|file| file.mode != Mode::Symlink);
            file.map(|file| objects.read(file.id)).transpose()
        };
        let Some(manifest) = read(MANIFEST)? else { return Ok(Self::WithoutManifest) };
        let Some(manifest) = object_in(&manifest) else {
            return Ok(Self::Unmanaged("package.json is not a JSON object"));
        };
        let (manager, lock) = match read(Manager::Pnpm.lock_file())? {
            Some(lock) => (Manager::Pnpm, Some(lock)),
            None => (Manager::Npm, read(Manager::Npm.lock_file())?),
        };

        // Resolving without these would silently drop them from the lock file.
        let settings = read("pnpm-workspace.yaml")?.unwrap_or_default();
        let shapes_the_lock =
            |line: &str| ["overrides:", "catalog", "patchedDependencies:"].iter().any(|key| line.starts_with(key));
        let pnpm = manifest.get("pnpm").unwrap_or(&Value::Null);
        let has_members = manager == Manager::Pnpm && pnpm_importers(lock.as_deref().unwrap_or_default()).0 > 1;
        if manifest.contains_key("workspaces") || has_members {
            return Ok(Self::Unmanaged("the site is a workspace of several packages"));
        }
        if String::from_utf8_lossy(&settings).lines().any(shapes_the_lock) || !pnpm["patchedDependencies"].is_null() {
            return Ok(Self::Unmanaged("the site patches packages, or sets their versions in pnpm-workspace.yaml"));
        }

        let pick = |names: &[&str]| -> Map<String, Value> {
            let kept = manifest.iter().filter(|(name, value)| names.contains(&name.as_str()) && **value != json!({}));
            kept.map(|(name, value)| (name.clone(), value.clone())).collect()
        };
        let mut wanted = pick(&[&SECTIONS[..], &OTHER_RULES].concat());
        if !pnpm["overrides"].is_null() {
            wanted.insert("pnpm".to_owned(), json!({"overrides": pnpm["overrides"]}));
        }
        if requirements(&wanted).iter().any(|(_, version)| version.contains([':', '/']) && !version.starts_with("npm:"))
        {
            return Ok(Self::Unmanaged("a package comes from a file, a URL or git, and not from the registry"));
        }
        Ok(Self::Managed(Inputs { manager, wanted, labels: pick(&LABELS), lock }))
    }
}

impl Inputs {
    pub fn manifest(&self) -> String {
        Value::Object(self.labels.clone().into_iter().chain(self.wanted.clone()).collect()).to_string()
    }

    pub fn has_packages(&self) -> bool {
        !requirements(&self.wanted).is_empty()
    }

    pub fn requires(&self, package: &str) -> bool {
        requirements(&self.wanted).iter().any(|(name, _)| name == package)
    }

    fn lock_agrees(&self) -> bool {
        let locked = match (&self.lock, self.manager) {
            (None, _) => BTreeSet::new(),
            (Some(lock), Manager::Pnpm) => pnpm_importers(lock).1,
            (Some(lock), Manager::Npm) => {
                let root = object_in(lock).and_then(|lock| lock.get("packages")?.get("")?.as_object().cloned());
                requirements(&root.unwrap_or_default())
            }
        };
        locked == requirements(&self.wanted)
    }
}

/// Whether `merged` must be resolved before it replaces `site`. `resolved` is a tree that a worker has just resolved.
pub fn needs_lock(objects: &Draft, site: ObjectId, merged: ObjectId, resolved: Option<ObjectId>) -> Result<bool> {
    let files = |tree| {
        objects
            .read_folder(tree, |name, node| (name == MANIFEST || Manager::of_lock_file(name).is_some()).then_some(node))
    };
    if files(site)?.into_iter().flatten().eq(files(merged)?.into_iter().flatten()) {
        return Ok(false);
    }
    let inputs =
        |tree| anyhow::Ok(if let Project::Managed(inputs) = Project::of(objects, tree)? { Some(inputs) } else { None });
    let Some(merged) = inputs(merged)? else { return Ok(false) };
    let site = inputs(site)?;
    let is_same =
        |other: &Inputs| other.wanted == merged.wanted && (other.lock == merged.lock || merged.lock.is_none());
    if site.iter().chain(&resolved.map(inputs).transpose()?.flatten()).any(is_same) {
        return Ok(false);
    }
    // A lock file does not record the other rules, so a change to them always needs resolving.
    let rules = |inputs: &Inputs| {
        inputs.wanted.clone().into_iter().filter(|(name, _)| !SECTIONS.contains(&name.as_str())).collect()
    };
    let rules: [Vec<_>; 2] = [site.as_ref().map(rules).unwrap_or_default(), rules(&merged)];
    let has_old_lock = merged.lock.is_some() && site.is_some_and(|site| site.lock == merged.lock);
    Ok(rules[0] != rules[1] || has_old_lock || !merged.lock_agrees())
}

fn requirements(manifest: &Map<String, Value>) -> BTreeSet<(String, String)> {
    let entries = SECTIONS.iter().filter_map(|section| manifest.get(*section)?.as_object()).flatten();
    entries.map(|(name, version)| (name.clone(), version.as_str().unwrap_or_default().to_owned())).collect()
}

/// How many projects a pnpm lock file covers, and what they require. pnpm writes one layout, so lines suffice;
/// anything else reads as disagreeing, and is resolved.
fn pnpm_importers(lock: &[u8]) -> (usize, BTreeSet<(String, String)>) {
    let (text, unquoted) =
        (String::from_utf8_lossy(lock), |text: &str| text.trim().trim_matches(['\'', '"']).to_owned());
    let lines = text.lines().skip_while(|line| *line != "importers:").skip(1).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take_while(|line| line.starts_with(' ')).collect();
    let required = lines.windows(2).filter_map(|pair| {
        Some((unquoted(pair[0].strip_suffix(':')?), unquoted(pair[1].trim_start().strip_prefix("specifier:")?)))
    });
    (lines.iter().filter(|line| !line.starts_with("   ")).count(), required.collect())
}
