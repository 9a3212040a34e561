//! Merges a file by its syntax. Each language is parsed into one kind of tree, and one algorithm merges the trees.

mod align;
mod bounds;
mod build;
mod checks;
mod encoding;
mod insertions;
mod languages;
mod layout;
mod merger;
mod moves;
mod plan;
mod tree;
mod words;

use std::{borrow::Cow, time::Instant};

pub(crate) use self::languages::{Import, Language, Links};
use self::{
    encoding::Encoding,
    merger::{Merger, Written},
};

/// The index of a version, in every array of three.
const BASE: usize = 0;
const SITE: usize = 1;
const CHAT: usize = 2;

fn other(side: usize) -> usize {
    SITE + CHAT - side
}

/// The three-way choice, in which the site wins a tie.
fn pick<T: PartialEq>([base, site, chat]: [T; 3]) -> T {
    if site == base { chat } else { site }
}

pub(crate) enum Outcome {
    Settled(Vec<u8>),
    /// Two files that differ only in what is disputed.
    Disputed {
        site: Vec<u8>,
        chat: Vec<u8>,
    },
}

/// The three versions of a file in a known language.
pub(crate) struct Versions<'a> {
    language: Language,
    texts: [Cow<'a, str>; 3],
    encoding: Encoding,
}

impl<'a> Versions<'a> {
    pub fn of(path: &str, contents: [&'a [u8]; 3]) -> Option<Self> {
        let language = Language::of(path)?;
        let [base, site, chat] = contents.map(bounds::admit);
        let (texts, encoding) = Encoding::strip([base?, site?, chat?]);
        Some(Self { language, texts, encoding })
    }

    /// What is wrong with `merged` that is wrong with neither side.
    pub fn damage_in(&self, merged: &[u8]) -> Option<String> {
        let (merged, texts) = (encoding::without_mark(bounds::admit(merged)?), self.texts());
        bounds::isolated(texts.into_iter().chain([merged]), || {
            let flaws_of = |version: usize| self.language.parse(texts[version]).ok().map(|parsed| parsed.flaws);
            checks::new_flaw(self.language.parse(merged).as_ref(), flaws_of)
        })
    }

    /// `None` when syntax is of no help: a version does not parse, or the result fails a check.
    pub fn merge(&self) -> Option<Outcome> {
        let texts = self.texts();
        bounds::isolated(texts, || {
            let deadline = Instant::now() + bounds::TIME;
            let parse = |version: usize| self.language.parse(texts[version]).ok().filter(|_| Instant::now() < deadline);
            let versions = [parse(BASE)?, parse(SITE)?, parse(CHAT)?];
            let roots = versions.each_ref().map(|version| &version.root);
            let Written { text, is_disputed, entry_starts } = Merger::run(roots, SITE, deadline)?;
            if is_disputed {
                let chat = Merger::run(roots, CHAT, deadline)?.text;
                return Some(Outcome::Disputed { site: self.encoding.apply(text), chat: self.encoding.apply(chat) });
            }
            let merged = self.language.parse(&text).ok()?;
            let is_sound = checks::new_flaw(Ok(&merged), |version| Some(versions[version].flaws.clone())).is_none()
                && checks::keeps_entries_apart(&merged.root, &entry_starts)
                && checks::keeps_every_edit(roots, &merged.root)
                && checks::keeps_rivals_apart(roots, &merged.root)
                && checks::revives_no_name(versions.each_ref(), &merged);
            is_sound.then(|| Outcome::Settled(self.encoding.apply(text.clone())))
        })
    }

    fn texts(&self) -> [&str; 3] {
        self.texts.each_ref().map(AsRef::as_ref)
    }
}

/// What a file imports and exports. `None` if it cannot be read.
pub(crate) fn links_in(language: Language, content: &[u8]) -> Option<Links> {
    let text = encoding::without_mark(bounds::admit(content)?);
    if !["import", "export", "require"].iter().any(|word| text.contains(word)) {
        return Some(Links::default());
    }
    bounds::isolated([text], || language.links(text))
}
