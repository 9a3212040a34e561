//! Dependencies between crates run one way.

use std::{collections::HashMap, fs, path::Path};

/// From the bottom up. A crate may use its own layer and those below.
const LAYERS: [&[&str]; 7] = [
    &["domain"],
    &["protocol"],
    &["broker", "client", "db", "egress", "live", "model", "repo", "sandbox", "stack", "telemetry"],
    &["agent", "merge", "packages", "serving", "workshop"],
    &["accounts", "credits", "landing", "previews", "publishing", "sites", "turns", "webhooks"],
    &["api", "edge", "editor", "merger", "preview", "publisher", "scripted-model", "worker"],
    &["plait", "testkit"],
];
const ENGINES: usize = 3;
const SERVICES: usize = 5;

#[test]
fn no_crate_depends_on_a_layer_above_it() {
    let layer_of: HashMap<&str, usize> =
        LAYERS.iter().enumerate().flat_map(|(layer, names)| names.iter().map(move |name| (*name, layer))).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut edges = 0;
    for folder in ["shared", "services"].iter().flat_map(|group| fs::read_dir(root.join(group)).unwrap().flatten()) {
        let name = folder.file_name().into_string().unwrap();
        let layer = *layer_of.get(name.as_str()).unwrap_or_else(|| panic!("{name} is in no layer"));
        let manifest = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap();
        let lines = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
        for used in lines.filter_map(|line| line.strip_prefix("plait-")?.split(['.', ' ']).next()) {
            assert!(layer_of[used] <= layer, "{name} must not depend on {used}");
            assert!(layer != SERVICES || layer_of[used] != SERVICES, "only the binary joins services, not {name}");
            assert!(layer != ENGINES || !["db", "broker", "live"].contains(&used), "the engine {name} uses {used}");
            assert!((name.as_str(), used) != ("turns", "landing"));
            edges += 1;
        }
    }
    assert!(edges > 50);
}
