//! Replaces one piece of a file, whichever line endings either has, and leaves every other byte alone.

use memchr::memmem;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Problem {
    #[error("`old` is empty. Use write_file to create or replace a file.")]
    Empty,
    #[error("`old` matches nothing. Read the file again and copy the text exactly.")]
    NoMatch,
    #[error("`old` matches more than once, first at lines {0} and {1}. Include more of the text around it.")]
    Ambiguous(usize, usize),
    #[error("`new` is the same as `old`.")]
    NoChange,
}

pub(super) fn replace_once(content: &[u8], old: &str, new: &str) -> Result<Vec<u8>, Problem> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(Problem::Empty);
    }

    // Matching is done without the carriage returns; `returns` has the place in `plain` of each one dropped.
    let (mut plain, mut returns, mut copied) = (Vec::with_capacity(content.len()), Vec::new(), 0);
    for at in memmem::find_iter(content, b"\r\n") {
        plain.extend(&content[copied..at]);
        returns.push(plain.len());
        copied = at + 1;
    }
    plain.extend(&content[copied..]);

    let start = memmem::find(&plain, old.as_bytes()).ok_or(Problem::NoMatch)?;
    if let Some(further) = memmem::find(&plain[start + 1..], old.as_bytes()) {
        let line = |at: usize| memchr::memchr_iter(b'\n', &plain[..at]).count() + 1;
        return Err(Problem::Ambiguous(line(start), line(start + 1 + further)));
    }
    if old == new {
        return Err(Problem::NoChange);
    }

    let nearest_line_end =
        memchr::memchr(b'\n', &plain[start..]).map(|at| start + at).or(memchr::memrchr(b'\n', &plain));
    let uses_returns = nearest_line_end.is_some_and(|at| returns.binary_search(&at).is_ok());
    let new = if uses_returns { new.replace('\n', "\r\n") } else { new };
    let in_content = |at: usize| at + returns.partition_point(|dropped| *dropped < at);
    Ok([&content[..in_content(start)], new.as_bytes(), &content[in_content(start + old.len())..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_keeps_its_line_endings() {
        assert_eq!(replace_once(b"a\r\nb\r\n", "a\nb", "a\nc").unwrap(), b"a\r\nc\r\n");
        assert_eq!(replace_once(b"a\r\nb", "b", "b\nc").unwrap(), b"a\r\nb\r\nc");
        assert_eq!(replace_once(b"a\r\nb\r\n", "\nb\n", "\n").unwrap(), b"a\r\n");
        assert_eq!(replace_once(b"a\nb\n", "a\r\nb", "a\r\nc").unwrap(), b"a\nc\n");
        assert_eq!(replace_once(b"a\r\nb\nc\r\n", "b", "x\ny").unwrap(), b"a\r\nx\ny\nc\r\n");
    }

    #[test]
    fn bytes_that_are_not_utf8_survive() {
        assert_eq!(replace_once(b"\xef\xbb\xbfcaf\xe9 x", "x", "y").unwrap(), b"\xef\xbb\xbfcaf\xe9 y");
    }

    #[test]
    fn an_edit_that_would_do_nothing_or_guess_says_so() {
        assert_eq!(replace_once(b"a\nb\na\n", "a", "c"), Err(Problem::Ambiguous(1, 3)));
        assert_eq!(replace_once(b"aaa", "aa", "c"), Err(Problem::Ambiguous(1, 1)));
        assert_eq!(replace_once(b"a", "z", "c"), Err(Problem::NoMatch));
        assert_eq!(replace_once(b"a", "a", "a"), Err(Problem::NoChange));
        assert_eq!(replace_once(b"a", "", "a"), Err(Problem::Empty));
    }
}
