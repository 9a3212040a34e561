//! The agent's tools. Most are functions from one tree to the next; the rest reach outside the copy.

mod checks;
mod conversation;
mod files;
mod find;
mod media;
mod outcome;
mod outside;
mod packages;
mod placeholder;
mod replace;
mod review;
mod shell;
mod specs;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

use anyhow::Result;
use outcome::{Done, Failed, ToolRun, arguments, mistake, outcome};
pub(crate) use outcome::{after_question, interrupted, not_run};
use plait_domain::{Locks, Mode, TurnId};
use plait_model::{Medium, ToolCall, ToolSpec};
use plait_telemetry::spans;
pub(crate) use specs::offered;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};
use tree::Files;

use crate::{Agent, Host, Progress, Turn, history::History, step::ToolOutcome};

const IN_PLAN_MODE: &str = "Not run: nothing can be changed in Plan mode. Describe the change in your plan instead.";
const OUTPUT_BYTES: usize = 60_000;

/// Whose turn the tools run for.
#[derive(Clone, Copy)]
pub(crate) struct Bench<'a> {
    pub agent: &'a Agent,
    pub turn: &'a Turn,
    pub first_turn: TurnId,
    pub offered: &'a [&'static ToolSpec],
    pub history: &'a History,
    pub stop: &'a CancellationToken,
}

pub(crate) fn reaches_outside(call: &ToolCall) -> bool {
    const NAMES: &str = "bash check screenshot add_package remove_package read_output save_attachment remember start_task generate_image generate_video";
    NAMES.split(' ').any(|name| name == call.name)
}

impl Bench<'_> {
    /// Answers the history's unanswered calls up to the first that reaches outside.
    pub async fn run_on_tree(self, progress: &mut Progress, locks: Arc<Locks>) -> Result<Vec<ToolOutcome>> {
        let mut calls: Vec<_> =
            self.history.unanswered.iter().take_while(|call| !reaches_outside(call)).cloned().collect();
        // What follows a question may be the very thing that it asks leave for.
        calls.truncate(calls.iter().position(|call| call.name == "ask").map_or(usize::MAX, |place| place + 1));
        let (tree, mode, span) = (progress.copy.tree, self.turn.mode, Span::current());
        let (offered, lost) = (self.offered.to_vec(), self.history.lost.clone());
        let (output_bytes, room) = (self.output_bytes(), 2 * self.turn.route.model().usable_tokens());
        let running = progress.objects.on_own_thread(move |objects| {
            let _turn = span.enter();
            let mut files = Files { objects, tree, mode, locks, offered, lost, output_bytes };
            Ok((files.run_all(&calls, room)?, files.tree))
        });
        let outcomes;
        (outcomes, progress.copy.tree) = running.await?;
        Ok(outcomes)
    }

    pub async fn run_outside(
        self,
        call: &ToolCall,
        progress: &mut Progress,
        host: &mut impl Host,
    ) -> Result<ToolOutcome> {
        let before = progress.copy.tree;
        let running = async {
            let only_looks = matches!(call.name.as_str(), "bash" | "check" | "screenshot" | "read_output");
            match call.name.as_str() {
                _ if let Err(unknown) = specs::check_offered(self.offered, call) => Err(unknown),
                _ if self.turn.mode == Mode::Plan && !only_looks => mistake(IN_PLAN_MODE),
                "bash" => self.shell(call, progress).await,
                "check" => self.until_stopped(self.check(call, progress)).await,
                "screenshot" => self.until_stopped(self.screenshot(arguments(call)?, progress)).await,
                "read_output" => outside::read_output(host, arguments(call)?, self.output_bytes()).await,
                "save_attachment" => outside::save_attachment(host, arguments(call)?, progress).await,
                "remember" => outside::remember(host, arguments(call)?).await,
                "start_task" => outside::start_task(host, arguments(call)?).await,
                "generate_image" => self.generate(Medium::Image, arguments(call)?, progress, host).await,
                "generate_video" => self.generate(Medium::Video, arguments(call)?, progress, host).await,
                _ => self.until_stopped(self.change_package(call, progress)).await,
            }
        };
        let mut outcome = outcome(call, running.instrument(spans::tool(&call.name)).await)?;
        let (after, locks) = (progress.copy.tree, host.locks());
        if after != before {
            let reviewing =
                move |objects: &mut _| Ok((review::changes(objects, before, after, &locks, &mut outcome)?, outcome));
            (progress.copy.tree, outcome) = progress.objects.on_own_thread(reviewing).await?;
        }
        Ok(outcome)
    }

    async fn until_stopped<T>(self, work: impl Future<Output = Result<T, Failed>>) -> Result<T, Failed> {
        self.stop.run_until_cancelled(work).await.unwrap_or_else(|| mistake(outcome::STOPPED))
    }

    /// No one answer may take more than about a quarter of the model's context.
    fn output_bytes(self) -> usize {
        OUTPUT_BYTES.min(self.turn.route.model().usable_tokens())
    }

    fn workshop(&self) -> Result<&plait_workshop::Confined, Failed> {
        let broken = "Commands cannot run, because this server's sandbox does not work. The operator's log says how to \
                      fix it. Use the other tools.";
        self.agent.workshop.confined.as_ref().map_or_else(|| mistake(broken), Ok)
    }
}
