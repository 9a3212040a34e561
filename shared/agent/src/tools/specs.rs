//! The tools as the model is told of them. A change here empties every provider's prompt cache.

use std::sync::LazyLock;

use plait_model::ToolSpec;
use serde_json::{Value, json, value::to_raw_value};

pub(crate) static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    let text = |description: &str| json!({"type": "string", "description": description});
    let number = |description: &str| json!({"type": "integer", "description": description});
    let path = || text("From the site's root, such as src/App.tsx");
    let folder = || text("A folder or file to stay within; the whole site by default");
    vec![
        spec(
            "read_file",
            "Reads a text file. A long one is cut, and the answer says how to read on.",
            json!({"path": path(), "offset": number("The first line to read, from 1"), "limit": number("How many lines")}),
            &["path"],
        ),
        spec(
            "write_file",
            "Creates a file and its folders, or replaces all of an existing file. For part of a file use edit_file.",
            json!({"path": path(), "content": text("The whole file")}),
            &["path", "content"],
        ),
        spec(
            "edit_file",
            "Replaces one piece of a file. `old` must match exactly one place, indentation included.",
            json!({"path": path(), "old": text("The text to replace"), "new": text("The text to put in its place")}),
            &["path", "old", "new"],
        ),
        spec("delete_file", "Deletes one file.", json!({"path": path()}), &["path"]),
        spec(
            "list_files",
            "Lists files. A folder too large to open is shown as folder/…",
            json!({"path": folder()}),
            &[],
        ),
        spec(
            "search",
            "Finds lines in text files, and answers with path:line:text.",
            json!({"pattern": text("A regular expression, without look-around; (?i) ignores case"), "path": folder()}),
            &["pattern"],
        ),
        spec(
            "bash",
            "Runs a bash command in the site's root, with no network, for up to two minutes. Changes to files are \
             kept, apart from ignored files, symbolic links and a bare chmod. The site's packages can be imported and \
             read, and `npm ls` and `npm view` work, but installs, npx and packages' own commands do not. Background processes end with the command.",
            json!({"command": text("The command line")}),
            &["command"],
        ),
        spec(
            "add_package",
            "Adds an npm package, or changes its version. It can be imported at once.",
            json!({
                "name": text("Such as date-fns or @scope/name"),
                "version": text("A version, range or tag; the latest by default"),
                "dev": {"type": "boolean", "description": "Whether only the build needs it"},
            }),
            &["name"],
        ),
        spec("remove_package", "Removes an npm package.", json!({"name": text("As package.json lists it")}), &["name"]),
        spec(
            "recover_file",
            "Saves your version of a file, after the site's version won a conflict over it.",
            json!({"path": text("The path that was in conflict"), "to": text("Where to save your version")}),
            &["path", "to"],
        ),
    ]
});

fn spec(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> ToolSpec {
    let schema = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name, description, schema: to_raw_value(&schema).expect("a JSON value serialises") }
}
