//! How a call turns out, for the model and for people.

use anyhow::Result;
use plait_domain::{InvalidPath, text};
use plait_model::{ToolCall, ToolResult};
use plait_protocol::{Block, Refusal};
use serde::de::DeserializeOwned;

use crate::step::ToolOutcome;

pub(super) const STOPPED: &str = "Not run: the turn was stopped.";

#[derive(Default)]
pub(super) struct Done {
    /// A line for people.
    pub summary: String,
    /// The answer for the model.
    pub output: String,
    pub shown: Vec<Block>,
    pub whole_output: Option<String>,
    pub image: Option<String>,
    /// It ran, and what it ran failed.
    pub failed: bool,
}

pub(super) enum Failed {
    /// The model can correct this.
    Mistake(String),
    /// The worker cannot reach the site's objects or its records.
    Broke(anyhow::Error),
}

pub(super) type ToolRun = Result<Done, Failed>;

impl Done {
    pub fn new(summary: impl Into<String>, output: impl Into<String>) -> Self {
        Self { summary: summary.into(), output: output.into(), ..Self::default() }
    }

    pub fn showing(mut self, block: Block) -> Self {
        self.shown.push(block);
        self
    }
}

impl From<anyhow::Error> for Failed {
    fn from(error: anyhow::Error) -> Self {
        error.downcast::<Refusal>().map_or_else(Self::Broke, |refusal| Self::Mistake(format!("Refused: {refusal}")))
    }
}

impl From<InvalidPath> for Failed {
    fn from(error: InvalidPath) -> Self {
        Self::Mistake(format!("Refused: {error}."))
    }
}

pub(super) fn mistake<T>(message: impl Into<String>) -> Result<T, Failed> {
    Err(Failed::Mistake(message.into()))
}

pub(super) fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, Failed> {
    if call.cut_off {
        return mistake("Not run: your response reached its length limit inside this call. Do it in smaller pieces.");
    }
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(json)
        .or_else(|error| mistake(format!("Invalid arguments: {}", text::head(&error.to_string(), 500))))
}

pub(super) fn outcome(call: &ToolCall, run: ToolRun) -> Result<ToolOutcome> {
    match run {
        Ok(done) => Ok(answer(call, done)),
        Err(Failed::Mistake(output)) => Ok(failure(call, output)),
        Err(Failed::Broke(error)) => Err(error),
    }
}

fn answer(call: &ToolCall, Done { summary, output, shown, whole_output, image, failed }: Done) -> ToolOutcome {
    let (name, summary) = (text::head(&call.name, 64).to_owned(), text::one_line(&summary, 160));
    ToolOutcome {
        name,
        summary,
        result: ToolResult { call_id: call.id.clone(), output, failed },
        shown,
        whole_output,
        image,
    }
}

pub(super) fn failure(call: &ToolCall, output: String) -> ToolOutcome {
    answer(call, Done { failed: true, ..Done::new(format!("{}: {output}", text::head(&call.name, 64)), output) })
}

pub(crate) fn not_run(call: &ToolCall) -> ToolOutcome {
    failure(call, STOPPED.to_owned())
}

pub(crate) fn after_question(call: &ToolCall) -> ToolOutcome {
    failure(call, "Not run: one question ends the reply. Wait for the answer, and use a form for several.".to_owned())
}

pub(crate) fn interrupted(call: &ToolCall) -> ToolOutcome {
    let output = match call.name.as_str() {
        "remember" | "start_task" => {
            "This was interrupted, and may already have taken effect. Do not repeat it; tell the person."
        }
        _ => "This was interrupted, and its changes to files were not kept. Run it again if you still need it.",
    };
    failure(call, output.to_owned())
}
