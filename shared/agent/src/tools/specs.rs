//! The tools as the model is told of them. A change here empties every provider's prompt cache.

use std::sync::LazyLock;

use plait_model::{ToolCall, ToolSpec};
use serde_json::{Value, json, value::to_raw_value};

use super::{Failed, conversation::WALLET_METHODS, mistake};
use crate::{Agent, Turn};

/// The same in Plan mode as in Build mode, so that switching keeps the cache.
pub(crate) fn offered(agent: &Agent, turn: &Turn) -> Vec<&'static ToolSpec> {
    let is_offered = |spec: &&ToolSpec| match spec.name {
        "ask" | "publish" | "remember" | "start_task" | "suggest_section" => !turn.is_task,
        "request_wallet" => turn.offers_wallet && !turn.is_task,
        "generate_image" => agent.catalogue.image.is_some(),
        "generate_video" => agent.catalogue.video.is_some(),
        _ => true,
    };
    SPECS.iter().filter(is_offered).collect()
}

pub(super) fn check_offered(offered: &[&ToolSpec], call: &ToolCall) -> Result<(), Failed> {
    if offered.iter().any(|spec| spec.name == call.name) {
        return Ok(());
    }
    let names: Vec<_> = offered.iter().map(|spec| spec.name).collect();
    mistake(format!("There is no tool of that name. The tools are: {}.", names.join(", ")))
}

pub(super) static SPECS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    let text = |description: &str| json!({"type": "string", "description": description});
    let number = |description: &str| json!({"type": "integer", "description": description});
    let path = || text("From the site's root, such as src/App.tsx");
    let folder = || text("A folder or file to stay within; the whole site by default");
    let one_of = |values: &[&str]| json!({"type": "string", "enum": values});
    let list_of = |properties: Value, required: &[&str]| json!({"type": "array", "items": {"type": "object", "properties": properties, "required": required}});
    let media = || json!({"prompt": text("Subject, style, composition and colours"), "path": path()});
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
            "check",
            "Runs one of the site's own scripts on your copy, and answers with its output. Nothing that it writes is kept.",
            json!({"kind": one_of(&["build", "typecheck", "test", "lint"])}),
            &["kind"],
        ),
        spec(
            "screenshot",
            "Opens a page of your copy in a browser with no internet, and gives you its errors and a picture of it.",
            json!({
                "page": text("Such as /about; the home page by default"),
                "phone": {"type": "boolean", "description": "390 px wide rather than 1280"},
                "full_page": {"type": "boolean", "description": "All of it rather than the first screen"},
            }),
            &[],
        ),
        spec(
            "publish",
            "Puts the site online for everyone, once this turn's changes have merged. Only when the person asks for that.",
            json!({}),
            &[],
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
        spec(
            "read_output",
            "Reads on in a command's output that was cut.",
            json!({"id": text("From the note at the cut"), "offset": number("In bytes")}),
            &["id", "offset"],
        ),
        spec(
            "save_attachment",
            "Saves a file that was attached in this chat, such as a logo, into the site.",
            json!({"name": text("The attachment's name"), "path": path()}),
            &["name", "path"],
        ),
        spec(
            "update_plan",
            "Shows your to-do list for work of several steps. Give the whole list each time, along with other calls.",
            json!({"items": list_of(json!({"text": {"type": "string"}, "status": one_of(&["pending", "active", "done"])}), &["text", "status"])}),
            &["items"],
        ),
        spec(
            "ask",
            "Ends your turn with a card for the person to answer: a choice, a form, a risky command to allow, or a plan to approve.",
            json!({
                "kind": one_of(&["choice", "form", "command", "plan"]),
                "prompt": text("The question; for a plan, the whole plan in Markdown"),
                "options": {"type": "array", "items": {"type": "string"}, "description": "For a choice"},
                "multiple": {"type": "boolean", "description": "Whether several options can be chosen"},
                "fields": list_of(
                    json!({"label": {"type": "string"}, "kind": one_of(&["text", "number", "boolean"]), "required": {"type": "boolean"}}),
                    &["label"],
                ),
                "command": text("For a command"),
            }),
            &["kind", "prompt"],
        ),
        spec(
            "remember",
            "Keeps a lasting fact or preference for every chat of this site. Not for what the files already say, or for secrets.",
            json!({"fact": text("One sentence"), "replaces": number("The number of a fact that this one corrects")}),
            &["fact"],
        ),
        spec(
            "start_task",
            "Hands self-contained work to another agent, which starts from the merged site. The person applies or discards its changes.",
            json!({"title": text("A few words"), "brief": text("Everything that it needs; it sees nothing of this chat")}),
            &["title", "brief"],
        ),
        spec(
            "suggest_section",
            "Shows a button that opens a section of the editor, when the person's next step is there.",
            json!({"section": one_of(&["preview", "code", "history", "tasks", "publish", "settings"]), "label": text("The button's text")}),
            &["section", "label"],
        ),
        spec(
            "request_wallet",
            "Ends your turn with an EIP-1193 request for the person's own wallet, which they can refuse.",
            json!({
                "prompt": text("What it does, and what it costs"),
                "method": one_of(&WALLET_METHODS),
                "params": {"type": "array", "items": {}},
            }),
            &["prompt", "method"],
        ),
        spec(
            "generate_image",
            "Makes a PNG image and saves it in the site. Each costs credits.",
            media(),
            &["prompt", "path"],
        ),
        spec(
            "generate_video",
            "Makes a short MP4 video and saves it in the site. Each costs many credits, so only on request.",
            media(),
            &["prompt", "path"],
        ),
    ]
});

fn spec(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> ToolSpec {
    let schema = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name, description, schema: to_raw_value(&schema).expect("a JSON value serialises") }
}
