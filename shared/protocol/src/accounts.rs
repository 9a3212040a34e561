//! Operations on workspaces and tokens.

use plait_domain::{Scope, WorkspaceId};

use crate::operation::{operation, wire};

operation! {
    /// Creates a workspace. Only the operator may.
    "create_workspace", WorkspaceManage;
    CreateWorkspace { name: String } -> WorkspaceCreated
}

operation! {
    /// Creates a token that is good for one workspace. It is shown once.
    "create_token", WorkspaceManage;
    CreateToken {
        name: String,
        /// By default, the caller's first workspace.
        workspace_id: Option<WorkspaceId>,
        /// By default, each of the caller's scopes but `sites:delete`.
        scopes: Option<Vec<Scope>>,
    } -> TokenCreated
}

wire! {
    pub struct WorkspaceCreated {
        pub workspace_id: WorkspaceId,
    }

    pub struct TokenCreated {
        pub token: String,
    }
}
