//! A byte order mark and line endings belong to the whole file, so they are merged apart from its text.

use std::borrow::Cow;

use super::pick;
use crate::keys::BOM;

pub(super) struct Encoding {
    has_mark: bool,
    is_crlf: bool,
}

pub(super) fn without_mark(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

impl Encoding {
    /// If any version mixes its line endings, all keep theirs.
    pub fn strip(texts: [&str; 3]) -> ([Cow<'_, str>; 3], Self) {
        let endings = texts.map(|text| memchr::memmem::find_iter(text.as_bytes(), "\r\n").count());
        let is_uniform = |(text, crlf): (&&str, usize)| crlf == 0 || crlf == text.matches('\n').count();
        let converts = endings != [0; 3] && texts.iter().zip(endings).all(is_uniform);
        let encoding = Self {
            has_mark: pick(texts.map(|text| text.starts_with(BOM))),
            is_crlf: converts && pick(endings.map(|crlf| crlf > 0)),
        };
        let plain = |text| if converts { str::replace(text, "\r\n", "\n").into() } else { Cow::Borrowed(text) };
        (texts.map(without_mark).map(plain), encoding)
    }

    pub fn apply(&self, text: String) -> Vec<u8> {
        let text = if self.is_crlf { text.replace('\n', "\r\n") } else { text };
        if self.has_mark { format!("{BOM}{text}") } else { text }.into_bytes()
    }
}
