//! Finds the changes that cannot land as they stand. What was already wrong with a file never counts.

use std::collections::HashMap;

use anyhow::Result;
use bytes::Bytes;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use plait_domain::{Defect, DefectKind, SitePath, limits};
use plait_repo::{Change, Draft, Mode, Node, is_binary};

use crate::{keys::BOM, renames::renames};

pub(crate) const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Says what is wrong with a path's contents, given its earlier contents.
type Check = fn(&SitePath, &[u8], Option<&[u8]>) -> Option<(DefectKind, String)>;

pub fn leftover_markers(objects: &Draft, changes: &[Change]) -> Result<Vec<Defect>> {
    find(objects, changes, |_, now, before| {
        let is_marked = marker_lines(now) > before.map_or(0, marker_lines);
        is_marked.then(|| (DefectKind::ConflictMarkers, "it holds conflict markers".to_owned()))
    })
}

pub(crate) fn in_contents(objects: &Draft, changes: &[Change]) -> Result<Vec<Defect>> {
    find(objects, changes, |path, now, before| {
        if now.len() > limits::FILE_BYTES {
            return Some((DefectKind::TooLarge, format!("it is over the limit of {} MB", limits::FILE_BYTES >> 20)));
        }
        let strict = path.as_str().ends_with(".json").then(|| json_error(now))??;
        let error = match before.filter(|before| json_error(before).is_some()) {
            None => strict,
            Some(before) if jsonc_error(before).is_none() => jsonc_error(now)?,
            Some(_) => return None,
        };
        Some((DefectKind::InvalidJson, format!("it is not valid JSON: {error}")))
    })
}

fn find(objects: &Draft, changes: &[Change], check: Check) -> Result<Vec<Defect>> {
    let read = |node: Option<Node>| -> Result<Option<Bytes>> {
        node.filter(|node| node.mode != Mode::Symlink).map(|node| objects.read(node.id)).transpose()
    };
    let (mut defects, mut moved_from) = (Vec::new(), None);
    for Change { path, old, new } in changes {
        // The earlier version is read only for a file that looks wrong by itself.
        let Some(now) = read(*new)?.filter(|now| check(path, now, None).is_some()) else { continue };
        if old.is_none() && moved_from.is_none() {
            let moves = renames(objects, changes.iter(), |_| true)?;
            let sources = changes.iter().filter_map(|change| Some((moves.get(&change.path)?.clone(), change.old?)));
            moved_from = Some(sources.collect::<HashMap<_, _>>());
        }
        let before = read(old.or_else(|| moved_from.as_ref()?.get(path).copied()))?;
        defects.extend(check(path, &now, before.as_deref()).map(|(kind, detail)| Defect {
            path: path.clone(),
            kind,
            detail,
        }));
    }
    Ok(defects)
}

fn marker_lines(content: &[u8]) -> usize {
    let starts_line = |at: &usize| *at == 0 || content[at - 1] == b'\n';
    let count = |marker: &&[u8; 8]| memchr::memmem::find_iter(content, marker).filter(starts_line).count();
    if is_binary(content) { 0 } else { [b"<<<<<<< ", b">>>>>>> "].iter().map(count).sum() }
}

fn json_error(content: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(content);
    serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches(BOM)).err().map(|error| error.to_string())
}

pub(crate) fn jsonc_value(content: &[u8]) -> Option<serde_json::Value> {
    let text = str::from_utf8(content).ok()?.trim_start_matches(BOM);
    Some(parse_to_ast(text, &CollectOptions::default(), &WITH_COMMENTS).ok()?.value?.into())
}

fn jsonc_error(content: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(content);
    match parse_to_ast(text.trim_start_matches(BOM), &CollectOptions::default(), &WITH_COMMENTS) {
        Ok(parsed) => parsed.value.is_none().then(|| "it is empty".to_owned()),
        Err(error) => Some(error.to_string()),
    }
}
