//! Seeded random histories, merged here and by `git merge-tree`.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use fastrand::Rng;

use super::*;

const CASES: u64 = 1500;
/// Few enough that the sides often meet, and with names that are also folders.
const PATHS: [&str; 10] = ["a", "b", "p", "p.js", "p/q", "p/r", "src/a", "src/c", "src/ui/d", "src/ui"];

type Version = BTreeMap<&'static str, Vec<String>>;

fn line(random: &mut Rng) -> String {
    format!("line {:016x}\n", random.u64(..))
}

/// Links, bare executable bits, case and package files have rules of their own, and their own tests.
fn mutate(random: &mut Rng, version: &mut Version) {
    let (path, to) = (PATHS[random.usize(..PATHS.len())], PATHS[random.usize(..PATHS.len())]);
    let is_free = |version: &Version, path: &str| {
        version.keys().all(|other| {
            *other != path && !other.starts_with(&format!("{path}/")) && !path.starts_with(&format!("{other}/"))
        })
    };
    match (version.remove(path), random.u8(..10)) {
        (None, kind) if is_free(version, path) => {
            let mut lines: Vec<_> = (0..random.usize(8..16)).map(|_| line(random)).collect();
            lines.extend((kind == 0).then(|| "\0".to_owned()));
            version.insert(path, lines);
        }
        (None, _) | (_, 0) => {}
        (Some(mut lines), kind) => {
            let at = random.usize(..lines.len() - 1);
            match kind {
                1 => {}
                2..=5 => lines[at] = line(random),
                6..=8 => lines.insert(at, line(random)),
                _ if lines.len() > 4 => drop(lines.remove(at)),
                _ => {}
            }
            version.insert(if kind <= 3 && is_free(version, to) { to } else { path }, lines);
        }
    }
}

fn git(folder: &Path, arguments: &[&str], input: Vec<u8>) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).args(arguments).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = git.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = git.wait_with_output().unwrap();
    assert!(output.status.success(), "git {arguments:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn trees_equal_gits_wherever_git_is_clean_and_no_change_vanishes_unreported() {
    let (folder, objects) = (tempfile::tempdir().unwrap(), &mut Draft::default());
    git(folder.path(), &["init", "--bare", "--quiet"], Vec::new());
    let (mut cases, mut requests, mut commits) = (Vec::new(), String::new(), Edits::new());
    for seed in 0..CASES {
        let random = &mut Rng::with_seed(seed);
        let mut derive = |from: &Version, changes: usize| {
            let mut version = from.clone();
            (0..random.usize(1..=changes)).for_each(|_| mutate(random, &mut version));
            version
        };
        let base = (0..3).fold(Version::new(), |version, _| derive(&version, 8));
        let versions = [derive(&base, 5), derive(&base, 5), base];
        let [site, chat, base] = versions.each_ref().map(|version| {
            let files: Vec<_> = version.iter().map(|(path, lines)| (*path, lines.concat())).collect();
            tree(objects, &files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>())
        });
        let root = objects.write_commit(&Commit { tree: base, parent: None, message: "Base" }).unwrap();
        let tips = [site, chat]
            .map(|tree| objects.write_commit(&Commit { tree, parent: Some(root), message: "Side" }).unwrap());
        requests += &format!("{} {}\n", tips[0], tips[1]);
        commits.extend(tips.map(|id| (id.to_string().parse().unwrap(), Some(Node { mode: Mode::File, id }))));
        cases.push((versions, Sides { base, site, chat }));
    }
    // A tree that lists the commits gives the pack one root.
    let all = objects.edit(EMPTY_TREE, &commits).unwrap().tree;
    git(folder.path(), &["index-pack", "--stdin"], objects.pack(all).unwrap().unwrap().encode().unwrap());
    let answers = git(folder.path(), &["merge-tree", "--stdin", "--name-only", "--no-messages"], requests.into_bytes());
    let answers: Vec<_> = answers.split_terminator("\0\0").collect();
    assert_eq!(answers.len(), cases.len());

    let (mut clean, mut kinds) = (0, BTreeSet::new());
    for (seed, ((versions, sides), answer)) in cases.into_iter().zip(answers).enumerate() {
        let merged = merge_trees(objects, sides).unwrap();
        if let Some(tree) = answer.strip_prefix("1\0") {
            assert_eq!((merged.tree.to_string().as_str(), &merged.conflicts[..]), (tree, &[][..]), "seed {seed}");
            clean += 1;
        }
        check_nothing_vanished(objects, &versions, &merged, seed);
        let stored = objects.files(sides.chat).unwrap();
        assert!(
            merged.lost.iter().all(|lost| stored.iter().any(|(_, file)| file.id == lost.blob)),
            "seed {seed}: a lost version is not stored"
        );
        kinds.extend(merged.conflicts.iter().map(|conflict| format!("{:?}", conflict.kind)));
    }
    assert!(clean > CASES / 3 && clean < CASES * 9 / 10 && kinds.len() == 5, "{clean} {kinds:?}");
}

/// Every line is unique, so each one that a side added or removed can be looked for anywhere.
fn check_nothing_vanished(objects: &Draft, versions: &[Version; 3], merged: &Merged, seed: usize) {
    let text_of = |id: ObjectId| String::from_utf8(objects.read(id).unwrap().into()).unwrap();
    let result: String = objects.files(merged.tree).unwrap().into_iter().map(|(_, node)| text_of(node.id)).collect();
    let lost: String = merged.lost.iter().map(|lost| text_of(lost.blob)).collect();
    let [site, chat, base] = versions
        .each_ref()
        .map(|version| version.values().flatten().filter(|line| *line != "\0").collect::<BTreeSet<_>>());
    assert!(site.difference(&base).all(|line| result.contains(*line)), "seed {seed}: the site lost a line");
    assert!(
        chat.difference(&base).all(|line| result.contains(*line) || lost.contains(*line)),
        "seed {seed}: the chat lost a line"
    );
    if merged.conflicts.is_empty() {
        let survives = |line: &&String| result.contains(*line) == (site.contains(line) && chat.contains(line));
        assert!(
            merged.lost.is_empty() && base.iter().all(survives),
            "seed {seed}: a removal was undone, or a line removed"
        );
    }
}
