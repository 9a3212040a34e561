//! The one definition of an operation, from which routes, OpenAPI and clients derive.

use plait_domain::{Scope, SiteId};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

/// Implemented by an operation's input, whose doc comment is the operation's description.
pub trait Operation: Serialize + DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const SCOPE: Scope;
    /// The largest request body, in bytes.
    const BODY_LIMIT: usize;
    type Output: Serialize + DeserializeOwned + JsonSchema;
}

/// An operation on one site; the caller's access is checked before its handler runs.
pub trait SiteOperation: Operation {
    fn site_id(&self) -> SiteId;
}

/// Room for the longest message with every character written as a JSON surrogate pair.
pub(crate) const SMALL_BODY: usize = 2 * 1024 * 1024;

/// Declares structs with the derives and naming that every answer shares.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares an operation. Unknown fields are refused, so that a misspelt `chatId` cannot reach `main`.
macro_rules! operation {
    (
        $(#[$doc:meta])*
        $name:literal, $scope:ident $(, body $limit:expr)?;
        $input:ident { site_id $(, $(#[$meta:meta])* $field:ident: $type:ty)* $(,)? } -> $output:ty
    ) => {
        operation! {
            $(#[$doc])*
            $name, $scope $(, body $limit)?;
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
        $name:literal, $scope:ident $(, body $limit:expr)?;
        $input:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? } -> $output:ty
    ) => {
        $crate::operation::wire! {
            $(#[$doc])*
            #[serde(deny_unknown_fields)]
            pub struct $input { $($(#[$meta])* pub $field: $type),* }
        }

        impl $crate::Operation for $input {
            const NAME: &'static str = $name;
            const SCOPE: plait_domain::Scope = plait_domain::Scope::$scope;
            const BODY_LIMIT: usize = $crate::operation::SMALL_BODY $(+ $limit)?;
            type Output = $output;
        }
    };
}

pub(crate) use {operation, wire};
