//! The agent's tools. All but the shell and the package tools are functions from one tree to the next.

mod files;
mod find;
mod packages;
mod replace;
mod shell;
mod specs;
#[cfg(test)]
mod tests;

use anyhow::Result;
use plait_domain::{InvalidPath, LostVersion, Mode, ObjectId, SiteId, TurnId, WorkspaceId, text};
use plait_model::{ToolCall, ToolResult};
use plait_repo::Draft;
use plait_telemetry::spans;
use serde::de::DeserializeOwned;
pub(crate) use specs::SPECS;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use crate::{Progress, Workshop, step::ToolOutcome};

/// What a tool works on.
struct Files<'a> {
    objects: &'a mut Draft,
    tree: ObjectId,
    mode: Mode,
    lost: Vec<LostVersion>,
}

/// Whose turn a sandboxed tool runs for.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub mode: Mode,
    pub first_turn: TurnId,
}

const IN_PLAN_MODE: &str = "Not run: nothing can be changed in Plan mode. Describe the change in your plan instead.";

/// A line for people, and the answer for the model.
struct Done {
    summary: String,
    output: String,
}

enum Failed {
    /// The model can correct this.
    Mistake(String),
    /// The worker cannot read or write the site's objects.
    Broke(anyhow::Error),
}

type ToolRun = Result<Done, Failed>;

impl From<anyhow::Error> for Failed {
    fn from(error: anyhow::Error) -> Self {
        Self::Broke(error)
    }
}

impl From<InvalidPath> for Failed {
    fn from(error: InvalidPath) -> Self {
        Self::Mistake(format!("Refused: {error}."))
    }
}

fn mistake<T>(message: impl Into<String>) -> Result<T, Failed> {
    Err(Failed::Mistake(message.into()))
}

pub(crate) fn needs_sandbox(call: &ToolCall) -> bool {
    matches!(call.name.as_str(), "bash" | "add_package" | "remove_package")
}

pub(crate) async fn run_in_sandbox(
    workshop: Option<&Workshop>,
    place: Place,
    call: &ToolCall,
    progress: &mut Progress,
    stop: &CancellationToken,
) -> Result<ToolOutcome> {
    let Some(workshop) = workshop else {
        let output = "Commands cannot run, because this server's sandbox does not work. The operator's log says how to \
                      fix it. Use the other tools.";
        return Ok(failure(call, output.to_owned()));
    };
    let running = async {
        match call.name.as_str() {
            "bash" => shell::run(workshop, place, call, progress, stop).await,
            _ => match stop.run_until_cancelled(packages::change(workshop, place, call, progress)).await {
                Some(run) => outcome(call, run),
                None => Ok(not_run(call)),
            },
        }
    };
    running.instrument(spans::tool(&call.name)).await
}

pub(crate) async fn run_on_tree(
    calls: Vec<ToolCall>,
    mode: Mode,
    lost: Vec<LostVersion>,
    progress: &mut Progress,
) -> Result<Vec<ToolOutcome>> {
    let (tree, turn) = (progress.copy.tree, Span::current());
    let running = progress.objects.on_own_thread(move |objects| {
        let _turn = turn.enter();
        let mut files = Files { objects, tree, mode, lost };
        let outcomes = calls.iter().map(|call| outcome(call, files.run(call))).collect::<Result<_>>()?;
        Ok((outcomes, files.tree))
    });
    let outcomes;
    (outcomes, progress.copy.tree) = running.await?;
    Ok(outcomes)
}

impl Files<'_> {
    fn run(&mut self, call: &ToolCall) -> ToolRun {
        let _span = spans::tool(text::head(&call.name, 64)).entered();
        match call.name.as_str() {
            "read_file" => self.read(arguments(call)?),
            "write_file" => self.write(arguments(call)?),
            "edit_file" => self.edit(arguments(call)?),
            "delete_file" => self.delete(arguments(call)?),
            "recover_file" => self.recover(arguments(call)?),
            "list_files" => self.list(arguments(call)?),
            "search" => self.search(arguments(call)?),
            _ => {
                let names: Vec<_> = SPECS.iter().map(|spec| spec.name).collect();
                mistake(format!("There is no tool of that name. The tools are: {}.", names.join(", ")))
            }
        }
    }
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, Failed> {
    if call.cut_off {
        return mistake("Not run: your response reached its length limit inside this call. Do it in smaller pieces.");
    }
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(json)
        .or_else(|error| mistake(format!("Invalid arguments: {}", text::head(&error.to_string(), 500))))
}

fn outcome(call: &ToolCall, run: ToolRun) -> Result<ToolOutcome> {
    match run {
        Ok(done) => Ok(answer(call, done, false)),
        Err(Failed::Mistake(output)) => Ok(failure(call, output)),
        Err(Failed::Broke(error)) => Err(error),
    }
}

fn answer(call: &ToolCall, Done { summary, output }: Done, failed: bool) -> ToolOutcome {
    let name = text::head(&call.name, 64).to_owned();
    ToolOutcome { name, summary, result: ToolResult { call_id: call.id.clone(), output, failed } }
}

fn failure(call: &ToolCall, output: String) -> ToolOutcome {
    let summary = text::one_line(&format!("{}: {output}", text::head(&call.name, 64)), 160);
    answer(call, Done { summary, output }, true)
}

pub(crate) fn not_run(call: &ToolCall) -> ToolOutcome {
    failure(call, "Not run: the turn was stopped.".to_owned())
}

pub(crate) fn interrupted(call: &ToolCall) -> ToolOutcome {
    let output = "This was interrupted, and its changes to files were not kept. Run it again if you still need it.";
    failure(call, output.to_owned())
}
