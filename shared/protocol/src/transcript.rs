//! A chat as people read it.

use plait_domain::{Conflict, Defect, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Time, jobs::Job, operation::wire};

wire! {
    /// A person's message, its job, and the reply so far.
    pub struct Message {
        #[serde(flatten)]
        pub job: Job,
        pub author_name: String,
        pub sent_at: Time,
        pub text: String,
        pub blocks: Vec<Block>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        text: String,
    },
    /// A tool call that has ended. `output` is the start of what the model was told.
    Tool {
        name: String,
        summary: String,
        output: String,
        failed: bool,
    },
    /// A merge that went back to the agent.
    Conflicts {
        conflicts: Vec<Conflict>,
        problems: Vec<Defect>,
    },
    /// What one model response used.
    Tokens {
        usage: Usage,
    },
}
