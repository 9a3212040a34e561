//! Catches a rewrite that puts a comment where the code should be.

use std::sync::LazyLock;

use regex::Regex;

/// Fewer lines than this are as quick to write out as to leave out.
const LEAST_LINES_LOST: usize = 10;

static STANDS_FOR_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"(?://|/\*|<!--|^\s*#\s|^\s*[\[(*]|^\s*(?:\.\.\.|…))";
    let kept = r"unchanged|omitted|as before|as is\b|(?:remains?|stays?|is|are) the same|same as (?:before|above|the original)";
    let rest = r"(?:rest|remainder) of|(?:existing|previous|remaining|original|other) (?:code|content|styles?|markup|imports|components?|sections?|functions|implementation|lines)";
    Regex::new(&format!(
        r"(?i){comment}.*(?:{kept}|{rest})|^\s*\{{?(?://|/\*|<!--|#)\s*(?:\.\.\.|…)\s*(?:\*/\}}?|-->)?\s*$"
    ))
    .expect("a valid pattern")
});

/// The refusal, if `new` drops much of `old` and has a new comment that claims to stand for it.
pub(super) fn refusal(old: &str, new: &str) -> Option<String> {
    let (before, after) = (old.lines().count(), new.lines().count());
    if before < after + LEAST_LINES_LOST {
        return None;
    }
    let comment = new.lines().find(|line| STANDS_FOR_CODE.is_match(line) && !old.contains(line.trim()))?;
    Some(format!(
        "Refused: this would replace {before} lines by {after}, and the comment {:?} would stand in place of real code, \
         which would be lost. Use edit_file on the part that changes, or write everything out.",
        plait_domain::text::head(comment.trim(), 120)
    ))
}

#[cfg(test)]
mod tests {
    use super::refusal;

    #[test]
    fn only_a_new_comment_in_place_of_many_lines_is_refused() {
        let old = "// The rest of the menu is built below.\n".to_owned() + &"line();\n".repeat(40);
        for comment in [
            "// ... rest of the file unchanged",
            "  {/* existing sections remain */}",
            "<!-- The other content stays the same -->",
            "/* ... */",
            "# (previous code omitted)",
            "[Rest of the page as before]",
        ] {
            assert!(refusal(&old, &format!("start();\n{comment}\n")).is_some(), "{comment}");
            assert!(refusal("short();\n", comment).is_none());
        }
        for line in [
            "// The rest of the menu is built below.",
            "const { a, ...rest } = props;",
            "<p>Prices stay the same.</p>",
            "// A new start",
        ] {
            assert_eq!(refusal(&old, line), None);
        }
    }
}
