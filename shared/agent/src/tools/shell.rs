//! The `bash` tool: the only one with effects beyond the tree.

use anyhow::Result;
use plait_domain::{ChatId, SiteId, text};
use plait_model::ToolCall;
use plait_sandbox::{Command, Exit, Finished, LeftOut, Sandbox};
use plait_telemetry::spans;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{Done, answer, arguments, failure, outcome};
use crate::{Progress, step::ToolOutcome};

/// Linux takes at most 128 KB in one argument.
const COMMAND_BYTES: usize = 100_000;
const NAMED_LEFT_OUT: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub site: SiteId,
    pub chat: ChatId,
}

#[derive(Deserialize)]
struct Bash {
    command: String,
}

pub(crate) fn is_command(call: &ToolCall) -> bool {
    call.name == "bash"
}

pub(crate) fn interrupted(call: &ToolCall) -> ToolOutcome {
    let output =
        "The command was interrupted, and its changes to files were not kept. Run it again if you still need it.";
    failure(call, output.to_owned())
}

pub(crate) async fn run(
    sandbox: Option<&Sandbox>,
    Place { site, chat }: Place,
    call: &ToolCall,
    progress: &mut Progress,
    stop: &CancellationToken,
) -> Result<ToolOutcome> {
    let script = match arguments(call) {
        Ok(Bash { command }) => command,
        Err(mistake) => return outcome(call, Err(mistake)),
    };
    if script.len() > COMMAND_BYTES || script.contains('\0') {
        return Ok(failure(call, "A command can be up to 100 KB, with no NUL. Put a long one in a file.".to_owned()));
    }
    let Some(sandbox) = sandbox else {
        let output = "Commands cannot run, because this server's sandbox does not work. The operator's log says how to \
                      fix it. Use the other tools.";
        return Ok(failure(call, output.to_owned()));
    };

    let command = Command { site, chat, tree: progress.copy.tree, script: &script };
    let running = sandbox.run(&mut progress.objects, command, stop).instrument(spans::tool("bash"));
    let Finished { output, exit, tree, left_out } = running.await?;
    progress.copy.tree = tree;

    let mut lines: Vec<String> = (!output.is_empty()).then_some(output).into_iter().collect();
    match exit {
        Exit::Code(0) if lines.is_empty() => lines.push("[no output]".to_owned()),
        Exit::Code(0) => {}
        Exit::Code(code) => lines.push(format!("[exit code {code}]")),
        Exit::Stopped => lines.push("[ended because the turn was stopped]".to_owned()),
        Exit::OverLimit(limit) => lines.push(format!("[ended for passing the {limit} limit]")),
    }
    let named = left_out.iter().take(NAMED_LEFT_OUT);
    lines.extend(named.map(|LeftOut { path, reason }| format!("[{} was not saved: {reason}]", text::head(path, 200))));
    if left_out.len() > NAMED_LEFT_OUT {
        lines.push(format!("[nor were {} more]", left_out.len() - NAMED_LEFT_OUT));
    }
    let done = Done { summary: format!("Ran {}", text::one_line(&script, 100)), output: lines.join("\n") };
    Ok(answer(call, done, exit != Exit::Code(0)))
}
