use plait_domain::DefectKind::{self, *};

use super::*;

pub(super) fn copy_of(objects: &mut Draft, base: Files, files: Files) -> SiteCopy {
    let base = tree(objects, base);
    SiteCopy {
        base: objects.write_commit(&Commit { tree: base, parent: None, message: "" }).unwrap(),
        tree: tree(objects, files),
    }
}

fn defects([base, site, chat]: [Files; 3]) -> Vec<DefectKind> {
    let objects = &mut Draft::default();
    let (copy, head) = (copy_of(objects, base, chat), copy_of(objects, site, site));
    rebase(objects, copy, head).unwrap().defects.iter().map(|defect| defect.kind).collect()
}

fn of_edit(path: &str, before: &str, after: &str) -> Vec<DefectKind> {
    defects([&[(path, before)], &[(path, before)], &[(path, after)]])
}

#[test]
fn only_new_markers_block_a_file() {
    let about = "<<<<<<< HEAD\n=======\n>>>>>>> other\n";
    assert_eq!(of_edit("a", "", about), [ConflictMarkers]);
    assert_eq!(of_edit("a", about, &format!("# Conflicts\n{about}")), []);
    assert_eq!(of_edit("a", about, &about.repeat(2)), [ConflictMarkers]);
    assert_eq!(of_edit("a", "", "Title\n=======\n"), []);
    assert_eq!(defects([&[("a", about)], &[("a", about)], &[("moved", about)]]), []);
}

#[test]
fn json_must_be_valid_and_may_keep_comments_that_it_had() {
    assert_eq!(of_edit("a.json", "{}", "{"), [InvalidJson]);
    assert_eq!(of_edit("a.json", "{}", "{} // new"), [InvalidJson]);
    assert_eq!(of_edit("a.json", "{}", "\u{feff}{\"a\": 1}\r\n"), []);
    assert_eq!(of_edit("a.json", "{} // old", "{\"a\": 1,} /* new */"), []);
    assert_eq!(of_edit("a.json", "{} // old", "{a: 1}"), [InvalidJson]);
    assert_eq!(of_edit("a.json", "{{ template }}", "{{ other }}"), []);
    assert_eq!(of_edit("a.txt", "{}", "{"), []);
    assert_eq!(defects([&[], &[], &[("new.json", "")]]), [InvalidJson]);
}

#[test]
fn two_valid_files_that_merge_into_invalid_json_are_caught() {
    let [base, site, chat] = ["[\n\n\n]", "[\n1\n\n\n]", "[\n\n\n2\n]"];
    assert_eq!(defects([&[("a.json", base)], &[("a.json", site)], &[("a.json", chat)]]), [InvalidJson]);
}

#[test]
fn a_file_over_the_size_limit_is_blocked() {
    assert_eq!(of_edit("a", "", &"\0".repeat(limits::FILE_BYTES + 1)), [TooLarge]);
}

#[test]
fn without_its_base_a_copy_conflicts_wherever_it_differs() {
    let objects = &mut Draft::default();
    let head = copy_of(objects, &[], &[("same", "1"), ("differs", "s\n"), ("only site", "")]);
    let copy =
        SiteCopy { base: ObjectId([7; 20]), tree: tree(objects, &[("same", "1"), ("differs", "c\n"), ("new", "")]) };
    let rebased = rebase(objects, copy, head).unwrap();
    assert_eq!(rebased.conflicts, [Conflict::new("differs".parse().unwrap(), BaseMissing)]);
    assert_eq!(objects.files(rebased.copy.tree).unwrap().len(), 4);
}
