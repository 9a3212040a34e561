//! How alike two texts are, judged by the words that they share.

use super::tree::{Kind, Node, hash_of};

/// A shorter text is too common to be recognised by its words.
pub(super) const LEAST_WORDS: usize = 4;

/// Sorted hashes, with repeats.
pub(super) struct Words(Vec<u64>);

/// Scripts that put no space between words are taken a character at a time.
pub(super) fn words_in(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|next: char| !next.is_alphanumeric());
        let joined = text.find(|next: char| !next.is_alphanumeric() || next >= '\u{2e80}').unwrap_or(text.len());
        let word;
        (word, text) = text.split_at(joined.max(text.chars().next()?.len_utf8()));
        Some(word)
    })
}

impl Words {
    pub fn of(text: &str) -> Self {
        Self::sorted(words_in(text))
    }

    /// Leaves out classes, which say how something looks and not what it is.
    pub fn of_content(node: &Node) -> Self {
        let leaves =
            node.descendants_where(|inner| inner.kind != Kind::Class).filter(|inner| inner.children.is_empty());
        Self::sorted(leaves.flat_map(|leaf| words_in(leaf.text())))
    }

    fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut hashes: Vec<_> = words.map(hash_of).collect();
        hashes.sort_unstable();
        Self(hashes)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each word that `known` lacks, once.
    pub fn beyond(&self, known: &Self) -> Self {
        let mut hashes: Vec<_> = self.0.iter().copied().filter(|word| known.0.binary_search(word).is_err()).collect();
        hashes.dedup();
        Self(hashes)
    }

    /// From 0, with no word in common, to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        2.0 * self.shared_with(other) / (self.len() + other.len()).max(1) as f32
    }

    /// The share of its words that `other` has too.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.shared_with(other) / self.len().max(1) as f32
    }

    fn shared_with(&self, other: &Self) -> f32 {
        let mut theirs = other.0.iter().peekable();
        let is_shared = |word: &&u64| {
            while theirs.next_if(|their| their < word).is_some() {}
            theirs.next_if_eq(word).is_some()
        };
        self.0.iter().filter(is_shared).count() as f32
    }
}
