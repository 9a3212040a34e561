//! Seeded random documents and edits, in every language.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::syntax::{Outcome, Versions};

const SEEDS: u64 = 150;

/// A file's name, and how it writes itself, a plain entry and a group. `K` is a key, and `V` what stands under it.
const LANGUAGES: [(&str, &str, &str, &str, &str); 11] = [
    ("a.json", "{V}\n", "\"K\": \"V\"", "\"K\": {V}", ","),
    ("a.js", "export default {V};\n", "K: 'V'", "K: {V}", ","),
    ("a.ts", "interface A {V}\n", "K: 'V';", "K: {V};", ""),
    ("a.tsx", "<main>V</main>;\n", "<p id=\"K\">V</p>", "<div id=\"K\">V</div>", ""),
    ("a.css", "main {V}\n", "K: V;", ".K {V}", ""),
    ("a.scss", "main {V}\n", "$K: V;", ".K {V}", ""),
    ("a.html", "<main>V</main>\n", "<p id=\"K\">V</p>", "<div id=\"K\">V</div>", ""),
    ("a.vue", "<template>V</template>\n", "<p id=\"K\">{{ V }}</p>", "<div id=\"K\">V</div>", ""),
    ("a.svelte", "<script>a = {V};</script>\n", "K: 'V'", "K: {V}", ","),
    ("a.astro", "---\n---\n<main>V</main>\n", "<p id=\"K\">{V}</p>", "<div id=\"K\">V</div>", ""),
    ("a.md", "# TitleV", "- K V", "- KV", ""),
];

/// Every key and value is a word that stands nowhere else, so each edit can be looked for in the result.
#[derive(Clone)]
struct Entry {
    key: String,
    value: Result<String, Vec<Entry>>,
}

fn word(random: &mut Rng) -> String {
    format!("w{:012x}", random.u64(..1 << 48))
}

fn entry(random: &mut Rng, depth: usize) -> Entry {
    let is_group = depth > 0 && random.u8(..3) == 0;
    let value = if is_group { Err((0..3).map(|_| entry(random, depth - 1)).collect()) } else { Ok(word(random)) };
    Entry { key: word(random), value }
}

fn edit(random: &mut Rng, list: &mut Vec<Entry>) {
    let (at, to) = (random.usize(..list.len()), random.usize(..list.len()));
    match (random.u8(..8), &mut list[at].value) {
        (0..4, Err(group)) => edit(random, group),
        (0..3, Ok(value)) => *value = word(random),
        (4, _) => {
            let moved = list.remove(at);
            list.insert(to, moved);
        }
        (5, _) if at > 0 => drop(list.remove(at)),
        _ => list.insert(at + random.usize(..2), entry(random, 1)),
    }
}

fn write(list: &[Entry], forms @ [plain, group, separator]: [&str; 3], indentation: &str) -> String {
    let inner = format!("{indentation}  ");
    let line = |Entry { key, value }: &Entry| match value {
        Ok(value) => plain.replace('K', key).replace('V', value),
        Err(list) => group.replace('K', key).replace('V', &write(list, forms, &inner)),
    };
    let lines: Vec<_> = list.iter().map(|entry| format!("\n{inner}{}", line(entry).trim_end())).collect();
    format!("{}\n{indentation}", lines.join(separator))
}

/// A path, and a base, a site and a chat version of it.
fn cases() -> impl Iterator<Item = (&'static str, [String; 3], Rng)> {
    LANGUAGES.into_iter().flat_map(|(path, file, plain, group, separator)| {
        (0..SEEDS).map(move |seed| {
            let mut random = Rng::with_seed(seed);
            let base: Vec<_> = (0..4).map(|_| entry(&mut random, 2)).collect();
            let texts = [0, 2, 2].map(|edits| {
                let mut list = base.clone();
                (0..edits).for_each(|_| edit(&mut random, &mut list));
                file.replace('V', &write(&list, [plain, group, separator], ""))
            });
            (path, texts, random)
        })
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split(|next: char| !next.is_alphanumeric()).filter(|word| word.len() == 13).collect()
}

#[test]
fn no_edit_is_lost_or_doubled() {
    let (mut settled, mut marked) = (Vec::new(), 0);
    for (path, texts, _) in cases() {
        let [base, site, chat] = texts.each_ref().map(|text| BTreeSet::from_iter(words(text)));
        let added: BTreeSet<_> = site.union(&chat).filter(|word| !base.contains(*word)).copied().collect();
        match merge_file(path, texts[0].as_bytes(), texts[1].as_bytes(), texts[2].as_bytes()).unwrap() {
            FileMerge::Settled(content) => {
                let mut found = words(str::from_utf8(&content).unwrap());
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter(&added | &(&site & &chat)), "{path}: {texts:#?}");
                settled.push(path);
            }
            FileMerge::Marked(content) => {
                let found = BTreeSet::from_iter(words(str::from_utf8(&content).unwrap()));
                assert!(found.is_superset(&added) && found.is_superset(&(&site & &chat)), "{path}: {texts:#?}");
                marked += 1;
            }
            _ => {}
        }
    }
    for (path, ..) in LANGUAGES {
        assert!(settled.iter().filter(|settled| **settled == path).count() > 20, "{path} is hardly ever settled");
    }
    assert!(marked > 100, "{marked}");
}

/// Asks the merge by syntax itself, since `merge_file` has a shortcut for these.
#[test]
fn merging_a_change_with_itself_or_with_the_base_gives_that_change() {
    for (path, [base, change, _], _) in cases().step_by(3) {
        for sides in [[&base, &change, &change], [&base, &base, &change], [&base, &change, &base]] {
            let outcome = Versions::of(path, sides.map(String::as_bytes)).unwrap().merge();
            assert!(matches!(outcome, Some(Outcome::Settled(text)) if text == change.as_bytes()), "{path}: {sides:#?}");
        }
    }
}

#[test]
fn mangled_files_never_panic_and_never_settle_with_markers() {
    let scraps =
        ["", "é", "日本。", "\r\n", "\"", "'", "`", "//", "/*", "<!--", "{", "}", "<", ">", ",", ";", "\n#", "\\", " "];
    for (path, mut texts, mut random) in cases() {
        for _ in 0..random.usize(1..4) {
            let (at, length, scrap) = (random.usize(..200), random.usize(..3), scraps[random.usize(..scraps.len())]);
            for text in texts.iter_mut().filter(|_| random.bool()) {
                text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), scrap);
            }
        }
        let merged = merge_file(path, texts[0].as_bytes(), texts[1].as_bytes(), texts[2].as_bytes()).unwrap();
        if let FileMerge::Settled(content) = merged {
            assert!(!String::from_utf8(content).unwrap().contains("======="), "{path}: {texts:#?}");
        }
    }
}
