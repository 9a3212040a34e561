//! Follows an import through a tree, as TypeScript and the bundlers do.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    rc::Rc,
};

use anyhow::Result;
use plait_domain::{ObjectId, SitePath};
use plait_repo::{Draft, Mode, Node};
use serde_json::Value;

use super::cache;
use crate::{
    defects::jsonc_value,
    packages::{MANIFEST, SECTIONS},
    syntax::{Import, Language},
};

const ENDINGS: [&str; 13] =
    ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".d.ts", ".json", ".vue", ".css", ".scss"];
const CONFIGS: [&str; 2] = ["tsconfig.json", "jsconfig.json"];
const MOST_CONFIGS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lack {
    File,
    Export,
    Package,
}

pub(super) struct Resolver<'a> {
    objects: &'a Draft,
    folders: HashMap<ObjectId, HashMap<String, Node>>,
    settings: HashMap<ObjectId, Rc<Value>>,
}

/// `relative` as seen from `folder`. The root is the empty string, and nothing lies above it.
fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_some() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The nearest first, and the root last.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

impl<'a> Resolver<'a> {
    pub fn new(objects: &'a Draft) -> Self {
        Self { objects, folders: HashMap::new(), settings: HashMap::new() }
    }

    /// What `tree` lacks for the import in `from` to work.
    pub fn lack(&mut self, tree: ObjectId, from: &SitePath, import: &Import) -> Result<Option<Lack>> {
        let (from, specifier) = (from.as_str(), import.specifier.as_str());
        Ok(match (self.module(tree, from, specifier)?, &import.name) {
            // A query, such as `?raw`, changes what a file exports.
            (Some(module), Some(name)) if !specifier.contains('?') => {
                (!self.may_export(tree, module, name)?).then_some(Lack::Export)
            }
            (Some(_), _) => None,
            (None, _) if specifier.starts_with(['.', '~', '$']) || specifier.starts_with("@/") => Some(Lack::File),
            (None, _) => (!self.has_package(tree, from, specifier)?).then_some(Lack::Package),
        })
    }

    fn module(&mut self, tree: ObjectId, from: &str, specifier: &str) -> Result<Option<(SitePath, Node)>> {
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        let places = match specifier.starts_with('.') {
            true => vec![join(&join(from, ".."), specifier)],
            false => self.aliased(tree, from, specifier)?,
        };
        for place in places {
            // TypeScript files are imported by the name that they compile to.
            let source = [".js", ".jsx", ".mjs"].iter().find_map(|ending| place.strip_suffix(ending));
            for stem in [Some(place.as_str()), source, Some(&join(&place, "index"))].into_iter().flatten() {
                for path in ENDINGS.map(|ending| format!("{stem}{ending}")) {
                    if let Some(node) = self.file(tree, &path)? {
                        return Ok(path.parse().ok().map(|path| (path, node)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The places that the nearest `tsconfig.json` gives the specifier, with the files it extends or refers to.
    fn aliased(&mut self, tree: ObjectId, from: &str, specifier: &str) -> Result<Vec<String>> {
        let (mut places, mut configs) = (Vec::new(), Vec::new());
        for folder in folders_above(from) {
            // SvelteKit writes this alias into a file that is not part of the site.
            places.extend(specifier.strip_prefix("$lib").map(|rest| join(folder, &format!("src/lib{rest}"))));
            for path in CONFIGS.map(|name| join(folder, name)) {
                if configs.is_empty() && self.file(tree, &path)?.is_some() {
                    configs.push(path);
                }
            }
        }
        for _ in 0..MOST_CONFIGS {
            let Some(path) = configs.pop() else { break };
            let (config, folder) = (self.json(tree, &path)?, join(&path, ".."));
            let options = &config["compilerOptions"];
            let root = join(&folder, options["baseUrl"].as_str().unwrap_or_default());
            let mut aliases: Vec<_> = options["paths"].as_object().into_iter().flatten().collect();
            aliases.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.find('*').unwrap_or(usize::MAX)));
            for (pattern, targets) in aliases {
                let rest = match pattern.split_once('*') {
                    Some((start, end)) => specifier.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)),
                    None => (pattern == specifier).then_some(""),
                };
                places.extend(strings(targets).filter_map(|target| Some(join(&root, &target.replace('*', rest?)))));
            }
            places.extend(options["baseUrl"].is_string().then(|| join(&root, specifier)));

            let references = config["references"].as_array().into_iter().flatten().filter_map(|to| to["path"].as_str());
            for other in strings(&config["extends"]).chain(references).map(|other| join(&folder, other)) {
                configs.push(if other.ends_with(".json") { other } else { format!("{other}.json") });
            }
        }
        Ok(places)
    }

    fn has_package(&mut self, tree: ObjectId, from: &str, specifier: &str) -> Result<bool> {
        let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        let name = end.map_or(specifier, |(at, _)| &specifier[..at]);
        for folder in folders_above(from) {
            let manifest = self.json(tree, &join(folder, MANIFEST))?;
            if SECTIONS.iter().chain(&["peerDependencies"]).any(|section| !manifest[section][name].is_null()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// True also where that cannot be known: behind a package, or in a file that is no script or does not parse.
    fn may_export(&mut self, tree: ObjectId, module: (SitePath, Node), name: &str) -> Result<bool> {
        let (mut pending, mut seen) = (vec![module], HashSet::new());
        while let Some((path, node)) = pending.pop() {
            if !Language::of(path.as_str()).is_some_and(Language::is_script) {
                return Ok(true);
            }
            let Some(links) = cache::links(self.objects, &path, Some(node))? else { return Ok(true) };
            if links.exports.contains(name) || links.is_common_js {
                return Ok(true);
            }
            if name != "default" && seen.insert(path.clone()) {
                for specifier in &links.passes_on {
                    let Some(module) = self.module(tree, path.as_str(), specifier)? else { return Ok(true) };
                    pending.push(module);
                }
            }
        }
        Ok(false)
    }

    fn file(&mut self, tree: ObjectId, path: &str) -> Result<Option<Node>> {
        let mut node = Node { mode: Mode::Folder, id: tree };
        for name in path.split('/') {
            let entries = match self.folders.entry(node.id) {
                _ if !node.is_folder() => return Ok(None),
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(HashMap::from_iter(
                    self.objects.read_folder(node.id, |name, node| (name.to_owned(), node))?,
                )),
            };
            let Some(child) = entries.get(name) else { return Ok(None) };
            node = *child;
        }
        Ok(Some(node).filter(|node| !node.is_folder()))
    }

    /// Null if the file is missing or not valid.
    fn json(&mut self, tree: ObjectId, path: &str) -> Result<Rc<Value>> {
        let Some(Node { id, .. }) = self.file(tree, path)? else { return Ok(Rc::default()) };
        Ok(match self.settings.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                place.insert(Rc::new(jsonc_value(&self.objects.read(id)?).unwrap_or_default())).clone()
            }
        })
    }
}

/// A string, or each string of an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
