//! The tools that speak to the person: a to-do list, a question, a pointer to a section of the editor.

use plait_domain::{Mode, text};
use plait_protocol::{Block, Chapter, Question, Stage, StageStatus};
use serde::Deserialize;
use serde_json::Value;

use super::{Done, Files, IN_PLAN_MODE, ToolRun, mistake};

const PLAN_ITEMS: usize = 30;
const QUESTION_BYTES: usize = 40_000;

/// `eth_sign` is left out: it signs a hash that nobody can read.
pub(super) const WALLET_METHODS: [&str; 7] = [
    "eth_requestAccounts",
    "eth_chainId",
    "personal_sign",
    "eth_signTypedData_v4",
    "eth_sendTransaction",
    "wallet_switchEthereumChain",
    "wallet_addEthereumChain",
];

#[derive(Deserialize)]
pub(super) struct Plan {
    items: Vec<Stage>,
}

#[derive(Deserialize)]
pub(super) struct Suggestion {
    section: Chapter,
    label: String,
}

#[derive(Deserialize)]
pub(super) struct Wallet {
    prompt: String,
    method: String,
    #[serde(default)]
    params: Value,
}

pub(super) fn update_plan(Plan { mut items }: Plan) -> ToolRun {
    if !(1..=PLAN_ITEMS).contains(&items.len()) {
        return mistake(format!("A list has 1 to {PLAN_ITEMS} items."));
    }
    items.iter_mut().for_each(|item| item.text = text::one_line(&item.text, 200));
    let done = items.iter().filter(|item| item.status == StageStatus::Done).count();
    Ok(Done::new(format!("{done} of {} done", items.len()), "Shown.").showing(Block::Plan { items }))
}

pub(super) fn suggest_section(Suggestion { section, label }: Suggestion) -> ToolRun {
    let label = text::one_line(&label, 80);
    Ok(Done::new(format!("Suggested: {label}"), "Shown.").showing(Block::ChapterCta { chapter: section, label }))
}

impl Files<'_> {
    pub(super) fn ask(&mut self, question: Question) -> ToolRun {
        let are_distinct = |texts: Vec<&String>| (1..texts.len()).all(|at| !texts[..at].contains(&texts[at]));
        match &question {
            Question::Wallet { .. } => mistake("`kind` should be choice, form, command or plan."),
            Question::Choice { options, .. }
                if !(2..=12).contains(&options.len()) || !are_distinct(options.iter().collect()) =>
            {
                mistake("A choice has 2 to 12 different options.")
            }
            Question::Form { fields, .. }
                if !(1..=20).contains(&fields.len())
                    || !are_distinct(fields.iter().map(|field| &field.label).collect()) =>
            {
                mistake("A form has 1 to 20 fields with different labels.")
            }
            _ => self.put_question(question),
        }
    }

    pub(super) fn request_wallet(&mut self, Wallet { prompt, method, params }: Wallet) -> ToolRun {
        if self.mode == Mode::Plan {
            return mistake(IN_PLAN_MODE);
        }
        if !WALLET_METHODS.contains(&method.as_str()) || !(params.is_array() || params.is_null()) {
            return mistake(format!("`params` is an array, and `method` one of: {}.", WALLET_METHODS.join(", ")));
        }
        self.put_question(Question::Wallet { prompt, method, params })
    }

    fn put_question(&mut self, question: Question) -> ToolRun {
        let (Question::Choice { prompt, .. }
        | Question::Command { prompt, .. }
        | Question::Plan { prompt }
        | Question::Form { prompt, .. }
        | Question::Wallet { prompt, .. }) = &question;
        // Parts of it become the person's answer, which could not be stored with a NUL.
        let json = serde_json::to_string(&question).unwrap_or_default();
        if prompt.trim().is_empty() || json.len() > QUESTION_BYTES || json.contains("\\u0000") {
            return mistake("A question needs a prompt, and can be up to 40 KB with no NUL.");
        }
        let done =
            Done::new(format!("Asked: {prompt}"), "Asked. Your turn ends here, and the next message is the answer.");
        Ok(done.showing(Block::Approval { question }))
    }
}
