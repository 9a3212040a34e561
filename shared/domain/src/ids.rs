//! Identifiers, one type for each thing identified.

use std::fmt;

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
        #[serde(from = "String")]
        #[schemars(inline, with = "String")]
        #[postgres(transparent)]
        pub struct $name(Uuid);

        impl $name {
            /// Names nothing.
            pub const NIL: Self = Self(Uuid::nil());

            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }

            pub fn as_u128(self) -> u128 {
                self.0.as_u128()
            }
        }

        /// Ids are opaque to callers, so text of another shape is an id that names nothing.
        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.parse().unwrap_or(Uuid::nil()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids!(WorkspaceId, UserId, MemberId, SiteId, ChatId, TurnId, MergeRequestId, TokenId, LinkId, AttachmentId);
ids!(PublishId, DeployHookId, PreviewLinkId, WebhookId, DeliveryId);

/// A turn's publish has the turn's own id, so it cannot start a second.
impl From<TurnId> for PublishId {
    fn from(turn: TurnId) -> Self {
        Self(turn.0)
    }
}

/// A chat's public name, unique within its site.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(from = "String")]
#[schemars(inline, with = "String")]
#[postgres(transparent)]
pub struct ChatKey(String);

impl ChatKey {
    pub fn main() -> Self {
        Self("main".to_owned())
    }

    /// The `number`th chat ever opened on a site; `main` is the first.
    pub fn numbered(number: i64) -> Self {
        Self(format!("chat-{number}"))
    }

    /// Tasks are numbered along with chats.
    pub fn of_task(number: i64) -> Self {
        Self(format!("task-{number}"))
    }

    pub fn is_task(&self) -> bool {
        self.0.starts_with("task-")
    }

    pub fn is_main(&self) -> bool {
        self.0 == "main"
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for ChatKey {
    /// Postgres cannot compare text that holds NUL; such a key names nothing either way.
    fn from(text: String) -> Self {
        Self(text.replace('\0', "\u{fffd}"))
    }
}

impl fmt::Display for ChatKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
