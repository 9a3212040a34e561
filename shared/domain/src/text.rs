//! Shortening text without splitting a character.

/// At most the first `bytes` bytes of `text`.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` bytes of `text`.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The first line of `text`, ending in an ellipsis when anything was left out.
pub fn one_line(text: &str, bytes: usize) -> String {
    let text = text.trim();
    let line = head(text.lines().next().unwrap_or_default(), bytes);
    if line.len() == text.len() { line.to_owned() } else { format!("{line}…") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_falls_between_characters() {
        let text = "한국어 👩‍👩‍👧 é";
        for bytes in 0..text.len() + 2 {
            let cut = head(text, bytes);
            assert!(text.starts_with(cut) && cut.len() <= bytes && cut.len() + 4 > bytes.min(text.len()));
        }
        assert_eq!(one_line("한국어", 7), "한국…");
        assert_eq!(one_line("a\nb", 7), "a…");
    }
}
