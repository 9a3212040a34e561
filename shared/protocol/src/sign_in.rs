//! Operations that begin and end a browser's session. They answer with a cookie.

use plait_domain::{Role, UserId};

use crate::{
    Done,
    operation::{operation, wire},
};

operation! {
    /// Says which ways of signing in this installation offers.
    "get_sign_in_options", Anyone;
    GetSignInOptions {} -> SignInOptions
}

operation! {
    /// Signs in with a password.
    "sign_in", Anyone;
    SignIn { email: String, password: String } -> SignedIn
}

operation! {
    /// Creates an account with a workspace of its own, if the operator has opened sign-up.
    "sign_up", Anyone;
    SignUp { name: String, email: String, password: String } -> SignedIn
}

operation! {
    /// Says what a one-time link is for, without using it up.
    "read_link", Anyone;
    ReadLink {
        /// The part of the link after `#`.
        code: String,
    } -> Link
}

operation! {
    /// Uses up a one-time link, and signs in. An invitation joins the account that is signed in, or else a new one.
    "use_link", Anyone;
    UseLink {
        /// The part of the link after `#`.
        code: String,
        /// For a new account.
        name: Option<String>,
        /// For a new account, unless the invitation names one.
        email: Option<String>,
        /// For a new account, or a reset.
        password: Option<String>,
    } -> SignedIn
}

operation! {
    /// Gives the address at the OpenID provider to send the browser to. It comes back signed in, at `/`, or at
    /// `/sign-in?error=CODE`. A browser that is already signed in connects its account to the provider's.
    "begin_single_sign_on", Anyone;
    BeginSingleSignOn {
        /// The code of an invitation to accept on the way.
        invitation: Option<String>,
        /// Needed to connect an account that has one.
        password: Option<String>,
    } -> Address
}

operation! {
    /// Ends this browser's session, if it has one.
    "sign_out", Anyone;
    SignOut {} -> Done
}

wire! {
    pub struct SignInOptions {
        pub sign_up_is_open: bool,
        /// The name of the OpenID provider, if there is one.
        pub single_sign_on: Option<String>,
    }

    pub struct SignedIn {
        pub user_id: UserId,
    }

    pub struct Address {
        pub url: String,
    }

    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Link {
        #[serde(rename = "invitation")]
        Invitation { workspace_name: String, site_name: Option<String>, role: Role, email: Option<String> },
        #[serde(rename = "sign_in")]
        SignIn { name: String },
        #[serde(rename = "password_reset")]
        PasswordReset { name: String, email: Option<String> },
    }
}
