//! The `bash` tool.

use std::sync::LazyLock;

use anyhow::Result;
use plait_domain::{Mode, text};
use plait_model::ToolCall;
use plait_sandbox::{Command, Exit, Finished, LeftOut};
use regex::Regex;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{Done, Place, answer, arguments, failure, not_run, outcome};
use crate::{Progress, Workshop, step::ToolOutcome};

/// The one way round the stand-ins that refuse packages' commands inside the sandbox.
static RUNS_A_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|[;&|(\n])\s*(node\s+(--\S+\s+)*)?["']?(\./|/site/)?node_modules/[\w@.-]+/\w"#)
        .expect("a valid pattern")
});

/// Linux takes at most 128 KB in one argument.
const COMMAND_BYTES: usize = 100_000;
const NAMED_LEFT_OUT: usize = 10;

#[derive(Deserialize)]
struct Bash {
    command: String,
}

pub(super) async fn run(
    workshop: &Workshop,
    place: Place,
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
    if RUNS_A_PACKAGE.is_match(&script) {
        let output = "Refused: a package's own commands do not run in this shell. To change packages, use add_package.";
        return Ok(failure(call, output.to_owned()));
    }

    let preparing = workshop.packages.for_shell(place.workspace, &progress.objects, progress.copy.tree, &script);
    let Some(shell) = stop.run_until_cancelled(preparing).await.transpose()? else { return Ok(not_run(call)) };
    let command = Command {
        site: place.site,
        owner: place.first_turn,
        extras: &shell.extras,
        tree: progress.copy.tree,
        script: &script,
    };
    let Finished { output, exit, tree, left_out } = workshop.sandbox.run(&mut progress.objects, command, stop).await?;

    let mut lines: Vec<String> = (!output.is_empty()).then_some(output).into_iter().collect();
    match exit {
        Exit::Code(0) if lines.is_empty() => lines.push("[no output]".to_owned()),
        Exit::Code(0) => {}
        Exit::Code(code) => lines.push(format!("[exit code {code}]")),
        Exit::Stopped => lines.push("[ended because the turn was stopped]".to_owned()),
        Exit::OverLimit(limit) => lines.push(format!("[ended for passing the {limit} limit]")),
    }
    match place.mode {
        Mode::Build => progress.copy.tree = tree,
        Mode::Plan if tree != progress.copy.tree => {
            lines.push("[its changes were not kept: this is Plan mode]".to_owned())
        }
        Mode::Plan => {}
    }
    if exit != Exit::Code(0) || script.contains("npm") {
        lines.extend(shell.trouble.iter().map(|trouble| format!("[the site's packages are not installed: {trouble}]")));
    }
    let named = left_out.iter().take(NAMED_LEFT_OUT);
    lines.extend(named.map(|LeftOut { path, reason }| format!("[{} was not saved: {reason}]", text::head(path, 200))));
    if left_out.len() > NAMED_LEFT_OUT {
        lines.push(format!("[nor were {} more]", left_out.len() - NAMED_LEFT_OUT));
    }
    let done = Done { summary: format!("Ran {}", text::one_line(&script, 100)), output: lines.join("\n") };
    Ok(answer(call, done, exit != Exit::Code(0)))
}
