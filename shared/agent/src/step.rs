//! One entry of a turn's journal. This is a stored format.

use plait_domain::{Conflict, Defect, LostVersion, Usage, text};
use plait_model::{Part, Response, ToolResult};
use plait_protocol::Block;
use serde::{Deserialize, Serialize};

const SHOWN_OUTPUT_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// What the model is told ahead of the person's message.
    Briefing(String),
    Response(Response),
    /// Results for the earliest unanswered calls of the last response.
    Tools(Vec<ToolOutcome>),
    /// Something that Plait tells the model in mid-turn.
    Notice(String),
    /// A merge that went back to the agent.
    Conflicts {
        conflicts: Vec<Conflict>,
        defects: Vec<Defect>,
        lost: Vec<LostVersion>,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOutcome {
    pub name: String,
    pub summary: String,
    pub result: ToolResult,
}

impl Step {
    pub fn usage(&self) -> Usage {
        if let Self::Response(response) = self { response.usage } else { Usage::default() }
    }

    /// What people see of this step.
    pub fn blocks(&self) -> Vec<Block> {
        match self {
            Self::Briefing(_) | Self::Notice(_) => Vec::new(),
            Self::Response(response) => {
                let said = response.parts.iter().filter_map(|part| match part {
                    Part::Text(text) => Some(Block::Text { text: text.clone() }),
                    Part::Thinking { text, .. } if !text.is_empty() => Some(Block::Thinking { text: text.clone() }),
                    _ => None,
                });
                said.chain([Block::Tokens { usage: response.usage }]).collect()
            }
            Self::Tools(outcomes) => outcomes.iter().map(ToolOutcome::block).collect(),
            Self::Conflicts { conflicts, defects, .. } => {
                vec![Block::Conflicts { conflicts: conflicts.clone(), problems: defects.clone() }]
            }
        }
    }
}

impl ToolOutcome {
    fn block(&self) -> Block {
        Block::Tool {
            name: self.name.clone(),
            summary: self.summary.clone(),
            output: text::head(&self.result.output, SHOWN_OUTPUT_BYTES).to_owned(),
            failed: self.result.failed,
        }
    }
}
