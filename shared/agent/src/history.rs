//! Turns a chat's journals into messages that both providers accept.

use std::collections::VecDeque;

use plait_domain::{LostVersion, TurnId};
use plait_model::{Message, Part, ToolCall, ToolResult};

use crate::Step;

/// A person's message, and the steps taken for it.
pub struct Exchange {
    pub id: TurnId,
    pub text: String,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub(crate) struct History {
    pub messages: Vec<Message>,
    /// Calls of the last response that have no result yet.
    pub unanswered: VecDeque<ToolCall>,
    /// Oldest first.
    pub lost: Vec<LostVersion>,
}

impl History {
    pub fn add_exchange(&mut self, Exchange { text, steps, .. }: Exchange) {
        let mut steps = steps.into_iter().peekable();
        if let Some(briefing) = steps.next_if(|step| matches!(step, Step::Briefing(_))) {
            self.add(briefing);
        }
        self.say(text);
        steps.for_each(|step| self.add(step));
    }

    pub fn add(&mut self, step: Step) {
        match step {
            Step::Briefing(text) | Step::Notice(text) => self.say(text),
            Step::Conflicts { text, lost, .. } => {
                self.lost.extend(lost);
                self.say(text);
            }
            Step::Tools(outcomes) => outcomes.into_iter().for_each(|outcome| self.answer(outcome.result)),
            // A message with nothing said or called would be refused.
            Step::Response(response) if response.parts.iter().all(|part| matches!(part, Part::Thinking { .. })) => {}
            Step::Response(response) => {
                self.unanswered = response.calls().cloned().collect();
                self.messages.push(Message::Assistant(response.parts));
            }
        }
    }

    fn answer(&mut self, result: ToolResult) {
        self.unanswered.pop_front();
        self.user_message().0.push(result);
    }

    /// A turn can end between a call and its result, and no provider takes a history with such a gap.
    fn say(&mut self, text: String) {
        while let Some(call) = self.unanswered.front() {
            let output = "The turn ended before this call finished; it made no change.".to_owned();
            self.answer(ToolResult { call_id: call.id.clone(), output, failed: true });
        }
        self.user_message().1.push(text);
    }

    fn user_message(&mut self) -> (&mut Vec<ToolResult>, &mut Vec<String>) {
        if !matches!(self.messages.last(), Some(Message::User { .. })) {
            self.messages.push(Message::User { results: Vec::new(), texts: Vec::new() });
        }
        match self.messages.last_mut() {
            Some(Message::User { results, texts }) => (results, texts),
            _ => unreachable!("a user message was just made the last"),
        }
    }
}
