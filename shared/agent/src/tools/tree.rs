//! Runs the calls that need nothing but the copy's tree.

use std::{sync::Arc, thread};

use anyhow::Result;
use plait_domain::{Locks, LostVersion, Mode, ObjectId, text};
use plait_model::{ToolCall, ToolSpec};
use plait_protocol::publishing::ChatPublish;
use plait_repo::Draft;
use plait_telemetry::spans;
use tracing::Span;

use super::{ToolRun, arguments, conversation, outcome, outcome::failure, review, specs};
use crate::step::ToolOutcome;

const SEARCHES_AT_ONCE: usize = 4;

pub(super) struct Files<'a> {
    pub objects: &'a mut Draft,
    pub tree: ObjectId,
    pub mode: Mode,
    pub locks: Arc<Locks>,
    pub offered: Vec<&'static ToolSpec>,
    pub lost: Vec<LostVersion>,
    pub output_bytes: usize,
}

fn only_reads(call: &ToolCall) -> bool {
    matches!(call.name.as_str(), "read_file" | "list_files" | "search")
}

impl Files<'_> {
    /// Reads that would take the answers past `room` bytes are turned down, or they would be summed up unseen.
    pub fn run_all(&mut self, calls: &[ToolCall], mut room: usize) -> Result<Vec<ToolOutcome>> {
        let mut outcomes = Vec::with_capacity(calls.len());
        for group in calls.chunk_by(|a, b| only_reads(a) && only_reads(b)) {
            if !only_reads(&group[0]) {
                outcomes.push(self.change(&group[0])?);
                continue;
            }
            for calls in group.chunks(SEARCHES_AT_ONCE) {
                for (call, read) in calls.iter().zip(self.read_together(calls)?) {
                    let left = room.checked_sub(read.result.output.len());
                    room = left.unwrap_or(room);
                    let too_much = || failure(call, "Not shown: that is too much at once. Ask for it next.".to_owned());
                    outcomes.push(left.map_or_else(too_much, |_| read));
                }
            }
        }
        Ok(outcomes)
    }

    /// A search reads the whole site, so each gets a thread; any other read is over before a thread could start.
    fn read_together(&self, calls: &[ToolCall]) -> Result<Vec<ToolOutcome>> {
        let read = |call: &ToolCall, turn: &Span| turn.in_scope(|| outcome(call, self.look(call)));
        let turn = &Span::current();
        thread::scope(|scope| {
            let start = |call| (calls.len() > 1).then(|| scope.spawn(move || read(call, turn)));
            let started: Vec<_> =
                calls.iter().map(|call| (call, (call.name == "search").then(|| start(call)).flatten())).collect();
            let finish = |(call, search): (_, Option<thread::ScopedJoinHandle<_>>)| match search {
                Some(search) => search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                None => read(call, turn),
            };
            started.into_iter().map(finish).collect()
        })
    }

    fn look(&self, call: &ToolCall) -> ToolRun {
        let _span = spans::tool(&call.name).entered();
        match call.name.as_str() {
            "read_file" => self.read(arguments(call)?),
            "list_files" => self.list(arguments(call)?),
            _ => self.search(arguments(call)?),
        }
    }

    fn change(&mut self, call: &ToolCall) -> Result<ToolOutcome> {
        let before = self.tree;
        let mut outcome = outcome(call, self.act(call))?;
        self.tree = review::changes(self.objects, before, self.tree, &self.locks, &mut outcome)?;
        Ok(outcome)
    }

    fn act(&mut self, call: &ToolCall) -> ToolRun {
        let _span = spans::tool(text::head(&call.name, 64)).entered();
        specs::check_offered(&self.offered, call)?;
        match call.name.as_str() {
            "write_file" => self.write(arguments(call)?),
            "edit_file" => self.edit(arguments(call)?),
            "delete_file" => self.delete(arguments(call)?),
            "recover_file" => self.recover(arguments(call)?),
            "publish" if self.mode == Mode::Plan => super::mistake(super::IN_PLAN_MODE),
            "publish" => Ok(super::Done::new("Asked to publish", ChatPublish::Waiting.in_words())),
            "update_plan" => conversation::update_plan(arguments(call)?),
            "suggest_section" => conversation::suggest_section(arguments(call)?),
            "request_wallet" => self.request_wallet(arguments(call)?),
            _ => self.ask(arguments(call)?),
        }
    }
}
