//! The loop of one turn. It can start from any point of the turn's journal.

use std::sync::Arc;

use anyhow::Result;
use plait_domain::{Mode, ObjectId, Outcome, SiteCopy, SiteId, StopReason, WorkspaceId, limits};
use plait_model::{End, Listener, Model, Request};
use plait_packages::Packages;
use plait_repo::Draft;
use plait_sandbox::Sandbox;
use tokio_util::sync::CancellationToken;

use crate::{
    Exchange, Landing, News, Step, briefing,
    history::History,
    tools::{self, Place},
};

const SYSTEM_PROMPT: &str = include_str!("system-prompt.md");
const CONTINUE: &str = "<plait>\nYour response reached the length limit. Go on from where it stopped.\n</plait>";

#[derive(Clone)]
pub struct Agent {
    pub model: Arc<Model>,
    /// Without a working sandbox, commands and package changes are refused.
    pub workshop: Option<Arc<Workshop>>,
}

pub struct Workshop {
    pub sandbox: Arc<Sandbox>,
    pub packages: Packages,
}

pub struct Turn {
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub mode: Mode,
    /// What has landed since the base of changes that an earlier turn left unmerged.
    pub landings: Vec<Landing>,
    /// The merged site when the turn was claimed.
    pub head: SiteCopy,
    /// The commit whose files the chat's history last described.
    pub told: Option<ObjectId>,
    pub earlier: Vec<Exchange>,
    /// This turn's message, and what other workers have done for it.
    pub current: Exchange,
}

/// The work since the journal was last written.
pub struct Progress {
    pub objects: Draft,
    pub copy: SiteCopy,
    pub steps: Vec<Step>,
}

pub trait Journal: Send {
    /// Makes `progress` durable, and empties its steps.
    fn record(&mut self, progress: &mut Progress) -> impl Future<Output = Result<()>> + Send;

    /// Why the turn cannot pay for another response, as of the last record.
    fn reason_to_stop(&self) -> impl Future<Output = Option<StopReason>> + Send;

    /// What the last record found out about other chats.
    fn take_news(&mut self) -> News;

    /// Hears the text of the response that will follow `unrecorded` steps.
    fn listener(&mut self, unrecorded: usize) -> &mut dyn Listener;
}

#[derive(Clone)]
pub struct Ending {
    pub outcome: Outcome,
    pub stop_reason: Option<StopReason>,
    pub error: Option<String>,
}

impl Ending {
    pub const FINISHED: Self = Self { outcome: Outcome::Finished, stop_reason: None, error: None };
    pub const STOPPED: Self = Self { outcome: Outcome::Stopped, stop_reason: None, error: None };

    pub fn failed(error: impl ToString) -> Self {
        // The cause may quote a provider, and Postgres cannot store NUL in text.
        Self { outcome: Outcome::Failed, stop_reason: None, error: Some(error.to_string().replace('\0', "\u{fffd}")) }
    }
}

struct Run<'a, J> {
    agent: &'a Agent,
    place: Place,
    history: History,
    progress: &'a mut Progress,
    journal: &'a mut J,
    stop: &'a CancellationToken,
}

impl Agent {
    /// Leaves the last steps in `progress`, for the caller to record together with the ending.
    /// An error means that this worker cannot go on, not that the turn has failed.
    pub async fn run(
        &self,
        mut turn: Turn,
        progress: &mut Progress,
        journal: &mut impl Journal,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let responses = turn.current.steps.iter().filter(|step| matches!(step, Step::Response(_))).count();
        if turn.current.steps.is_empty() {
            progress.steps = briefing::open(&mut progress.objects, &mut progress.copy, &turn)?;
            turn.current.steps.clone_from(&progress.steps);
        }
        let Turn { site, workspace, mode, earlier, current, .. } = turn;
        let place = Place { site, workspace, mode, first_turn: earlier.first().unwrap_or(&current).id };
        let mut history = History::default();
        earlier.into_iter().chain([current]).for_each(|exchange| history.add_exchange(exchange));

        let mut run = Run { agent: self, place, history, progress, journal, stop };
        // The journal is written just before a command starts, so one at the front may already have run.
        if let Some(call) = run.history.unanswered.front().filter(|call| tools::needs_sandbox(call)) {
            run.take(Step::Tools(vec![tools::interrupted(call)]));
        }
        run.converse(responses).await
    }
}

impl<J: Journal> Run<'_, J> {
    async fn converse(&mut self, mut responses: usize) -> Result<Ending> {
        loop {
            self.answer_calls().await?;
            if self.stop.is_cancelled() {
                return Ok(Ending::STOPPED);
            }
            if responses >= limits::RESPONSES_PER_TURN {
                let cause = format!("The agent reached the limit of {responses} steps in one turn. Ask it to go on.");
                return Ok(Ending::failed(cause));
            }
            // A briefing alone can be worked out again, so it waits for the first response.
            if self.progress.steps.iter().any(|step| !matches!(step, Step::Briefing(_))) {
                self.journal.record(self.progress).await?;
            }
            if let stop_reason @ Some(_) = self.journal.reason_to_stop().await {
                return Ok(Ending { stop_reason, ..Ending::STOPPED });
            }
            if let Some(news) = self.journal.take_news().into_step() {
                self.take(news);
            }

            let request = Request { system: SYSTEM_PROMPT, tools: &tools::SPECS, messages: &self.history.messages };
            let listener = self.journal.listener(self.progress.steps.len());
            let response = match self.agent.model.respond(&request, self.stop, listener).await {
                Ok(response) => response,
                Err(failure) => return Ok(Ending::failed(failure)),
            };
            responses += 1;
            let (end, has_calls) = (response.end, response.calls().next().is_some());
            self.take(Step::Response(response));
            match end {
                End::Stopped => return Ok(Ending::STOPPED),
                End::Refused => return Ok(Ending::failed("The model declined this request.")),
                End::ContextFull => {
                    return Ok(Ending::failed("The chat has outgrown the model's context. Start another."));
                }
                _ if has_calls => {}
                End::OutOfRoom => self.take(Step::Notice(CONTINUE.to_owned())),
                End::Complete => return Ok(Ending::FINISHED),
            }
        }
    }

    async fn answer_calls(&mut self) -> Result<()> {
        while let Some(call) = self.history.unanswered.front().cloned() {
            if self.stop.is_cancelled() {
                self.take(Step::Tools(self.history.unanswered.iter().map(tools::not_run).collect()));
            } else if tools::needs_sandbox(&call) {
                self.journal.record(self.progress).await?;
                let workshop = self.agent.workshop.as_deref();
                // Boxed, so that only a turn that is running a command pays for this large future.
                let outcome =
                    Box::pin(tools::run_in_sandbox(workshop, self.place, &call, self.progress, self.stop)).await?;
                self.take(Step::Tools(vec![outcome]));
            } else {
                let calls = self.history.unanswered.iter().take_while(|call| !tools::needs_sandbox(call));
                let outcomes = tools::run_on_tree(
                    calls.cloned().collect(),
                    self.place.mode,
                    self.history.lost.clone(),
                    self.progress,
                )
                .await?;
                self.take(Step::Tools(outcomes));
            }
        }
        Ok(())
    }

    fn take(&mut self, step: Step) {
        self.history.add(step.clone());
        self.progress.steps.push(step);
    }
}
