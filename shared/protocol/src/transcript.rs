//! A chat as people read it.

use plait_domain::{ChatKey, Conflict, Defect, FileDiff, ObjectId, PublishId, TurnId, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Question, Time,
    context::{MessageContext, PageError},
    jobs::Job,
    operation::wire,
    publishing::{ChatPublish, PublishStatus},
};

wire! {
    /// A person's message, its job, and the reply so far.
    pub struct Message {
        #[serde(flatten)]
        pub job: Job,
        pub author_name: String,
        pub sent_at: Time,
        pub text: String,
        pub context: MessageContext,
        pub blocks: Vec<Block>,
        /// `blocks` holds those of every `turn.step` whose `step` is lower than this.
        pub next_step: i32,
    }

    /// Something that happened, rather than was said.
    pub struct Marker {
        pub kind: MarkerKind,
        pub text: String,
        /// The job that was undone.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub job_id: Option<TurnId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub task_id: Option<ChatKey>,
    }

    /// A marker that stands between messages.
    pub struct PlacedMarker {
        pub marker_id: i64,
        /// The message that it follows; null before the first.
        pub after_job_id: Option<TurnId>,
        pub at: Time,
        #[serde(flatten)]
        pub marker: Marker,
    }

    pub struct Stage {
        pub text: String,
        pub status: StageStatus,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MarkerKind {
    /// The model's history was replaced by a summary. The transcript is whole.
    Compacted,
    /// Another model answered, because the chosen one could not.
    ModelChanged,
    ChangesNotMerged,
    ChangesMerged,
    ChangesDiscarded,
    Undone,
    TaskEnded,
    PublishingSkipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StageStatus {
    Pending,
    Active,
    Done,
    Failed,
}

/// A section of the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Chapter {
    Preview,
    Code,
    History,
    Tasks,
    Publish,
    Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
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
    /// A change by the tool call before it; the first 20 of each call are shown.
    File(FileDiff),
    /// The agent's to-do list. A later one in the same reply replaces it.
    Plan {
        items: Vec<Stage>,
    },
    /// It ends the turn; `answer_question` starts the next.
    Approval {
        question: Question,
    },
    /// The site's head before and after this turn's changes landed.
    GitCheckpoint {
        before: ObjectId,
        after: ObjectId,
    },
    /// A background task as it began. `task.updated` carries its later stages.
    Pipeline {
        task_id: ChatKey,
        title: String,
        stages: Vec<Stage>,
    },
    /// What one model response, summary, image or video used.
    Tokens {
        model: String,
        usage: Usage,
    },
    /// A button that opens a section of the editor.
    ChapterCta {
        chapter: Chapter,
        label: String,
    },
    /// A merge that went back to the agent.
    Conflicts {
        conflicts: Vec<Conflict>,
        problems: Vec<Defect>,
    },
    /// The errors that this turn's merge brought to the preview, which went back to the agent.
    PreviewErrors {
        errors: Vec<PageError>,
    },
    /// What came of the agent's wish to publish. `site.published` and `site.publish_failed` carry a later `status`.
    Publish {
        result: ChatPublish,
        text: String,
        publish_id: Option<PublishId>,
        status: Option<PublishStatus>,
    },
    /// A person's message that joined the turn at this point.
    Steering {
        job_id: TurnId,
        text: String,
    },
    Marker(Marker),
}

impl Marker {
    pub fn new(kind: MarkerKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), job_id: None, task_id: None }
    }
}
