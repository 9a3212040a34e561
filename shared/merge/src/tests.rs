use plait_domain::{ConflictKind::*, *};
use plait_repo::*;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

/// Content that starts with `x:` is executable, and with `->` a link.
fn tree(objects: &mut Draft, files: Files) -> ObjectId {
    let mut edits = Edits::new();
    for (path, content) in files {
        let (mode, content) = match content.split_at_checked(2) {
            Some(("x:", rest)) => (Mode::Executable, rest),
            Some(("->", rest)) => (Mode::Symlink, rest),
            _ => (Mode::File, *content),
        };
        let id = objects.write_blob(content.to_owned().into()).unwrap();
        edits.insert(path.parse().unwrap(), Some(Node { mode, id }));
    }
    objects.edit(EMPTY_TREE, &edits).unwrap().tree
}

#[track_caller]
fn check([base, site, chat, expected]: [Files; 4], conflicts: &[(&str, ConflictKind)]) {
    let objects = &mut Draft::default();
    let [base, site, chat, expected] = [base, site, chat, expected].map(|files| tree(objects, files));
    let merged = merge_trees(objects, Sides { base, site, chat }).unwrap();
    assert_eq!(objects.diff(expected, merged.tree).unwrap(), []);
    assert_eq!(merged.conflicts.iter().map(|c| (c.path.as_str(), c.kind)).collect::<Vec<_>>(), conflicts);
}

#[test]
fn different_files_and_different_lines_merge() {
    check(
        [
            &[("a", "1\n2\n3\n"), ("gone", "")],
            &[("a", "one\n2\n3\n"), ("gone", ""), ("d/site", "s")],
            &[("a", "1\n2\nthree\n"), ("d/chat", "c")],
            &[("a", "one\n2\nthree\n"), ("d/site", "s"), ("d/chat", "c")],
        ],
        &[],
    );
}

#[test]
fn the_same_lines_are_marked() {
    let marked = "<<<<<<< site\ns\n=======\nc\n>>>>>>> this chat\n";
    check([&[("a", "b\n")], &[("a", "s\n")], &[("a", "c\n")], &[("a", marked)]], &[("a", SameLines)]);
    check([&[], &[("a", "s\n")], &[("a", "c\n")], &[("a", marked)]], &[("a", AddedInBoth)]);
}

#[test]
fn the_site_wins_where_there_are_no_lines_to_mark() {
    check([&[("a", "b")], &[], &[("a", "c")], &[]], &[("a", DeletedInOther)]);
    check([&[("a", "b")], &[("a", "s")], &[], &[("a", "s")]], &[("a", ChangedInOther)]);
    check([&[("a", "\0b")], &[("a", "\0s")], &[("a", "\0c")], &[("a", "\0s")]], &[("a", BinaryChanged)]);
}

#[test]
fn a_file_against_a_folder_is_a_conflict_and_never_a_loss() {
    let files: Files = &[("p", "file"), ("p.js", "")];
    check([&[], files, &[("p/q", "")], files], &[("p", AddedInBoth)]);
    check([&[], &[("p/q", "")], files, &[("p/q", ""), ("p.js", "")]], &[("p", AddedInBoth)]);
    check([files, files, &[("p/q", "")], &[("p/q", "")]], &[]);
}

#[test]
fn the_executable_bit_travels_only_with_a_change_and_links_never_do() {
    check([&[("a", "1")], &[("a", "1")], &[("a", "x:1")], &[("a", "1")]], &[]);
    check([&[("a", "1")], &[("a", "1")], &[("a", "x:2")], &[("a", "x:2")]], &[]);
    let links: Files = &[("changed", "->a"), ("removed", "->a")];
    check([links, links, &[("changed", "->b"), ("added", "->a")], links], &[]);
}

#[test]
fn only_new_markers_count() {
    let objects = &mut Draft::default();
    let about = "<<<<<<< HEAD\n=======\n>>>>>>> x\n";
    let base = tree(objects, &[("guide.md", about), ("a", "")]);
    let chat = tree(objects, &[("guide.md", &format!("# Conflicts\n{about}")), ("a", about)]);
    let marked = marked_files(objects, &objects.diff(base, chat).unwrap()).unwrap();
    assert_eq!(marked, [Conflict { path: "a".parse().unwrap(), kind: SameLines }]);
}
