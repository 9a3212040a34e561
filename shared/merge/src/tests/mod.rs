mod against_git;
mod bad_input;
mod damage;
mod defects;
mod disputes;
mod imports;
mod packages;
mod properties;
mod settling;

use plait_domain::{ConflictKind::*, *};
use plait_repo::{Mode, *};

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

/// The text that `template` gives for one version. `«base¦site¦chat¦merged»` lists what differs between them.
fn version(template: &str, index: usize) -> String {
    let parts = template.split(['«', '»']).enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('¦').nth(index).unwrap() }).collect()
}

fn merged(path: &str, template: &str) -> FileMerge {
    let [base, site, chat] = [0, 1, 2].map(|index| version(template, index));
    merge_file(path, base.as_bytes(), site.as_bytes(), chat.as_bytes()).unwrap()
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

const TEN_LINES: &str = "zero\none\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";

#[test]
fn a_file_renamed_on_one_side_takes_the_other_sides_edit() {
    let (first, last) = (TEN_LINES.replace("zero", "0"), TEN_LINES.replace("nine", "9"));
    let both = first.replace("nine", "9");
    let (base, edited, moved): (Files, Files, Files) = (&[("a", TEN_LINES)], &[("a", &first)], &[("d/b", &last)]);
    check([base, edited, moved, &[("d/b", &both)]], &[]);
    check([base, moved, edited, &[("d/b", &both)]], &[]);
    check([base, &[("d/b", &first)], moved, &[("d/b", &both)]], &[]);
}

#[test]
fn a_rename_against_a_deletion_or_another_rename_keeps_the_sites_choice() {
    let [a, b, c]: [Files; 3] = [&[("a", TEN_LINES)], &[("b", TEN_LINES)], &[("c", TEN_LINES)]];
    check([a, &[], c, &[]], &[("c", DeletedInOther)]);
    check([a, b, &[], b], &[("b", ChangedInOther)]);
    check([a, b, c, b], &[("c", DeletedInOther)]);
}

#[test]
fn names_that_differ_only_by_case_clash_unless_one_chat_made_both() {
    check([&[], &[("Logo", "s")], &[("logo", "c")], &[("Logo", "s")]], &[("logo", AddedInBoth)]);
    check([&[], &[("UI/a", "s")], &[("ui/b", "c")], &[("UI/a", "s")]], &[("ui", AddedInBoth)]);
    check([&[], &[], &[("a", "1"), ("A", "2")], &[("a", "1"), ("A", "2")]], &[]);
    check([&[("ui/a", "1")], &[("ui/a", "1"), ("x", "")], &[("UI/a", "1")], &[("UI/a", "1"), ("x", "")]], &[]);
}

#[test]
fn a_file_or_folder_can_take_a_links_place() {
    let link: Files = &[("pub", "->real")];
    check([link, link, &[("pub/a", "1")], &[("pub/a", "1")]], &[]);
    check([link, link, &[("pub", "1")], &[("pub", "1")]], &[]);
}

#[test]
fn every_version_that_gives_way_is_named() {
    let objects = &mut Draft::default();
    let sides: [Files; 3] = [
        &[("gone", "b"), ("logo", "\0b")],
        &[("logo", "\0s"), ("p", "file")],
        &[("gone", "c"), ("logo", "\0c"), ("p/q", "below")],
    ];
    let [base, site, chat] = sides.map(|files| tree(objects, files));
    let lost = merge_trees(objects, Sides { base, site, chat }).unwrap().lost;
    let lost: Vec<_> = lost.iter().map(|lost| (lost.path.as_str(), objects.read(lost.blob).unwrap())).collect();
    assert_eq!(lost, [("gone", "c".into()), ("logo", "\0c".into()), ("p/q", "below".into())]);
}

#[test]
fn odd_files_merge_with_their_untouched_bytes_intact() {
    let long = "x".repeat(3 << 20).into_bytes();
    let middles: [&[u8]; 5] =
        [b"\r\n-\r\n", b"\ncaf\xe9\n", b"\n\r-\n\r\n", b"\n\xef\xbb\xbf\n", &[b"\n", &long[..], b"\n"].concat()];
    for middle in middles {
        let file = |first: &str, last: &str| [b"\xef\xbb\xbf", first.as_bytes(), middle, last.as_bytes()].concat();
        let merged = merge_file("a", &file("1", "2"), &file("one", "2"), &file("1", "two")).unwrap();
        assert!(matches!(merged, FileMerge::Clean(content) if content == file("one", "two")));
    }
    let marked = merge_file("a", b"b\r\n", b"s\r\n", b"c\r\n").unwrap();
    assert!(
        matches!(marked, FileMerge::Marked(content) if content == b"<<<<<<< site\r\ns\r\n=======\r\nc\r\n>>>>>>> this chat\r\n")
    );
    check([&[("a", "")], &[("a", "s\n")], &[("a", ""), ("empty", "")], &[("a", "s\n"), ("empty", "")]], &[]);
}

#[test]
fn a_file_moved_into_a_clash_stays_where_it_was() {
    let site: Files = &[("helpers", TEN_LINES), ("util", "")];
    check([&[("helpers", TEN_LINES)], site, &[("Util", TEN_LINES)], site], &[("Util", AddedInBoth)]);
    check([&[("helpers", TEN_LINES)], site, &[("util/a", TEN_LINES)], site], &[("util", AddedInBoth)]);
}
