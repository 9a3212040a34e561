//! What an agent is given beside a message's text, and the operations on it.

use plait_domain::{AttachmentId, SitePath, TurnId, limits};
use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Done,
    operation::{base64_body, operation, wire},
};

operation! {
    /// Stores a PNG, JPEG, GIF or WebP image, a PDF or a text file, for a message to name. One that no message holds
    /// is deleted after a week.
    "upload_attachment", EditSite with SitesWrite, body base64_body(limits::IMAGE_BYTES);
    UploadAttachment { site_id, name: String, base64: String } -> Attachment
}

operation! {
    /// Lists what the site's agents have noted for all of its chats.
    "list_facts", ReadChats with SitesRead;
    ListFacts { site_id } -> FactList
}

operation! {
    /// Removes a fact. Each chat hears of it with its next message.
    "forget_fact", EditSite with SitesWrite;
    ForgetFact { site_id, fact_id: i64 } -> Done
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "attachment_kind", rename_all = "snake_case")]
pub enum AttachmentKind {
    Image,
    Pdf,
    Text,
}

/// Why a message was sent, if a button sent it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Intent {
    Retry { job_id: TurnId },
    Continue { job_id: TurnId },
    Unstuck { job_id: TurnId, failure: String },
    BuildPlan { job_id: TurnId },
    Answer { job_id: TurnId, answer: Answer },
    Compact,
}

wire! {
    #[derive(Default)]
    #[serde(default)]
    pub struct MessageContext {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<SitePath>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub elements: Vec<Element>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub errors: Vec<PageError>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub intent: Option<Intent>,
    }

    pub struct Attachment {
        pub attachment_id: AttachmentId,
        pub name: String,
        pub kind: AttachmentKind,
        pub bytes: i64,
    }

    /// An element that was picked on a page.
    #[serde(deny_unknown_fields)]
    pub struct Element {
        pub html: String,
        pub page: Option<String>,
        /// Where its source is.
        pub path: Option<SitePath>,
        pub line: Option<u32>,
    }

    /// An error from a page, a build or a console.
    #[serde(deny_unknown_fields)]
    pub struct PageError {
        /// With its stack, if it has one.
        pub message: String,
        pub page: Option<String>,
    }

    pub struct FactList {
        pub facts: Vec<Fact>,
    }

    pub struct Fact {
        pub fact_id: i64,
        pub text: String,
    }
}

impl MessageContext {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
