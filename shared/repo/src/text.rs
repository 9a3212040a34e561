//! A file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::is_binary;

/// UTF-8, or whatever a byte-order mark says; the mark is left out. `None` for a file that is not text.
pub fn decode(content: &[u8]) -> Option<Cow<'_, str>> {
    Some(UTF_8.decode(content).0).filter(|text| !is_binary(text.as_bytes()))
}

pub fn is_utf16(content: &[u8]) -> bool {
    Encoding::for_bom(content).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// With the byte-order mark that `like` has, and in the encoding that it names.
pub fn encode_like(like: &[u8], text: &str) -> Vec<u8> {
    let Some((encoding, mark)) = Encoding::for_bom(like) else { return text.into() };
    let (mut content, text) = (like[..mark].to_vec(), text.trim_start_matches('\u{feff}'));
    match encoding {
        _ if encoding == UTF_16LE => content.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => content.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => content.extend(text.as_bytes()),
    }
    content
}
