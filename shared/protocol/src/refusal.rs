//! Every reason for which a request is turned down, with its code and its wording.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use plait_domain::{InvalidPath, limits};

use crate::operation::wire;

/// Declares each refusal on one line: its status, its code, and its wording as `thiserror` takes it.
macro_rules! refusals {
    ($($name:ident $(($($part:ty),*))? $({$($field:ident: $type:ty),*})? => $status:literal $code:literal ($($wording:tt)*),)*) => {
        #[derive(Clone, Debug, PartialEq, thiserror::Error)]
        pub enum Refusal {
            $(#[error($($wording)*)] $name $(($($part),*))? $({$($field: $type),*})?,)*
        }

        impl From<&Refusal> for Problem {
            fn from(refusal: &Refusal) -> Self {
                let (status, code) = match refusal {
                    $(Refusal::$name { .. } => ($status, $code),)*
                };
                Self { status, code: code.to_owned(), detail: refusal.to_string() }
            }
        }
    };
}

refusals! {
    Unauthorized => 401 "unauthorized" ("Sign in, or send a valid token in the header `Authorization: Bearer <token>`."),
    MissingScope => 403 "forbidden" ("The token lacks a scope that this needs."),
    ScopesBelowRole => 403 "forbidden" ("A token can give a role only if it has every scope that the role can use."),
    CapIsFixed => 403 "forbidden" ("Only someone who can delete projects can change the cap that such a person set."),
    OperatorOnly => 403 "forbidden" ("Only the operator may do this."),
    SessionOnly => 403 "forbidden" ("A token cannot do this. Sign in with a browser."),
    RoleTooLow => 403 "forbidden" ("Your role does not allow this."),
    OwnersOnly => 403 "forbidden" ("Only an owner can make, change or remove an owner."),
    NotOwnChat => 403 "forbidden" ("Only the person who started this chat may, or someone who can delete projects."),
    NotOwnMessage => 403 "forbidden" ("Only its author can edit a message."),
    NotContent => 403 "forbidden" ("A content editor can change text and pictures, but not code or settings."),
    CrossOrigin => 403 "cross_origin" ("This request did not come from Plait's own pages. Open Plait at its public address."),
    RateLimited { seconds: u64 } => 429 "rate_limited" ("That was too many requests. Try again in {seconds} s."),

    WrongPassword => 403 "wrong_password" ("The email address or the password is wrong."),
    SignUpClosed => 403 "sign_up_closed" ("New accounts need an invitation here."),
    EmailTaken => 409 "email_taken" ("An account already has this email address. Sign in to that account first."),
    DeadLink => 404 "link_expired" ("This link has been used, has expired, or was revoked."),
    WrongAccount => 403 "wrong_account" ("This invitation is for an account with another email address."),
    IdentityTaken => 409 "identity_taken" ("That account at the provider already signs in to another account here."),
    SingleSignOnFailed => 400 "single_sign_on_failed" ("Signing in with the provider did not succeed. Try again."),
    LastOwner => 409 "last_owner" ("A workspace needs an owner. Make someone else one first."),
    TooMany { what: &'static str, limit: i64 } => 409 "too_many" ("The limit of {limit} {what} has been reached."),

    NotFound(&'static str) => 404 "not_found" ("There is no such {0}."),
    WrongMethod => 405 "wrong_method" ("Operations take POST; the event stream and downloads take GET."),
    InvalidInput(String) => 400 "invalid_input" ("{0}"),
    TooLarge { what: String, limit: usize } => 413 "too_large" ("{what} is over the limit of {}.", size(*limit as i64)),
    UnsupportedAttachment { name: String, cause: String } => 415 "unsupported_attachment" ("{name} cannot be attached: {cause}."),
    ModelUnfit { model: String, lack: String } => 422 "model_unfit" ("{model} {lack}. Choose another model."),
    NoSecretKey => 409 "no_secret_key" ("This works only once the operator has set PLAIT_SECRET_KEY."),
    NotText => 422 "not_text" ("The file is not UTF-8 text. Export the site to get its bytes."),

    UpgradeRequired => 402 "upgrade_required" ("This plan allows one chat on a site. A larger plan allows several."),
    SiteLimit { limit: i32 } => 402 "site_limit" ("The workspace already has the {limit} sites that its plan allows."),
    StorageFull { limit: i64 } => 402 "storage_full" ("The workspace's sites would pass the {} that its plan allows.", size(*limit)),
    PreviewLimit { limit: i32 } => 402 "preview_limit" ("The plan's limit on open previews is {limit}. Close one, and try again in half a minute."),
    SiteLocked => 402 "site_locked" ("This site is locked, because the workspace has more sites than its plan allows."),
    ChatReadOnly => 402 "chat_read_only" ("This plan allows one chat on a site, so only `main` can be used."),
    OutOfCredits => 402 "out_of_credits" ("The workspace does not have the credits for this."),
    SpendingCap => 402 "spending_cap" ("This chat has spent its cap. Raise the cap to go on."),

    ChatLimit { limit: i16 } => 409 "chat_limit" ("The site has the {limit} open chats that its plan allows. Close one first."),
    SiteNotBuilt => 409 "site_not_built" ("The site has not been built yet. Send a message in its first chat."),
    FirstBuildRunning => 409 "first_build_running" ("The site's first build is still running."),
    ChatRunning => 409 "chat_running" ("The chat is running. Wait for it to end, or stop it."),
    ChatEmpty => 409 "chat_empty" ("The chat has no messages."),
    NotLatest => 409 "not_latest" ("The chat has moved on since that job."),
    AlreadyAnswered => 409 "already_answered" ("That job has already been answered or taken up."),
    NotApplicable(&'static str) => 409 "not_applicable" ("This is only for {0}."),
    TaskLimit => 409 "task_limit" ("{} tasks are running on this site. This one can wait, if you let it queue.", limits::RUNNING_TASKS_PER_SITE),
    ChatIdle => 409 "chat_idle" ("The chat is not running, so it has no changes to show live."),
    PublishRunning => 409 "publish_running" ("The site is being published. Wait for that to end, or stop it."),
    ReleaseGone => 409 "release_gone" ("That publish made no release, or its release is no longer kept."),
    DomainUnproven(String) => 409 "domain_unproven" ("{0}"),
    NotQueued => 409 "not_queued" ("The message has left the queue."),
    CircularWait => 409 "circular_wait" ("That would leave messages waiting for each other."),
    SiteQueueFull => 409 "site_queue_full" ("A site can have {} messages waiting.", limits::WAITING_PER_SITE),
    MemberQueueFull => 409 "member_queue_full" ("One person can have {} messages waiting on a site.", limits::WAITING_PER_MEMBER),

    MergePending => 504 "merge_pending" ("The merge is stored and will run, but did not end within a minute."),
    Unavailable => 503 "unavailable" ("A service that Plait needs did not answer. Try again."),
    Internal => 500 "internal" ("Plait met an unexpected error. The operator's log has the cause."),
}

wire! {
    /// A refusal, as RFC 9457 lays it out.
    pub struct Problem {
        pub status: u16,
        /// Stable; the text in `detail` is not.
        pub code: String,
        pub detail: String,
    }
}

fn size(bytes: i64) -> String {
    if bytes < 1 << 20 { format!("{} KB", bytes >> 10) } else { format!("{} MB", bytes >> 20) }
}

impl From<InvalidPath> for Refusal {
    fn from(error: InvalidPath) -> Self {
        Self::InvalidInput(error.to_string())
    }
}

/// Takes the standard alphabet, padded or not, and passes over the line breaks that tools add.
pub fn decode_base64(mut text: String) -> Result<Vec<u8>, Refusal> {
    text.retain(|c| !c.is_ascii_whitespace());
    STANDARD_NO_PAD
        .decode(text.trim_end_matches('='))
        .map_err(|error| Refusal::InvalidInput(format!("`base64` is not base64: {error}")))
}

pub fn check_wait(seconds: Option<u64>) -> Result<Duration, Refusal> {
    match seconds.unwrap_or(0) {
        seconds @ ..=limits::WAIT_SECONDS => Ok(Duration::from_secs(seconds)),
        _ => Err(Refusal::InvalidInput(format!("`waitSeconds` is over {}.", limits::WAIT_SECONDS))),
    }
}

/// Refuses a text field that is blank, too long, or holds NUL, which Postgres cannot store.
pub fn check_text(field: &str, text: &str, most_chars: usize) -> Result<(), Refusal> {
    let problem = if text.trim().is_empty() {
        "is empty".to_owned()
    } else if text.chars().nth(most_chars).is_some() {
        format!("is longer than {most_chars} characters")
    } else if text.contains('\0') {
        "holds a NUL character".to_owned()
    } else {
        return Ok(());
    };
    Err(Refusal::InvalidInput(format!("`{field}` {problem}.")))
}
