//! Operations on a person's account, and on API tokens.

use plait_domain::{Role, Scope, TokenId, UserId, WorkspaceId};

use crate::{
    Done, Time,
    operation::{operation, wire},
    sign_in::Address,
    team::AuditLog,
};

operation! {
    /// Says who is calling, and which workspaces they reach.
    "get_account", SignedIn;
    GetAccount {} -> Account
}

operation! {
    /// Changes the caller's name or email address.
    "update_account", OwnAccount;
    UpdateAccount {
        name: Option<String>,
        email: Option<String>,
        /// Needed to change the address of an account that has a password.
        password: Option<String>,
    } -> Done
}

operation! {
    /// Sets the caller's password, and ends their other sessions.
    "change_password", OwnAccount;
    ChangePassword {
        /// Needed if there is one.
        current_password: Option<String>,
        new_password: String,
    } -> Done
}

operation! {
    /// Stops the OpenID provider from signing in to the caller's account, which must have a password.
    "disconnect_single_sign_on", OwnAccount;
    DisconnectSingleSignOn {} -> Done
}

operation! {
    /// Lists the caller's sign-ins and changes to their account, newest first.
    "list_account_log", OwnAccount;
    ListAccountLog {
        /// An `entryId`; only older entries are listed. A page holds 200.
        before: Option<i64>,
    } -> AuditLog
}

operation! {
    /// Makes a link, good once and for a day, with which an account's holder sets a new password.
    /// That ends its sessions, tokens and invitations, and its connection to the OpenID provider.
    "reset_password", Operator with WorkspaceManage;
    ResetPassword { email: String } -> Address
}

operation! {
    /// Creates a token that acts as the caller in one workspace. It is shown once.
    "create_token", Belong with WorkspaceManage;
    CreateToken {
        workspace_id,
        name: String,
        /// By default, each of the caller's scopes but `sites:delete`.
        scopes: Option<Vec<Scope>>,
    } -> TokenCreated
}

operation! {
    /// Lists the caller's tokens for a workspace, newest first. An admin sees everybody's.
    "list_tokens", Belong with WorkspaceManage;
    ListTokens { workspace_id } -> TokenList
}

operation! {
    /// Revokes a token that `list_tokens` shows, and ends its event streams.
    "revoke_token", Belong with WorkspaceManage;
    RevokeToken { workspace_id, token_id: TokenId } -> Done
}

wire! {
    pub struct Account {
        pub user_id: UserId,
        pub name: String,
        pub email: Option<String>,
        pub is_operator: bool,
        pub has_password: bool,
        pub has_single_sign_on: bool,
        /// The first 1,000, in the order of joining.
        pub workspaces: Vec<Membership>,
    }

    pub struct Membership {
        pub workspace_id: WorkspaceId,
        pub name: String,
        /// Null for a guest, who has roles only on single sites.
        pub role: Option<Role>,
    }

    pub struct TokenCreated {
        pub token_id: TokenId,
        pub token: String,
    }

    pub struct TokenList {
        pub tokens: Vec<Token>,
    }

    pub struct Token {
        pub token_id: TokenId,
        pub name: String,
        pub holder_name: String,
        pub scopes: Vec<Scope>,
        /// An operator's token, which reaches every workspace of theirs.
        pub is_operators: bool,
        pub created_at: Time,
        /// To the hour.
        pub last_used_at: Option<Time>,
    }
}
