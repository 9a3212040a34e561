use plait_domain::ObjectId;
use plait_repo::{Draft, EMPTY_TREE};
use serde_json::{Value, json};

use super::*;

struct Site(Draft, ObjectId);

impl Site {
    fn with<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut site = Self(Draft::default(), EMPTY_TREE);
        for (path, content) in files {
            site.call("write_file", json!({"path": path, "content": content})).unwrap();
        }
        site
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let arguments = arguments.as_str().map_or(arguments.to_string(), str::to_owned);
        let call = ToolCall { name: name.to_owned(), arguments, ..ToolCall::default() };
        let (locks, offered) = (Default::default(), specs::SPECS.iter().collect());
        let mut files = Files {
            objects: &mut self.0,
            tree: self.1,
            mode: Mode::Build,
            locks,
            offered,
            lost: Vec::new(),
            output_bytes: OUTPUT_BYTES,
        };
        let result = files.run_all(&[call], usize::MAX).unwrap().remove(0).result;
        self.1 = files.tree;
        if result.failed { Err(result.output) } else { Ok(result.output) }
    }
}

#[test]
fn each_bad_call_names_its_cause_and_changes_nothing() {
    let mut site = Site::with([("src/a.js", "x"), ("logo.png", "\0")]);
    let tree = site.1;
    for (name, arguments, cause) in [
        ("fly", json!({}), "no tool of that name"),
        ("write_file", json!("{\"path\": \"a"), "Invalid arguments: EOF"),
        ("write_file", json!({"path": "a"}), "missing field `content`"),
        ("write_file", json!({"path": "../a", "content": ""}), "leaves the site"),
        ("write_file", json!({"path": ".git/config", "content": ""}), "names .git"),
        ("write_file", json!({"path": "src", "content": ""}), "src is a folder"),
        ("write_file", json!({"path": "src/a.js/b", "content": ""}), "src/a.js is a file"),
        ("read_file", json!({"path": "nothing"}), "does not exist"),
        ("read_file", json!({"path": "logo.png"}), "binary"),
        ("read_file", json!({"path": "src/a.js", "offset": 9}), "only 1 lines"),
        ("delete_file", json!({"path": "src"}), "is a folder"),
        ("ask", json!({"kind": "choice", "prompt": "Which?", "options": ["a", "a"]}), "different options"),
        ("ask", json!({"kind": "wallet", "prompt": "Sign", "method": "eth_sign"}), "should be choice"),
        ("request_wallet", json!({"prompt": "Sign", "method": "eth_sign"}), "one of"),
        ("update_plan", json!({"items": []}), "1 to 30"),
        ("search", json!({"pattern": "("}), "Invalid pattern"),
    ] {
        let error = site.call(name, arguments).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(site.1, tree);
    }
}

#[test]
fn a_long_file_can_be_read_whole_in_parts() {
    let content: String = (0..9000).map(|line| format!("{line} 한국어🙂\n")).collect();
    let mut site = Site::with([("long.txt", content.as_str())]);
    let (mut read, mut offset) = (String::new(), 1);
    loop {
        let part = site.call("read_file", json!({"path": "long.txt", "offset": offset})).unwrap();
        let Some((text, note)) = part.rsplit_once("\n[lines") else { break read += &part };
        read += text;
        offset = note.trim_end_matches(']').rsplit(' ').next().unwrap().parse().unwrap();
    }
    assert!(offset > 1);
    assert_eq!(read, content);
}

#[test]
fn long_lines_are_cut_between_characters_around_the_match() {
    for padding in 0..7 {
        let line = format!("{}{}needle{}", "a".repeat(padding), "한🙂".repeat(9000), "🙂".repeat(200));
        let mut site = Site::with([("min.js", line.as_str())]);
        assert!(site.call("search", json!({"pattern": "needle"})).unwrap().contains("🙂needle🙂"));
        let read = site.call("read_file", json!({"path": "min.js"})).unwrap();
        assert!(line.starts_with(read.lines().next().unwrap()) && read.contains("bytes long"));
    }
}

#[test]
fn search_stays_within_its_path_and_its_limit() {
    let many = "hit\r\n".repeat(500);
    let mut site = Site::with([("a/x", "miss\nhit\n"), ("b/y", many.as_str())]);
    assert_eq!(site.call("search", json!({"pattern": "^hit$", "path": "a/"})).unwrap(), "a/x:2:hit");
    let all = site.call("search", json!({"pattern": "^hit$"})).unwrap();
    assert_eq!(all.lines().count(), 101);
    assert!(all.ends_with("narrow the pattern or the path]"));
}

#[test]
fn a_huge_folder_does_not_crowd_out_the_rest_of_a_listing() {
    let icons: Vec<_> = (0..1100).map(|number| format!("icons/{number}.svg")).collect();
    let mut site = Site::with(icons.iter().map(|path| (path.as_str(), "")).chain([("src/ui/a.tsx", "")]));
    assert_eq!(site.call("list_files", json!("")).unwrap(), "icons/…\nsrc/ui/a.tsx");
    assert!(site.call("list_files", json!({"path": "icons"})).unwrap().ends_with("… and 100 more"));
}

#[test]
fn files_as_windows_saves_them_are_read_searched_and_changed_in_their_own_form() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form; 3] =
        [&|text| text.into(), &|text| utf16(text, u16::to_le_bytes), &|text| utf16(text, u16::to_be_bytes)];
    for form in forms {
        let (mut site, path) = (Site::with([]), "a.txt".parse().unwrap());
        site.1 = files::with_file(&mut site.0, site.1, &path, form("\u{feff}café\r\n🙂\r\n").into()).ok().unwrap();
        let stored = |site: &Site| site.0.read(site.0.find(site.1, &path).unwrap().unwrap().id).unwrap();
        assert_eq!(site.call("read_file", json!({"path": "a.txt"})).unwrap(), "café\r\n🙂\r\n");
        assert_eq!(site.call("search", json!({"pattern": "^café$"})).unwrap(), "a.txt:1:café");
        site.call("edit_file", json!({"path": "a.txt", "old": "café\n🙂", "new": "thé\n🙂"})).unwrap();
        assert_eq!(stored(&site), form("\u{feff}thé\r\n🙂\r\n"));
        site.call("write_file", json!({"path": "a.txt", "content": "a\nb\n"})).unwrap();
        assert_eq!(stored(&site), form("\u{feff}a\r\nb\r\n"));
    }

    let (mut site, path) = (Site::with([]), "old.txt".parse().unwrap());
    site.1 = files::with_file(&mut site.0, site.1, &path, b"caf\xe9"[..].into()).ok().unwrap();
    assert!(site.call("read_file", json!({"path": "old.txt"})).unwrap().contains("not UTF-8"));
}
