//! What came with a message: why it was sent, and the files, elements and errors that it points at.

use anyhow::Result;
use plait_domain::{Mode, ObjectId, SitePath, limits};
use plait_protocol::context::{Element, Intent, MessageContext, PageError};
use plait_repo::{Draft, text};

use super::quoted;
use crate::{Turn, history::History, notices::inert};

const QUOTED_BYTES: usize = 120_000;
const RECALLED_BYTES: usize = 1000;

const PLAN_MODE: &str = "This message is in Plan mode: nothing that you do changes anything. Look around, then answer \
    the question, or offer a plan with `ask`.";
const TASK: &str = "This is a background task. Nobody can answer you, so decide for yourself. A person reviews your \
    changes before they are merged; end with a short summary for them.";

/// Empty if nothing did.
pub(super) fn describe(objects: &Draft, tree: ObjectId, turn: &Turn, history: &History) -> Result<String> {
    let MessageContext { attachments, files, elements, errors, intent } = &turn.current.context;
    let mut notes: Vec<String> = intent.iter().filter_map(|intent| brief(intent, history)).collect();
    notes.extend((turn.mode == Mode::Plan).then(|| PLAN_MODE.to_owned()));
    notes.extend(turn.is_task.then(|| TASK.to_owned()));
    if !attachments.is_empty() {
        let names: Vec<_> = attachments.iter().map(|attachment| inert(&format!("{:?}", attachment.name))).collect();
        notes.push(format!("Attached, and not in the site unless you use save_attachment: {}", names.join(", ")));
    }

    let mut material: Vec<(&str, String, String)> = Vec::new();
    for path in mentioned(objects, tree, &turn.current.text, files)? {
        let content = objects.find_file(tree, &path)?.map(|file| objects.read(file.id)).transpose()?;
        match content.as_deref().map(text::decode) {
            Some(Some(content)) => material.push(("file", path.to_string(), content.into_owned())),
            Some(None) => notes.push(format!("The message mentions {path}, which is not text.")),
            None => notes.push(format!("The message mentions {path}, which is not a file of the site.")),
        }
    }
    for (name, content) in &turn.knowledge.attached_texts {
        material.push(("attachment", name.clone(), text::decode(content).unwrap_or_default().into_owned()));
    }
    for Element { html, page, path, line } in elements {
        let source = path.as_ref().map(|path| line.map_or(path.to_string(), |line| format!("{path}:{line}")));
        material.push((
            "picked-element",
            [source, page.clone()].into_iter().flatten().collect::<Vec<_>>().join(" on "),
            html.clone(),
        ));
    }
    material.extend(
        errors.iter().map(|PageError { message, page }| ("error", page.clone().unwrap_or_default(), message.clone())),
    );

    let room = QUOTED_BYTES.min(turn.route.model().usable_tokens());
    let share = fair_share(material.iter().map(|(.., content)| content.len()).collect(), room);
    let recalled = turn.knowledge.recalled.iter().map(|(request, reply)| {
        let most = RECALLED_BYTES.min(room / 20);
        format!("{}\n{}", quoted("earlier-message", "", request, most), quoted("earlier-reply", "", reply, most))
    });
    let notes = (!notes.is_empty()).then(|| format!("<plait>\n{}\n</plait>", notes.join("\n")));
    let material = material.iter().map(|(tag, name, content)| quoted(tag, name, content, share));
    Ok(recalled.chain(material).chain(notes).collect::<Vec<_>>().join("\n"))
}

fn brief(intent: &Intent, history: &History) -> Option<String> {
    Some(match intent {
        Intent::Retry { .. } => {
            "The last attempt at this message did not finish. Whatever it changed was kept, so look \
                                 before you repeat a step."
                .to_owned()
        }
        Intent::Continue { .. } => {
            "Your last reply ended early. What it changed was kept. Finish that job without starting over.".to_owned()
        }
        Intent::Unstuck { failure, .. } => {
            let last_call = history
                .repeats
                .last_failure
                .iter()
                .map(|failure| quoted("error", "the last call that failed", failure, 3000));
            format!(
                "The last attempt failed.\n{}\n{}\nDo not repeat it. First read the error and the code that it points to, and \
                 state the cause. Then make the smallest change that removes that cause. Verify it with a command or by \
                 reading the result before you say that it works, and if you cannot verify it, say so.",
                quoted("error", "how it ended", failure, 3000),
                last_call.collect::<String>()
            )
        }
        Intent::BuildPlan { .. } | Intent::Answer { .. } | Intent::Compact => return None,
    })
}

/// The files that were named, then each `@path` in the text that is one.
fn mentioned(objects: &Draft, tree: ObjectId, text: &str, named: &[SitePath]) -> Result<Vec<SitePath>> {
    let mut paths = named.to_vec();
    let words = text.split_whitespace().filter_map(|word| word.trim_start_matches(['(', '`', '"']).strip_prefix('@'));
    for word in words.take(5 * limits::REFERENCES_PER_MESSAGE) {
        let Ok(path) = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '`', '"']).parse() else { continue };
        if paths.len() < limits::REFERENCES_PER_MESSAGE
            && !paths.contains(&path)
            && objects.find_file(tree, &path)?.is_some()
        {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The most that any one piece may take, so that short ones stay whole and together they fit in `room`.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (place, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - place);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}
