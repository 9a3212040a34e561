//! The tools that work on what the platform keeps: attachments, long outputs, facts and background tasks.

use plait_domain::text;
use plait_protocol::{
    Block,
    tasks::{Task, TaskState},
};
use serde::Deserialize;

use super::{Done, ToolRun, files, mistake};
use crate::{Host, Progress};

#[derive(Deserialize)]
pub(super) struct ReadOutput {
    id: String,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize)]
pub(super) struct SaveAttachment {
    name: String,
    path: String,
}

#[derive(Deserialize)]
pub(super) struct Remember {
    fact: String,
    replaces: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct StartTask {
    title: String,
    brief: String,
}

pub(super) async fn read_output(host: &mut impl Host, ReadOutput { id, offset }: ReadOutput, most: usize) -> ToolRun {
    let whole = host.long_output(&id).await?;
    if offset >= whole.len() {
        return mistake(format!("That output has only {} bytes.", whole.len()));
    }
    let start = whole.floor_char_boundary(offset);
    let mut output = text::head(&whole[start..], most).to_owned();
    if start + output.len() < whole.len() {
        output += &format!("\n[of {} bytes; read on with offset {}]", whole.len(), start + output.len());
    }
    Ok(Done::new("Read more of a command's output", output))
}

pub(super) async fn save_attachment(
    host: &mut impl Host,
    SaveAttachment { name, path }: SaveAttachment,
    progress: &mut Progress,
) -> ToolRun {
    let (path, content) = (files::site_path(&path)?, host.attachment(&name).await?);
    progress.copy.tree = files::with_file(&mut progress.objects, progress.copy.tree, &path, content)?;
    Ok(Done::new(format!("Saved {name} as {path}"), format!("Saved as {path}")))
}

pub(super) async fn remember(host: &mut impl Host, Remember { fact, replaces }: Remember) -> ToolRun {
    let number = host.remember(&fact, replaces).await?;
    Ok(Done::new(format!("Noted: {fact}"), format!("Kept as fact {number}.")))
}

pub(super) async fn start_task(host: &mut impl Host, StartTask { title, brief }: StartTask) -> ToolRun {
    let Task { task_id, title, state, stages, .. } = host.start_task(&title, &brief).await?;
    let (verb, output) = match state {
        TaskState::Proposed => {
            ("Proposed", "Two tasks are running, so this one waits until the person agrees to queue it. Tell them.")
        }
        _ => (
            "Started",
            "Started. The person reviews its changes, and you hear of its end with a later message. Do not wait for it.",
        ),
    };
    Ok(Done::new(format!("{verb} the task {title}"), output).showing(Block::Pipeline { task_id, title, stages }))
}
