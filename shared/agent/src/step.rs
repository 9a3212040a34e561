//! One entry of a turn's journal. This is a stored format.

use plait_domain::{Conflict, Credits, Defect, LostVersion, TurnId, Usage, text};
use plait_model::{Part, Response, ToolResult};
use plait_protocol::{Block, Marker, MarkerKind, Question, context::PageError, credits::EntryKind};
use serde::{Deserialize, Serialize};

use crate::{briefing::SiteBriefing, recall::Recollection};

const SHOWN_OUTPUT_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// What the model is told ahead of the person's message: of the site, and of what came with that message.
    Briefing {
        site: SiteBriefing,
        message: String,
    },
    Response(Response),
    /// Results for the earliest unanswered calls of the last response.
    Tools(Vec<ToolOutcome>),
    /// Something that Plait tells the model in mid-turn.
    Notice(String),
    /// A person's message that joined the turn.
    Steering {
        job: TurnId,
        text: String,
    },
    /// For people only.
    Marker(Marker),
    /// Takes the place of everything before it, apart from this turn's message.
    Summary {
        text: String,
        site: SiteBriefing,
        /// For the index, which is written along with this step.
        #[serde(skip)]
        replaced: Vec<Recollection>,
    },
    /// What a request for a summary used, whether or not one came of it.
    SideResponse {
        model: String,
        usage: Usage,
    },
    /// A merge that went back to the agent.
    Conflicts {
        conflicts: Vec<Conflict>,
        defects: Vec<Defect>,
        lost: Vec<LostVersion>,
        text: String,
    },
    /// What a landing of this turn broke, which went back to the agent.
    PreviewErrors {
        errors: Vec<PageError>,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOutcome {
    pub name: String,
    pub summary: String,
    pub result: ToolResult,
    /// What people see after the call itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<Block>,
    /// A JPEG for the model, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// Present if `result` holds only part of it. It is stored apart, so that reading a history does not load it.
    #[serde(skip)]
    pub whole_output: Option<String>,
}

impl Step {
    pub fn cost_of(steps: &[Self]) -> Credits {
        steps.iter().flat_map(Self::charges).map(|(.., usage)| usage.credits).sum()
    }

    /// What this step has to be charged for, each with its model.
    pub fn charges(&self) -> Vec<(EntryKind, &str, Usage)> {
        match self {
            Self::Response(Response { model, usage, .. }) | Self::SideResponse { model, usage } => {
                vec![(EntryKind::Response, model, *usage)]
            }
            _ => (self.shown())
                .filter_map(|block| match block {
                    Block::Tokens { model, usage } => Some((EntryKind::Media, model.as_str(), *usage)),
                    _ => None,
                })
                .collect(),
        }
    }

    pub fn question(&self) -> Option<&Question> {
        self.shown().find_map(|block| if let Block::Approval { question } = block { Some(question) } else { None })
    }

    pub fn asks_to_publish(&self) -> bool {
        self.outcomes().iter().any(|outcome| outcome.name == "publish" && !outcome.result.failed)
    }

    pub fn outcomes(&self) -> &[ToolOutcome] {
        if let Self::Tools(outcomes) = self { outcomes } else { &[] }
    }

    fn shown(&self) -> impl Iterator<Item = &Block> {
        self.outcomes().iter().flat_map(|outcome| &outcome.shown)
    }

    /// What people see of this step.
    pub fn blocks(&self) -> Vec<Block> {
        match self {
            Self::Briefing { .. } | Self::Notice(_) => Vec::new(),
            Self::Response(response) => {
                let said = response.parts.iter().filter_map(|part| match part {
                    Part::Text(text) => Some(Block::Text { text: text.clone() }),
                    Part::Thinking { text, .. } if !text.is_empty() => Some(Block::Thinking { text: text.clone() }),
                    _ => None,
                });
                said.chain([Block::Tokens { model: response.model.clone(), usage: response.usage }]).collect()
            }
            Self::Tools(outcomes) => outcomes.iter().flat_map(ToolOutcome::blocks).collect(),
            Self::Steering { job, text } => vec![Block::Steering { job_id: *job, text: text.clone() }],
            Self::Marker(marker) => vec![Block::Marker(marker.clone())],
            Self::Summary { .. } => {
                vec![Block::Marker(Marker::new(
                    MarkerKind::Compacted,
                    "The agent now works from a summary of the chat so far.",
                ))]
            }
            Self::SideResponse { model, usage } => vec![Block::Tokens { model: model.clone(), usage: *usage }],
            Self::PreviewErrors { errors, .. } => vec![Block::PreviewErrors { errors: errors.clone() }],
            Self::Conflicts { conflicts, defects, .. } => {
                vec![Block::Conflicts { conflicts: conflicts.clone(), problems: defects.clone() }]
            }
        }
    }
}

impl ToolOutcome {
    fn blocks(&self) -> impl Iterator<Item = Block> {
        let call = Block::Tool {
            name: self.name.clone(),
            summary: self.summary.clone(),
            output: text::head(&self.result.output, SHOWN_OUTPUT_BYTES).to_owned(),
            failed: self.result.failed,
        };
        [call].into_iter().chain(self.shown.iter().cloned())
    }
}
