//! The words by which a message that a summary has replaced can be found again.

use std::collections::BTreeSet;

use plait_domain::text;

const INDEXED_BYTES: usize = 1500;
const WORD_CHARS: std::ops::RangeInclusive<usize> = 3..=40;
/// From here on lie the scripts that put no space between words.
const FIRST_UNSPACED: char = '\u{2e80}';

#[derive(Clone, Debug, PartialEq)]
pub struct Recollection {
    pub position: i64,
    request: String,
    reply: String,
}

impl Recollection {
    pub(crate) fn of(position: i64, request: &str) -> Self {
        Self { position, request: text::head(request, INDEXED_BYTES).to_owned(), reply: String::new() }
    }

    pub(crate) fn note_reply(&mut self, reply: &str) {
        if !reply.is_empty() {
            text::head(reply, INDEXED_BYTES).clone_into(&mut self.reply);
        }
    }

    pub fn words(&self) -> BTreeSet<String> {
        &words(&self.request) | &words(&self.reply)
    }
}

/// No list of stop words is needed in any language: the search passes over whatever is common in the chat.
pub fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for word in text::head(text, INDEXED_BYTES).to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = word.chars().collect();
        if letters.iter().any(|letter| *letter >= FIRST_UNSPACED) {
            words.extend(letters.windows(2).map(String::from_iter));
        } else if WORD_CHARS.contains(&letters.len()) {
            words.insert(word.to_owned());
        }
    }
    words
}
