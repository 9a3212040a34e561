//! Finds imports that worked on the side that wrote them, and that the other side's changes broke.

mod cache;
mod resolve;

use std::collections::BTreeSet;

use anyhow::Result;
use plait_domain::{Defect, DefectKind, ObjectId, SitePath};
use plait_repo::{Change, Draft};

use self::resolve::{Lack, Resolver};
use crate::{Sides, syntax::Import};

/// Only new imports are followed, so the cost is that of the changes and not of the site.
pub(crate) fn broken_by_merge(objects: &Draft, sides: Sides, merged: ObjectId) -> Result<Vec<Defect>> {
    let mut resolver = Resolver::new(objects);
    let mut defects = Vec::new();
    for Change { path, old, new } in objects.diff(sides.base, merged)? {
        if new.is_none() || !cache::can_import(&path) {
            continue;
        }
        let mut imports = BTreeSet::new();
        match cache::links(objects, &path, new)? {
            Some(links) => imports.extend(links.imports.iter().cloned()),
            // A file with markers has the imports of both sides.
            None => {
                for side in [sides.site, sides.chat] {
                    let links = cache::links(objects, &path, objects.find_file(side, &path)?)?;
                    imports.extend(links.iter().flat_map(|links| links.imports.iter().cloned()));
                }
            }
        }
        if imports.is_empty() {
            continue;
        }
        let before = cache::links(objects, &path, old)?;
        imports.retain(|import| before.as_ref().is_none_or(|before| !before.imports.contains(import)));

        let mut details = BTreeSet::new();
        for import in imports {
            if let Some(lack) = resolver.lack(merged, &path, &import)?
                && is_new(&mut resolver, objects, sides, &path, &import, lack)?
            {
                details.insert(describe(&import, lack));
            }
        }
        if !details.is_empty() {
            let detail =
                format!("merged with another chat's changes, it imports {}", Vec::from_iter(details).join("; and "));
            defects.push(Defect { path, kind: DefectKind::BrokenImport, detail });
        }
    }
    Ok(defects)
}

/// What a side could not resolve by itself, such as a bundler's alias, is not the merge's doing.
fn is_new(
    resolver: &mut Resolver,
    objects: &Draft,
    sides: Sides,
    path: &SitePath,
    import: &Import,
    lack: Lack,
) -> Result<bool> {
    // If neither side has it at this path, one side moved the file while the other added the import.
    let mut is_new = lack == Lack::File && import.specifier.starts_with('.');
    for side in [sides.site, sides.chat] {
        let links = cache::links(objects, path, objects.find_file(side, path)?)?;
        if links.is_some_and(|links| links.imports.contains(import)) {
            if resolver.lack(side, path, import)?.is_some() {
                return Ok(false);
            }
            is_new = true;
        }
    }
    Ok(is_new)
}

fn describe(Import { specifier, name }: &Import, lack: Lack) -> String {
    match (lack, name) {
        (Lack::Export, Some(name)) => format!("`{name}` from `{specifier}`, which no longer exports it"),
        (Lack::Package, _) => format!("`{specifier}`, which is no longer a package or an alias of the site"),
        _ => format!("`{specifier}`, which is no longer there"),
    }
}
