use super::*;
use crate::packages::{Project, needs_lock};

#[track_caller]
fn merged([base, site, chat, expected]: [&str; 4], conflicts: &[(&str, ConflictKind)]) {
    let [base, site, chat, expected] = [base, site, chat, expected].map(|text| [("package.json", text)]);
    check([&base, &site, &chat, &expected], conflicts);
}

fn manifest(dependencies: &[(&str, &str)]) -> String {
    let lines: Vec<_> = dependencies.iter().map(|(name, version)| format!("\t\t\"{name}\": \"{version}\"")).collect();
    format!("\u{feff}{{\r\n\t\"name\" : \"x\",\r\n\t\"dependencies\": {{\r\n{}\r\n\t}}\r\n}}", lines.join(",\r\n"))
}

#[test]
fn different_packages_are_both_kept_in_order_and_in_the_sites_formatting() {
    let [a, b, c, d] = [("a", "1"), ("b", "1"), ("c", "1"), ("d", "1")];
    merged([&manifest(&[a, d]), &manifest(&[a, c, d]), &manifest(&[b, d]), &manifest(&[b, c, d])], &[]);
    merged([&manifest(&[a]), &manifest(&[a, b]), &manifest(&[a, c]), &manifest(&[a, b, c])], &[]);
}

#[test]
fn the_site_wins_an_entry_set_two_ways_and_the_rest_still_merges() {
    let [base, site, chat] = [&[("a", "1")][..], &[("a", "2")], &[("a", "3"), ("b", "1")]].map(manifest);
    merged([&base, &site, &chat, &manifest(&[("a", "2"), ("b", "1")])], &[("package.json", PackageSetting)]);
}

#[test]
fn a_section_that_one_side_adds_or_empties_merges_by_its_entries() {
    let value_of = |base: &str, site: &str, chat: &str| {
        let (FileMerge::Clean(text) | FileMerge::Settled(text)) =
            merge_file("package.json", base.as_bytes(), site.as_bytes(), chat.as_bytes()).unwrap()
        else {
            panic!()
        };
        serde_json::from_slice::<serde_json::Value>(&text).unwrap().to_string()
    };
    let (a, b, both) = (r#"{"d":{"a":"1"}}"#, r#"{"d":{"b":"1"}}"#, r#"{"d":{"a":"1","b":"1"}}"#);
    assert_eq!([value_of("{}", a, b), value_of(a, both, "{}"), value_of(a, "{}", both)], [both, b, b]);
}

#[test]
fn a_lock_file_is_never_merged_by_lines_but_made_again() {
    let files = |packages: &str| {
        let manifest = format!(r#"{{"dependencies": {{{packages}}}}}"#);
        [("package-lock.json", format!(r#"{{"packages": {{"": {manifest}}}}}"#)), ("package.json", manifest)]
    };
    let objects = &mut Draft::default();
    let [base, site, chat] = ["", r#""a": "1""#, r#""b": "1""#]
        .map(|packages| tree(objects, &files(packages).each_ref().map(|(path, text)| (*path, text.as_str()))));
    let both = merge_trees(objects, Sides { base, site, chat }).unwrap();
    assert_eq!(both.conflicts, []);
    assert!(needs_lock(objects, site, both.tree, None).unwrap());
    assert!(!needs_lock(objects, site, both.tree, Some(both.tree)).unwrap());
    assert!(!needs_lock(objects, base, chat, None).unwrap());
}

#[test]
fn only_what_decides_the_packages_reaches_a_package_manager() {
    let objects = &mut Draft::default();
    let mut project = |manifest: &str| {
        let tree = tree(objects, &[("package.json", manifest)]);
        Project::of(objects, tree).unwrap()
    };
    let hostile = r#"{"scripts": {"postinstall": "x"}, "packageManager": "x", "dependencies": {"a": "npm:@b/c@1"}}"#;
    assert!(
        matches!(project(hostile), Project::Managed(inputs) if inputs.manifest() == r#"{"dependencies":{"a":"npm:@b/c@1"}}"#)
    );
    for manifest in [
        r#"{"workspaces": ["a"]}"#,
        r#"{"dependencies": {"a": "file:../a"}}"#,
        r#"{"dependencies": {"a": "user/repo"}}"#,
    ] {
        assert!(matches!(project(manifest), Project::Unmanaged(_)));
    }
}

#[test]
fn a_changed_override_needs_resolving_though_the_lock_file_looks_right() {
    let objects = &mut Draft::default();
    let [site, merged] =
        ["{}", r#"{"overrides": {"a": "2"}}"#].map(|manifest| tree(objects, &[("package.json", manifest)]));
    assert!(needs_lock(objects, site, merged, None).unwrap());
}

#[test]
fn one_package_added_to_two_sections_keeps_the_sites_version() {
    let site = r#"{"dependencies": {"a": "2"}}"#;
    let FileMerge::SiteSettingsKept(kept) =
        merge_file("package.json", b"{}", site.as_bytes(), br#"{"devDependencies": {"a": "1"}}"#).unwrap()
    else {
        panic!()
    };
    assert!(!String::from_utf8(kept).unwrap().contains("\"1\""));
}
