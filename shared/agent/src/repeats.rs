//! Notices a turn that keeps making the same call and getting the same failure.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use plait_domain::{limits, text};
use plait_model::ToolCall;

use crate::step::ToolOutcome;

const WARN_AT: usize = 3;

#[derive(Default)]
pub(crate) struct Repeats {
    /// In how many responses each failure has come, and the last of those.
    seen: HashMap<u64, (usize, usize)>,
    responses: usize,
    /// Of the last response's failures, the one that has come most often.
    worst: Option<(usize, String)>,
    /// What the turn's last failed call was told.
    pub last_failure: Option<String>,
}

impl Repeats {
    pub fn next_response(&mut self) {
        (self.responses, self.worst) = (self.responses + 1, None);
    }

    pub fn note(&mut self, call: &ToolCall, outcome: &ToolOutcome) {
        if !outcome.result.failed {
            return;
        }
        // A long output's note names its own call.
        let (mut hasher, output) = (DefaultHasher::new(), outcome.result.output.replace(&call.id, ""));
        (&call.name, &call.arguments, &output).hash(&mut hasher);
        let (count, last) = self.seen.entry(hasher.finish()).or_default();
        *count += usize::from(std::mem::replace(last, self.responses) != self.responses);
        self.worst = self.worst.take().max(Some((*count, outcome.summary.clone())));
        self.last_failure = Some(format!("{}\n{}", outcome.summary, text::tail(&output, 2000)));
    }

    pub fn warning(&self) -> Option<String> {
        let advice = "<plait>\nThat call has now failed in the same way three times. Do something else, or end your reply \
                      and say what is in the way.\n</plait>";
        self.worst.as_ref().filter(|(count, _)| *count == WARN_AT).map(|_| advice.to_owned())
    }

    pub fn reason_to_give_up(&self) -> Option<String> {
        let (count, summary) = self.worst.as_ref().filter(|(count, _)| *count >= limits::REPEATED_FAILURES)?;
        Some(format!("The agent made the same call {count} times, and it failed in the same way each time: {summary}"))
    }
}
