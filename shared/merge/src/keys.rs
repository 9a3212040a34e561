//! Merges JSON objects key by key, editing the site's text so that its formatting stays.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::{Map, Value};

use crate::packages::SECTIONS;

pub(crate) const BOM: &str = "\u{feff}";

pub(crate) fn object_in(content: &[u8]) -> Option<Map<String, Value>> {
    serde_json::from_slice(content.strip_prefix(BOM.as_bytes()).unwrap_or(content)).ok()
}

/// Whether two texts hold the same entries. Counting quotes tells if one of them holds a key twice.
pub(crate) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let quotes = |content| memchr::memchr_iter(b'"', content).count();
    quotes(a) == quotes(b) && object_in(a) == object_in(b)
}

/// The merged text, and whether any key was set two ways. `None` unless each version is a JSON object.
pub(crate) fn merge(base: &[u8], site: &[u8], chat: &[u8]) -> Option<(Vec<u8>, bool)> {
    let base = if base.is_empty() { Map::new() } else { object_in(base)? };
    let parse = |content: &[u8]| {
        object_in(content)?;
        CstRootNode::parse(str::from_utf8(content).ok()?.trim_start_matches(BOM), &ParseOptions::default()).ok()
    };
    let (merged, chat) = (parse(site)?, parse(chat)?);
    let (on_site, in_chat) = (merged.object_value()?, chat.object_value()?);
    let is_disputed = drop_rival_packages(&base, &on_site, &in_chat) | merge_objects(&base, &on_site, &in_chat);
    let bom = if site.starts_with(BOM.as_bytes()) { BOM } else { "" };
    Some((format!("{bom}{merged}").into_bytes(), is_disputed))
}

/// A package that the two sides added to different sections is one entry, and the site's stays.
fn drop_rival_packages(base: &Map<String, Value>, site: &CstObject, chat: &CstObject) -> bool {
    let added = |side: &CstObject, section: &str| {
        let is_new = |name: &String| base.get(section).and_then(|was| was.get(name)).is_none();
        let entries = side.object_value(section).map(|entries| entries.properties()).unwrap_or_default();
        entries.into_iter().filter_map(|entry| Some((entry.decoded_name().filter(is_new)?, entry))).collect::<Vec<_>>()
    };
    let version = |entry: &CstObjectProp| entry.value().and_then(|value| value.to_serde_value());
    let mut is_disputed = false;
    for section in SECTIONS {
        let rivals: Vec<_> =
            SECTIONS.iter().filter(|other| **other != section).flat_map(|other| added(site, other)).collect();
        for (name, entry) in added(chat, section) {
            if let Some((_, rival)) = rivals.iter().find(|(other, _)| *other == name) {
                is_disputed |= version(rival) != version(&entry);
                entry.remove();
            }
        }
    }
    is_disputed
}

fn names_in(object: &CstObject) -> Vec<String> {
    object.properties().iter().filter_map(|property| property.decoded_name()).collect()
}

fn merge_objects(base: &Map<String, Value>, site: &CstObject, chat: &CstObject) -> bool {
    let value_in = |object: &CstObject, name: &str| object.get(name)?.value()?.to_serde_value();
    let chat_names = names_in(chat);
    let removed = base.keys().filter(|name| !chat_names.contains(name));
    let mut is_disputed = false;
    for (place, name) in chat_names.iter().chain(removed).enumerate() {
        let (was, on_site, in_chat) = (base.get(name), value_in(site, name), value_in(chat, name));
        if in_chat.as_ref() == was || in_chat == on_site {
            continue;
        }
        let chat_node = chat.get(name).and_then(|property| property.value());
        // Removing a section's last entry removes the section, which is no dispute with another entry's arrival.
        let is_section = |value: Option<&Value>| value.is_none_or(Value::is_object);
        if on_site.as_ref() != was && [was, on_site.as_ref(), in_chat.as_ref()].into_iter().all(is_section) {
            let empty = CstRootNode::parse("{}", &ParseOptions::default()).expect("valid JSON");
            let section = chat.object_value(name).unwrap_or_else(|| empty.object_value_or_set());
            let was = was.and_then(Value::as_object).cloned().unwrap_or_default();
            is_disputed |= merge_objects(&was, &site.object_value_or_set(name), &section);
            if site.object_value(name).is_some_and(|merged| merged.properties().is_empty()) {
                site.get(name).into_iter().for_each(|property| property.remove());
            }
            continue;
        }
        match (site.get(name), chat_node) {
            _ if on_site.as_ref() != was => is_disputed = true,
            (Some(property), None) => property.remove(),
            (Some(property), Some(node)) => {
                match (was.and_then(Value::as_object), property.object_value(), node.as_object()) {
                    (Some(was), Some(site), Some(chat)) => is_disputed |= merge_objects(was, &site, &chat),
                    _ => property.set_value(copy_of(&node)),
                }
            }
            (None, Some(node)) => drop(site.insert(place_for(name, &chat_names[..place], site), name, copy_of(&node))),
            (None, None) => {}
        }
    }
    is_disputed
}

/// A sorted object stays sorted; otherwise a key follows the one that it follows in the chat's version.
fn place_for(name: &str, before_it: &[String], site: &CstObject) -> usize {
    let names = names_in(site);
    if names.is_sorted() && before_it.is_sorted() && before_it.last().is_none_or(|last| last.as_str() < name) {
        return names.partition_point(|other| other.as_str() < name);
    }
    before_it.iter().rev().find_map(|earlier| names.iter().position(|other| other == earlier)).map_or(0, |at| at + 1)
}

/// Keeps the order of keys, which matters in `exports`.
fn copy_of(node: &CstNode) -> CstInputValue {
    if let Some(object) = node.as_object() {
        let entry = |property: &CstObjectProp| Some((property.decoded_name()?, copy_of(&property.value()?)));
        return CstInputValue::Object(object.properties().iter().filter_map(entry).collect());
    }
    match (node.as_array(), node.to_serde_value()) {
        (Some(array), _) => CstInputValue::Array(array.elements().iter().map(copy_of).collect()),
        (_, Some(Value::String(text))) => CstInputValue::String(text),
        (_, Some(Value::Bool(flag))) => CstInputValue::Bool(flag),
        (_, Some(Value::Number(_))) => CstInputValue::Number(node.to_string()),
        _ => CstInputValue::Null,
    }
}
