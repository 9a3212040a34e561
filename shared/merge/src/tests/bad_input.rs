//! Files that syntax cannot help with.

use super::*;

/// Syntax would settle the first line, were it not for `rest`.
fn falls_back(path: &str, first_line: &str, rest: &str) -> bool {
    matches!(merged(path, &format!("{first_line}\n{rest}\n")), FileMerge::Marked(_))
}

const SCRIPT: &str = "import { a«¦, b¦, c» } from 'm';";

#[test]
fn a_file_that_is_invalid_huge_or_in_no_known_language_is_merged_by_lines() {
    assert!(!falls_back("a.ts", SCRIPT, "run();"));
    assert!(falls_back("a.ts", SCRIPT, "run(;"));
    assert!(falls_back("a.ts", SCRIPT, &"run();\n".repeat(100_000)));
    assert!(falls_back("a.py", SCRIPT, ""));
    assert!(matches!(merge_file("a.js", b"[z]//\xe9", b"[z,a]//\xe9", b"[z,b]//\xe9").unwrap(), FileMerge::Marked(_)));
}

#[test]
fn a_script_that_takes_exponential_time_to_parse_is_merged_by_lines() {
    assert!(falls_back("a.ts", SCRIPT, &format!("{}a{}", "f<(a=".repeat(40), ")".repeat(40))));
}

#[test]
fn deep_nesting_of_any_kind_is_merged_by_lines() {
    let nested = |(open, close): (&str, &str)| format!("{}a{}", open.repeat(20_000), close.repeat(20_000));
    // Closing brackets in strings hide the depth from a count of brackets.
    for levels in
        [("(", ")"), ("[']',", "]"), ("!", ""), ("a=", ""), ("a=>", ""), ("", ".a"), ("if(a)", ""), ("<a>", "</a>")]
    {
        assert!(falls_back("a.tsx", SCRIPT, &nested(levels)), "{levels:?}");
    }
    assert!(falls_back("a.html", "<p«¦ a¦ b»></p>", &nested(("<b>", "</b>"))));
    assert!(falls_back("a.css", "a { «¦top: 0;¦left: 0;» }", &nested(("a{b:'}';", "}"))));
    assert!(falls_back("a.md", "- z\n«¦- a¦- b»\n", &nested(("> ", ""))));
    assert!(falls_back("a.json", "[\"z\"«¦,\"a\"¦,\"b\"»,", &(nested(("[\"]\",", "]")).replace('a', "1") + "]")));
}
