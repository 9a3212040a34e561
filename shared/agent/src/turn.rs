//! The loop of one turn. It can start from any point of the turn's journal.

use std::{mem, ops::ControlFlow, sync::Arc};

use anyhow::Result;
use plait_domain::{Mode, ObjectId, Outcome, SiteCopy, SiteId, StopReason, TurnId, WorkspaceId, limits};
use plait_model::{Catalogue, Connections, End, Failure, Request, Route, ToolSpec};
use plait_protocol::{Marker, MarkerKind};
use plait_workshop::Workshop;
use tokio_util::sync::CancellationToken;

use crate::{
    Exchange, Host, Journal, Knowledge, Landing, Progress, Step, briefing, compaction,
    history::History,
    tools::{self, Bench},
};

const SYSTEM_PROMPT: &str = include_str!("system-prompt.md");
const CONTINUE: &str = "<plait>\nYour response reached the length limit. Go on from where it stopped.\n</plait>";
const OVERFLOWS_PER_TURN: usize = 3;
/// Providers take about 32 MB in a request.
const ATTACHED_BYTES: usize = 24 << 20;

#[derive(Clone)]
pub struct Agent {
    pub connections: Connections,
    pub catalogue: Arc<Catalogue>,
    pub workshop: Arc<Workshop>,
}

pub struct Turn {
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub mode: Mode,
    pub is_task: bool,
    pub offers_wallet: bool,
    pub route: Route,
    /// What has landed since the base of changes that an earlier turn left unmerged.
    pub landings: Vec<Landing>,
    /// The merged site when the turn was claimed.
    pub head: SiteCopy,
    /// The commit whose files the chat's history last described.
    pub told: Option<ObjectId>,
    pub knowledge: Knowledge,
    /// From the last that holds a summary.
    pub earlier: Vec<Exchange>,
    /// This turn's message, and what other workers have done for it.
    pub current: Exchange,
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
    turn: &'a Turn,
    first_turn: TurnId,
    tools: Vec<&'static ToolSpec>,
    history: History,
    progress: &'a mut Progress,
    journal: &'a mut J,
    stop: &'a CancellationToken,
    responses: usize,
    overflows: usize,
    /// The provider found the last request too long.
    must_compact: bool,
    /// The message alone nearly fills the context by the estimate, so a summary is made only if the provider insists.
    is_crowded: bool,
    /// Until this many responses, the model has not seen what its calls since the last summary gave.
    fresh_until: usize,
}

impl Agent {
    /// Leaves the last steps in `progress`, for the caller to record together with the ending.
    /// An error means that this worker cannot go on, not that the turn has failed.
    pub async fn run(
        &self,
        mut turn: Turn,
        progress: &mut Progress,
        journal: &mut (impl Journal + Host),
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let first_turn = turn.earlier.first().unwrap_or(&turn.current).id;
        let mut history = History::default();
        mem::take(&mut turn.earlier).into_iter().for_each(|exchange| history.add_exchange(exchange));
        let is_compaction = turn.current.is_compaction();
        if turn.current.steps.is_empty() && !is_compaction {
            progress.steps = briefing::open(progress, &turn, &history, &journal.locks())?;
            turn.current.steps.clone_from(&progress.steps);
        }
        let Exchange { id, position, text, context, files, steps } = &mut turn.current;
        let responses = steps.iter().filter(|step| matches!(step, Step::Response(_))).count();
        let (text, files, steps) = (mem::take(text), mem::take(files), mem::take(steps));
        history.add_exchange(Exchange { id: *id, position: *position, text, context: context.clone(), files, steps });
        turn.knowledge.attached_texts.clear();

        let (turn, tools) = (&turn, tools::offered(self, &turn));
        let mut run = Run {
            agent: self,
            turn,
            first_turn,
            tools,
            history,
            progress,
            journal,
            stop,
            responses,
            overflows: 0,
            must_compact: false,
            is_crowded: false,
            fresh_until: 0,
        };
        if is_compaction {
            return run.compact_on_request().await;
        }
        // The journal is written just before such a call starts, so one at the front may already have run.
        if let Some(call) = run.history.unanswered.front().filter(|call| tools::reaches_outside(call)) {
            run.take(Step::Tools(vec![tools::interrupted(call)]));
        }
        loop {
            if let ControlFlow::Break(ending) = run.step().await? {
                return Ok(ending);
            }
        }
    }
}

impl<J: Journal + Host> Run<'_, J> {
    async fn step(&mut self) -> Result<ControlFlow<Ending>> {
        self.answer_calls().await?;
        if let Some(ending) = self.reason_to_end() {
            return Ok(ControlFlow::Break(ending));
        }
        // A briefing alone can be worked out again, so it waits for the first response.
        if self.progress.steps.iter().any(|step| !matches!(step, Step::Briefing { .. })) {
            self.journal.record_and_listen(self.progress).await?.iter().for_each(|step| self.history.add(step));
        }
        if let stop_reason @ Some(_) = self.journal.reason_to_stop().await {
            return Ok(ControlFlow::Break(Ending { stop_reason, ..Ending::STOPPED }));
        }

        if self.needs_summary() {
            return Box::pin(self.compact()).await;
        }
        let notices = [self.journal.take_news().into_step(), self.history.repeats.warning().map(Step::Notice)];
        notices.into_iter().flatten().for_each(|notice| self.take(notice));
        Ok(self.ask_model().await)
    }

    fn needs_summary(&mut self) -> bool {
        let request = Request { system: SYSTEM_PROMPT, tools: &self.tools, messages: &self.history.messages };
        let (tokens, room) = (self.history.tokens(&request), self.turn.route.model().usable_tokens());
        let is_heavy = request.attached_bytes() > ATTACHED_BYTES;
        if !self.history.is_compactable {
            self.is_crowded = tokens > room * 3 / 4 || is_heavy;
            return false;
        }
        let would_help = !self.is_crowded && self.responses >= self.fresh_until;
        mem::take(&mut self.must_compact) || would_help && (tokens > room || is_heavy)
    }

    fn reason_to_end(&self) -> Option<Ending> {
        if self.stop.is_cancelled() {
            Some(Ending::STOPPED)
        } else if self.history.has_asked {
            Some(Ending::FINISHED)
        } else if self.responses >= limits::RESPONSES_PER_TURN {
            Some(Ending::failed(format!(
                "The agent reached the limit of {} steps in one turn. Ask it to go on.",
                self.responses
            )))
        } else {
            self.history.repeats.reason_to_give_up().map(Ending::failed)
        }
    }

    async fn ask_model(&mut self) -> ControlFlow<Ending> {
        let (route, listener) = (&self.turn.route, self.journal.listener(self.progress.steps.len()));
        let (chosen, request) =
            (route.model(), Request { system: SYSTEM_PROMPT, tools: &self.tools, messages: &self.history.messages });
        let response = match route.respond(&request, self.stop, listener).await {
            Ok(response) => response,
            Err(failure @ Failure::Overflow(_)) => return self.overflowed(failure),
            Err(failure) => return ControlFlow::Break(Ending::failed(failure)),
        };
        self.responses += 1;
        let (end, has_calls, has_fallen_back) =
            (response.end, response.calls().next().is_some(), response.model != chosen.id);
        self.take(Step::Response(response));
        if has_fallen_back {
            let text = format!("{} did not answer, so {} took over.", chosen.label, route.model().label);
            self.take(Step::Marker(Marker::new(MarkerKind::ModelChanged, text)));
        }
        match end {
            End::Stopped => return ControlFlow::Break(Ending::STOPPED),
            End::Refused => return ControlFlow::Break(Ending::failed("The model declined this request.")),
            End::ContextFull => return self.overflowed(Failure::Overflow("it filled up in mid-response".to_owned())),
            _ if has_calls => {}
            End::OutOfRoom => self.take(Step::Notice(CONTINUE.to_owned())),
            End::Complete => return ControlFlow::Break(Ending::FINISHED),
        }
        ControlFlow::Continue(())
    }

    fn overflowed(&mut self, failure: Failure) -> ControlFlow<Ending> {
        (self.overflows, self.must_compact) = (self.overflows + 1, true);
        match self.history.is_compactable && self.overflows < OVERFLOWS_PER_TURN {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(Ending::failed(format!(
                "{failure}. A summary does not make it fit; send less at once, or choose a larger model."
            ))),
        }
    }

    async fn compact_on_request(&mut self) -> Result<Ending> {
        if !self.history.is_compactable {
            return Ok(Ending::FINISHED);
        }
        if let stop_reason @ Some(_) = self.journal.reason_to_stop().await {
            return Ok(Ending { stop_reason, ..Ending::STOPPED });
        }
        Ok(Box::pin(self.compact()).await?.break_value().unwrap_or(Ending::FINISHED))
    }

    async fn compact(&mut self) -> Result<ControlFlow<Ending>> {
        let summary =
            compaction::summarise(&self.turn.route, &self.history.messages, self.stop, &mut self.progress.steps);
        let text = match summary.await {
            Ok(Some(text)) => text + &self.history.open_matter(self.turn.route.model().usable_tokens()),
            Ok(None) => return Ok(ControlFlow::Break(Ending::STOPPED)),
            Err(failure) => {
                return Ok(ControlFlow::Break(Ending::failed(format!("The chat could not be summed up. {failure}"))));
            }
        };
        let site = briefing::restate(self.progress, self.turn, &self.journal.locks(), &self.history.told)?;
        self.take(Step::Summary { text, site, replaced: self.history.recollections.clone() });
        self.fresh_until = self.responses + 2;
        Ok(ControlFlow::Continue(()))
    }

    async fn answer_calls(&mut self) -> Result<()> {
        while let Some(call) = self.history.unanswered.front() {
            let Self { agent, turn, first_turn, stop, .. } = *self;
            let bench = Bench { agent, turn, first_turn, offered: &self.tools, history: &self.history, stop };
            let outcomes = if stop.is_cancelled() {
                self.history.unanswered.iter().map(tools::not_run).collect()
            } else if self.history.has_asked {
                self.history.unanswered.iter().map(tools::after_question).collect()
            } else if tools::reaches_outside(call) {
                self.journal.record(self.progress).await?;
                // Boxed, so that only a turn that is running a command pays for this large future.
                vec![Box::pin(bench.run_outside(call, self.progress, self.journal)).await?]
            } else {
                bench.run_on_tree(self.progress, self.journal.locks()).await?
            };
            self.take(Step::Tools(outcomes));
        }
        Ok(())
    }

    fn take(&mut self, step: Step) {
        self.history.add(&step);
        self.progress.steps.push(step);
    }
}
