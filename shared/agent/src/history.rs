//! Turns a chat's journals into messages that both providers accept. It only ever appends, until a summary, so that
//! each request starts with the one before and the provider's cache hits.

use std::collections::VecDeque;

use plait_domain::{LostVersion, TurnId};
use plait_model::{Input, Message, Part, Request, Response, ToolCall, ToolResult};
use plait_protocol::context::{Intent, MessageContext};

use crate::{
    Step,
    briefing::{Told, quoted},
    recall::Recollection,
    repeats::Repeats,
};

/// A tokeniser can do this much worse than the estimate, on other scripts or on data.
const WORST_ESTIMATE: usize = 3;

/// A person's message, and the steps taken for it.
pub struct Exchange {
    pub id: TurnId,
    pub position: i64,
    pub text: String,
    pub context: MessageContext,
    /// Its images and PDFs.
    pub files: Vec<Input>,
    pub steps: Vec<Step>,
}

impl Exchange {
    /// A message that no model answered may hold the very file that the provider refused.
    pub fn was_answered(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Response(response) if !response.parts.is_empty()))
    }

    pub fn is_compaction(&self) -> bool {
        self.context.intent == Some(Intent::Compact)
    }
}

#[derive(Default)]
pub(crate) struct History {
    pub messages: Vec<Message>,
    /// Calls of the last response that have no result yet.
    pub unanswered: VecDeque<ToolCall>,
    /// Oldest first.
    pub lost: Vec<LostVersion>,
    pub told: Told,
    /// The exchanges in `messages`.
    pub recollections: Vec<Recollection>,
    /// A summary would be shorter: there is more than the last one and the current message.
    pub is_compactable: bool,
    /// The current turn has asked something, and has nothing left to do before the answer.
    pub has_asked: bool,
    pub repeats: Repeats,
    /// What the current turn was asked, which is said again after a summary.
    request: Vec<Input>,
    /// The agent's last question, or else its last words.
    last_said: String,
    /// What `last_said` was, if the current message answers it or leaves it open.
    matter: Option<String>,
    /// The provider's count of the first so many messages.
    counted: Option<(usize, usize)>,
}

impl History {
    pub fn add_exchange(&mut self, exchange: Exchange) {
        let is_compaction = exchange.is_compaction();
        let Exchange { position, text, context, files, steps, .. } = exchange;
        let takes_up =
            matches!(context.intent, Some(Intent::Answer { .. } | Intent::BuildPlan { .. } | Intent::Compact));
        self.matter = (takes_up && !self.last_said.is_empty()).then(|| self.last_said.clone());
        (self.is_compactable, self.has_asked) = (!self.messages.is_empty(), false);
        (self.request, self.repeats) = Default::default();

        let mut steps = steps.into_iter().peekable();
        if let Some(Step::Briefing { site, message }) = steps.next_if(|step| matches!(step, Step::Briefing { .. })) {
            self.told.note(&site);
            self.say(site.text);
            self.ask(Input::Text(message));
        }
        if !is_compaction {
            self.recollections.push(Recollection::of(position, &text));
            files.into_iter().chain([Input::Text(text)]).for_each(|input| self.ask(input));
        }
        steps.for_each(|step| self.add(&step));
    }

    pub fn add(&mut self, step: &Step) {
        if let Some(question) = step.question() {
            (self.has_asked, self.last_said) = (true, question.in_words());
        }
        match step {
            Step::Briefing { .. } | Step::Marker(_) | Step::SideResponse { .. } => {}
            Step::Notice(text) | Step::PreviewErrors { text, .. } => self.say(text.clone()),
            Step::Steering { text, .. } => {
                self.ask(Input::Text("<plait>\nThe person adds this while you work:\n</plait>".to_owned()));
                self.ask(Input::Text(text.clone()));
            }
            Step::Conflicts { text, lost, .. } => {
                self.lost.extend(lost.iter().cloned());
                self.say(text.clone());
                self.has_asked = false;
            }
            Step::Tools(outcomes) => {
                for outcome in outcomes {
                    self.unanswered.front().into_iter().for_each(|call| self.repeats.note(call, outcome));
                    self.answer(outcome.result.clone());
                    if let Some(image) = outcome.image.as_deref() {
                        let name = "A screenshot".to_owned();
                        self.user_message().1.push(Input::File {
                            name,
                            media_type: "image/jpeg",
                            base64: image.into(),
                        });
                    }
                }
            }
            Step::Response(response) => self.add_response(response),
            Step::Summary { text, site, .. } => {
                (self.messages, self.told, self.counted, self.is_compactable) = Default::default();
                self.recollections.drain(..self.recollections.len().saturating_sub(1));
                self.told.note(site);
                self.say(text.clone());
                self.say(site.text.clone());
                let request = self.request.clone();
                self.user_message().1.extend(request);
            }
        }
    }

    /// The better of the estimate for `request`, which holds these messages, and the provider's last count.
    pub fn tokens(&self, request: &Request) -> usize {
        let estimate = request.estimated_tokens();
        let since = |(messages, tokens): (usize, usize)| {
            tokens + self.messages[messages..].iter().map(Message::estimated_tokens).sum::<usize>()
        };
        self.counted.map_or(0, since).clamp(estimate, estimate * WORST_ESTIMATE)
    }

    /// For the end of a summary: notes would lose the details of a plan that is about to be built.
    pub fn open_matter(&self, most_bytes: usize) -> String {
        let quote = |matter: &String| format!("\n{}", quoted("your-last-reply", "", matter, most_bytes));
        self.matter.iter().map(quote).collect()
    }

    fn add_response(&mut self, response: &Response) {
        // A message with nothing said or called would be refused.
        if response.parts.iter().all(|part| matches!(part, Part::Thinking { .. })) {
            return;
        }
        self.unanswered = response.calls().cloned().collect();
        self.messages.push(Message::Assistant(response.parts.clone()));
        self.counted =
            Some((self.messages.len(), (response.usage.prompt_tokens() + response.usage.output_tokens) as usize));
        self.is_compactable = true;
        self.repeats.next_response();
        self.last_said = response.text();
        self.recollections.last_mut().into_iter().for_each(|exchange| exchange.note_reply(&self.last_said));
    }

    fn answer(&mut self, result: ToolResult) {
        self.unanswered.pop_front();
        self.user_message().0.push(result);
    }

    fn ask(&mut self, input: Input) {
        if !matches!(&input, Input::Text(text) if text.trim().is_empty()) {
            self.request.push(input.clone());
            self.give(input);
        }
    }

    fn say(&mut self, text: String) {
        self.give(Input::Text(text));
    }

    /// A turn can end between a call and its result, and no provider takes a history with such a gap.
    fn give(&mut self, input: Input) {
        while let Some(call) = self.unanswered.front() {
            let output = "The turn ended before this call finished; it made no change.".to_owned();
            self.answer(ToolResult { call_id: call.id.clone(), output, failed: true });
        }
        self.user_message().1.push(input);
    }

    fn user_message(&mut self) -> (&mut Vec<ToolResult>, &mut Vec<Input>) {
        if !matches!(self.messages.last(), Some(Message::User { .. })) {
            self.messages.push(Message::User { results: Vec::new(), inputs: Vec::new() });
        }
        match self.messages.last_mut() {
            Some(Message::User { results, inputs }) => (results, inputs),
            _ => unreachable!("a user message was just made the last"),
        }
    }
}
