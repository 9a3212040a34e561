//! The one definition of an operation, from which routes, OpenAPI and clients derive.

use plait_domain::{Rule, SiteId, WorkspaceId};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

/// Implemented by an operation's input, whose doc comment is the operation's description.
pub trait Operation: Serialize + DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const RULE: Rule;
    /// The largest request body, in bytes.
    const BODY_LIMIT: usize;
    type Output: Serialize + DeserializeOwned + JsonSchema;
}

/// An operation on one site; the caller's access is checked before its handler runs.
pub trait SiteOperation: Operation {
    fn site_id(&self) -> SiteId;
}

/// An operation on one workspace, by default the caller's first.
pub trait WorkspaceOperation: Operation {
    fn workspace_id(&self) -> Option<WorkspaceId>;
}

/// Room for the longest message with every character written as a JSON surrogate pair.
pub(crate) const SMALL_BODY: usize = 2 * 1024 * 1024;

/// Room for a file in base64, even from a client that escapes every slash.
pub(crate) const fn base64_body(bytes: usize) -> usize {
    bytes / 2 * 3
}

/// Declares structs with the derives and naming that every answer shares.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

wire! {
    /// The answer of an operation that has nothing to tell.
    pub struct Done {}
}

/// Declares an operation: its name, the permission and the scope that it needs, its input and its output.
/// Unknown fields are refused, so that a misspelt `chatId` cannot reach `main`.
macro_rules! operation {
    (
        $(#[$doc:meta])*
        $name:literal, $permission:ident $(with $scope:ident)? $(, body $limit:expr)?;
        $input:ident { site_id $(, $(#[$meta:meta])* $field:ident: $type:ty)* $(,)? } -> $output:ty
    ) => {
        operation! {
            $(#[$doc])*
            $name, $permission $(with $scope)? $(, body $limit)?;
            $input { site_id: plait_domain::SiteId $(, $(#[$meta])* $field: $type)* } -> $output
        }

        impl $crate::SiteOperation for $input {
            fn site_id(&self) -> plait_domain::SiteId {
                self.site_id
            }
        }
    };
    (
        $(#[$doc:meta])*
        $name:literal, $permission:ident $(with $scope:ident)? $(, body $limit:expr)?;
        $input:ident { workspace_id $(, $(#[$meta:meta])* $field:ident: $type:ty)* $(,)? } -> $output:ty
    ) => {
        operation! {
            $(#[$doc])*
            $name, $permission $(with $scope)? $(, body $limit)?;
            $input {
                /// By default, the caller's first workspace.
                workspace_id: Option<plait_domain::WorkspaceId>
                $(, $(#[$meta])* $field: $type)*
            } -> $output
        }

        impl $crate::WorkspaceOperation for $input {
            fn workspace_id(&self) -> Option<plait_domain::WorkspaceId> {
                self.workspace_id
            }
        }
    };
    (
        $(#[$doc:meta])*
        $name:literal, $permission:ident $(with $scope:ident)? $(, body $limit:expr)?;
        $input:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? } -> $output:ty
    ) => {
        $crate::operation::wire! {
            $(#[$doc])*
            #[serde(deny_unknown_fields)]
            pub struct $input { $($(#[$meta])* pub $field: $type),* }
        }

        impl $crate::Operation for $input {
            const NAME: &'static str = $name;
            const RULE: plait_domain::Rule = plait_domain::Rule {
                permission: plait_domain::Permission::$permission,
                scope: [$(Some(plait_domain::Scope::$scope),)? None][0],
            };
            const BODY_LIMIT: usize = $crate::operation::SMALL_BODY $(+ $limit)?;
            type Output = $output;
        }
    };
}

pub(crate) use {operation, wire};
