//! The state of the site. The history keeps what was said, so each topic is told again only when it has changed.

use std::collections::BTreeMap;

use anyhow::Result;
use plait_domain::{Locks, ObjectId, SitePath};
use plait_repo::{Change, Draft, blob_id, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::quoted;
use crate::{
    Turn,
    listing::listing,
    notices::{inert, quoted_errors},
};

const LISTED_FILES: usize = 300;
const LISTED_CHANGES: usize = 100;
const LISTED_NAMES: usize = 80;
const NOTES_BYTES: usize = 16_000;
const NOTES: [&str; 3] = ["AGENTS.md", "DESIGN.md", "CONTRACTS.md"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteBriefing {
    pub(crate) text: String,
    #[serde(flatten)]
    told: Told,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Told {
    /// The hash of what was last said on each topic.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    topics: BTreeMap<String, ObjectId>,
    last_marker: i64,
}

impl Told {
    pub fn note(&mut self, briefing: &SiteBriefing) {
        self.topics.extend(briefing.told.topics.clone());
        self.last_marker = briefing.told.last_marker;
    }

    pub fn only_markers(&self) -> Self {
        Self { last_marker: self.last_marker, ..Self::default() }
    }
}

/// `told_commit` is the one whose files the history last described.
pub(super) fn describe(
    objects: &Draft,
    tree: ObjectId,
    turn: &Turn,
    locks: &Locks,
    before: &Told,
    told_commit: Option<ObjectId>,
) -> Result<SiteBriefing> {
    let room = turn.route.model().usable_tokens();
    let read = |name: &str| objects.find_file(tree, &name.parse()?)?.map(|file| objects.read(file.id)).transpose();
    let mut topics = vec![
        ("The package manifest", read("package.json")?.map(|manifest| stack(&manifest))),
        ("The list of facts", facts(turn)),
        ("The list of locked files", locked(locks)),
        ("The state of publishing", publishing(turn)),
        ("The list of errors in the preview", page_errors(turn)),
    ];
    for name in NOTES {
        let notes =
            read(name)?.and_then(|notes| Some(quoted("file", name, &text::decode(&notes)?, NOTES_BYTES.min(room / 4))));
        topics.push((name, notes));
    }

    let mut told = before.only_markers();
    let mut parts = vec![files(objects, tree, told_commit, LISTED_FILES.min(room / 100))?];
    parts.push(format!("Fingerprint of the files: {:.12}", tree.to_string()));
    for (topic, said) in topics {
        let gone = || before.topics.contains_key(topic).then(|| format!("{topic} is gone."));
        let Some(said) = said.or_else(gone) else { continue };
        let hash = blob_id(said.as_bytes())?;
        if before.topics.get(topic) != Some(&hash) {
            told.topics.insert(topic.to_owned(), hash);
            parts.push(said);
        }
    }
    for (number, marker) in turn.knowledge.markers.iter().filter(|(number, _)| *number > before.last_marker) {
        parts.push(format!("Since your last reply: {}", inert(&marker.text)));
        told.last_marker = *number;
    }
    Ok(SiteBriefing { text: format!("<plait>\n{}\n</plait>", parts.join("\n")), told })
}

fn files(objects: &Draft, tree: ObjectId, told: Option<ObjectId>, most: usize) -> Result<String> {
    let told = told.map(|told| objects.find_tree_of(told)).transpose()?.flatten();
    let changes = told.map(|told| objects.diff_first(told, tree, LISTED_CHANGES + 1)).transpose()?;
    let line = |Change { path, old, new }: &Change| match (old, new) {
        (None, _) => format!("{path} (added)"),
        (_, None) => format!("{path} (deleted)"),
        _ => path.to_string(),
    };
    Ok(inert(&match changes {
        Some(changes) if changes.is_empty() => "No file has changed since the previous message.".to_owned(),
        Some(changes) if changes.len() <= LISTED_CHANGES.min(most) => {
            let lines: Vec<_> = changes.iter().map(line).collect();
            format!("Changed since the previous message, by you or by others:\n{}", lines.join("\n"))
        }
        _ => format!("The site's files:\n{}", listing(objects, tree, "", most)?),
    }))
}

/// What the site is built with, which saves most turns a read of the manifest.
fn stack(manifest: &[u8]) -> String {
    let manifest: Value = text::decode(manifest).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let entries = |section: &str| manifest[section].as_object().into_iter().flatten();
    let packages = entries("dependencies").chain(entries("devDependencies"));
    let packages = names(packages.map(|(name, version)| format!("{name}@{}", version.as_str().unwrap_or_default())));
    format!("Packages: {packages}\nScripts: {}", names(entries("scripts").map(|(name, _)| name.clone())))
}

fn facts(turn: &Turn) -> Option<String> {
    let facts = turn.knowledge.facts.iter().map(|fact| format!("\n{}. {}", fact.fact_id, inert(&fact.text)));
    (!turn.knowledge.facts.is_empty())
        .then(|| format!("The facts kept for this site are now:{}", facts.collect::<String>()))
}

fn publishing(turn: &Turn) -> Option<String> {
    let (state, log) = turn.knowledge.publishing.as_ref()?;
    Some(
        state.clone()
            + &log.iter().map(|log| format!("\n{}", quoted("build-log", "", log, NOTES_BYTES))).collect::<String>(),
    )
}

fn page_errors(turn: &Turn) -> Option<String> {
    let errors = &turn.knowledge.page_errors;
    (!errors.is_empty())
        .then(|| format!("The merged site had these errors when it was last loaded:\n{}", quoted_errors(errors)))
}

fn locked(locks: &Locks) -> Option<String> {
    let paths = names(locks.0.iter().map(SitePath::to_string));
    (!locks.0.is_empty()).then(|| format!("The user's own files, which you can use but cannot change: {paths}"))
}

fn names(mut all: impl Iterator<Item = String>) -> String {
    let named: Vec<_> =
        all.by_ref().take(LISTED_NAMES).map(|name| inert(plait_domain::text::head(&name, 200))).collect();
    match all.count() {
        _ if named.is_empty() => "none".to_owned(),
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
