//! What an agent can ask a person, and what counts as an answer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::operation::wire;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Choice {
        prompt: String,
        options: Vec<String>,
        #[serde(default)]
        multiple: bool,
    },
    /// May the agent run this?
    Command {
        prompt: String,
        command: String,
    },
    /// `prompt` is the plan, in Markdown. Approving it starts a turn in Build mode.
    Plan {
        prompt: String,
    },
    Form {
        prompt: String,
        fields: Vec<Field>,
    },
    /// The arguments of an EIP-1193 `request`, for the person's own wallet.
    Wallet {
        prompt: String,
        method: String,
        #[serde(default)]
        params: Value,
    },
}

wire! {
    pub struct Field {
        pub label: String,
        #[serde(default)]
        pub kind: FieldKind,
        #[serde(default)]
        pub required: bool,
    }

    #[derive(Copy, Default)]
    pub enum FieldKind {
        #[default]
        Text,
        Number,
        Boolean,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Answer {
        /// `false` turns the question down, and needs nothing else.
        pub approved: bool,
        /// For a choice: the options picked. It may be empty if `comment` answers instead.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub choices: Vec<String>,
        /// For a form: each field's value, by its label.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub values: BTreeMap<String, Value>,
        /// For a wallet request: what the wallet returned, or its error.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        pub result: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub comment: Option<String>,
    }
}

impl Question {
    /// The prompt, then what it offers or asks for, a line each.
    pub fn in_words(&self) -> String {
        let (prompt, details) = match self {
            Self::Plan { prompt } => return prompt.clone(),
            Self::Choice { prompt, options, .. } => (prompt, options.join("\n")),
            Self::Command { prompt, command } => (prompt, command.clone()),
            Self::Form { prompt, fields } => {
                (prompt, Vec::from_iter(fields.iter().map(|field| &*field.label)).join("\n"))
            }
            Self::Wallet { prompt, method, params } => (prompt, format!("{method} {params}")),
        };
        format!("{prompt}\n{details}")
    }

    /// The answer in words, as the text of the person's next message; or what is wrong with it.
    pub fn reading_of(&self, Answer { approved, choices, values, result, comment }: &Answer) -> Result<String, String> {
        let comment = comment.as_deref().map(str::trim).unwrap_or_default();
        let said = match self {
            Self::Wallet { .. } if !approved && !result.is_null() => format!("The wallet refused: {result}"),
            Self::Command { .. } if !approved => "Do not run that command.".to_owned(),
            Self::Plan { .. } if !approved => "Do not build that plan.".to_owned(),
            _ if !approved => "I will leave that unanswered.".to_owned(),
            Self::Command { command, .. } => format!("Go ahead and run:\n{command}"),
            Self::Plan { .. } => "Build that plan.".to_owned(),
            Self::Wallet { .. } => format!("The wallet answered: {result}"),
            Self::Form { fields, .. } => filled_in(fields, values)?,
            Self::Choice { options, multiple, .. } => match choices.iter().find(|choice| !options.contains(choice)) {
                Some(_) => return Err("`choices` holds something that was not offered.".to_owned()),
                None if choices.len() > 1 && !multiple => return Err("Only one option can be chosen.".to_owned()),
                None if choices.is_empty() && comment.is_empty() => return Err("Choose an option.".to_owned()),
                None => choices.join("\n"),
            },
        };
        Ok(format!("{said}\n\n{comment}").trim().to_owned())
    }
}

fn filled_in(fields: &[Field], values: &BTreeMap<String, Value>) -> Result<String, String> {
    if values.keys().any(|label| fields.iter().all(|field| field.label != *label)) {
        return Err("`values` names a field that the form does not have.".to_owned());
    }
    let line = |Field { label, kind, required }: &Field| match (kind, values.get(label).filter(|value| *value != "")) {
        (_, None | Some(Value::Null)) if *required => Err(format!("{label:?} needs a value.")),
        (_, None | Some(Value::Null)) => Ok(format!("{label}: (left empty)")),
        (FieldKind::Text, Some(Value::String(text))) => Ok(format!("{label}: {text}")),
        (FieldKind::Number, Some(value @ Value::Number(_))) | (FieldKind::Boolean, Some(value @ Value::Bool(_))) => {
            Ok(format!("{label}: {value}"))
        }
        _ => Err(format!("{label:?} takes a value of the kind {}.", format!("{kind:?}").to_lowercase())),
    };
    Ok(fields.iter().map(line).collect::<Result<Vec<_>, _>>()?.join("\n"))
}
