//! The `bash` tool.

use std::sync::LazyLock;

use plait_domain::{Mode, text};
use plait_model::ToolCall;
use plait_sandbox::{Command, Exit, Finished, LeftOut};
use regex::Regex;
use serde::Deserialize;

use super::{Bench, Done, ToolRun, arguments, mistake};
use crate::Progress;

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

impl Bench<'_> {
    pub(super) async fn shell(self, call: &ToolCall, progress: &mut Progress) -> ToolRun {
        let (workshop, Bash { command: script }) = (self.workshop()?, arguments(call)?);
        if script.len() > COMMAND_BYTES || script.contains('\0') {
            return mistake("A command can be up to 100 KB, with no NUL. Put a long one in a file.");
        }
        if RUNS_A_PACKAGE.is_match(&script) {
            return mistake("Refused: a package's own commands do not run in this shell. Use check, or add_package.");
        }

        let (site, tree) = (self.turn.site, progress.copy.tree);
        let preparing = workshop.packages.for_shell(self.turn.workspace, &progress.objects, tree, &script);
        let shell = self.until_stopped(async { Ok(preparing.await?) }).await?;
        let command = Command { site, owner: self.first_turn, extras: &shell.extras, tree, script: &script };
        let Finished { output, exit, tree, left_out } =
            workshop.sandbox.run(&mut progress.objects, command, self.stop).await?;
        let (output, whole_output) = shortened(output, &call.id, self.output_bytes() / 6);

        let mut lines: Vec<String> = (!output.is_empty()).then_some(output).into_iter().collect();
        match exit {
            Exit::Code(0) if lines.is_empty() => lines.push("[no output]".to_owned()),
            Exit::Code(0) => {}
            Exit::Code(code) => lines.push(format!("[exit code {code}]")),
            Exit::Stopped => lines.push("[ended because the turn was stopped]".to_owned()),
            Exit::OverLimit(limit) => lines.push(format!("[ended for passing the {limit} limit]")),
        }
        match self.turn.mode {
            Mode::Build => progress.copy.tree = tree,
            Mode::Plan if tree != progress.copy.tree => {
                lines.push("[its changes were not kept: this is Plan mode]".to_owned())
            }
            Mode::Plan => {}
        }
        if exit != Exit::Code(0) || script.contains("npm") {
            lines.extend(
                shell.trouble.iter().map(|trouble| format!("[the site's packages are not installed: {trouble}]")),
            );
        }
        let named = left_out.iter().take(NAMED_LEFT_OUT);
        lines.extend(
            named.map(|LeftOut { path, reason }| format!("[{} was not saved: {reason}]", text::head(path, 200))),
        );
        if left_out.len() > NAMED_LEFT_OUT {
            lines.push(format!("[nor were {} more]", left_out.len() - NAMED_LEFT_OUT));
        }
        let done = Done::new(format!("Ran {}", text::one_line(&script, 100)), lines.join("\n"));
        Ok(Done { failed: exit != Exit::Code(0), whole_output, ..done })
    }
}

/// The start and the end, with the whole if that is more.
pub(super) fn shortened(output: String, call_id: &str, at_each_end: usize) -> (String, Option<String>) {
    if output.len() <= 2 * at_each_end {
        return (output, None);
    }
    let (head, tail) = (text::head(&output, at_each_end), text::tail(&output, at_each_end));
    let note = format!("[the middle is left out; read_output with id {call_id:?} and offset {} reads on]", head.len());
    (format!("{head}\n{note}\n{tail}"), Some(output))
}
