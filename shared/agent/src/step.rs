//! One entry of a turn's journal. This is a stored format.

use plait_domain::{Conflict, ConflictKind, Usage, text};
use plait_model::{Part, Response, ToolResult};
use plait_protocol::Block;
use serde::{Deserialize, Serialize};

const SHOWN_OUTPUT_BYTES: usize = 1000;
const NAMED_CONFLICTS: usize = 100;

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
    Conflicts {
        conflicts: Vec<Conflict>,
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
    /// Tells the agent that its copy now holds the site's newer files, with these paths in dispute.
    pub fn conflicts(conflicts: Vec<Conflict>) -> Self {
        let mut text = "<plait>\nYour changes cannot be merged yet: they conflict with changes that reached the site \
                        first. Your copy now includes those changes.\n"
            .to_owned();
        for Conflict { path, kind } in conflicts.iter().take(NAMED_CONFLICTS) {
            let state = match kind {
                ConflictKind::SameLines => "both sides changed the same lines; the file holds conflict markers",
                ConflictKind::AddedInBoth => {
                    "both sides added it; two text files are now one with conflict markers, otherwise the site's was kept"
                }
                ConflictKind::DeletedInOther => "you changed it, but the site deleted it; it stays deleted",
                ConflictKind::ChangedInOther => "you deleted it, but the site changed it; the site's version was kept",
                ConflictKind::BinaryChanged => "both sides changed this binary file; the site's version was kept",
            };
            text += &format!("- {path}: {state}\n");
        }
        if conflicts.len() > NAMED_CONFLICTS {
            text += &format!("- and {} more; search for `^<<<<<<< `\n", conflicts.len() - NAMED_CONFLICTS);
        }
        text += "Read each marked file and edit it so that it does what both sides meant, with no marker left. \
                 The merge runs again when you end your reply.\n</plait>";
        Self::Conflicts { conflicts, text }
    }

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
            Self::Conflicts { conflicts, .. } => vec![Block::Conflicts { conflicts: conflicts.clone() }],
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
