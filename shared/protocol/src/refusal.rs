//! Every reason for which a request is turned down, with its code and its wording.

use plait_domain::{InvalidPath, limits};

use crate::operation::wire;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("Send a valid token in the header `Authorization: Bearer <token>`.")]
    Unauthorized,
    #[error("The token lacks a scope that this needs.")]
    MissingScope,
    #[error("Only the operator may do this.")]
    OperatorOnly,
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("Operations take POST; the event stream and downloads take GET.")]
    WrongMethod,
    #[error("{0}")]
    InvalidInput(String),
    #[error("{what} is over the limit of {} MB.", .limit / (1024 * 1024))]
    TooLarge { what: String, limit: usize },
    #[error("The file is not UTF-8 text. Export the site to get its bytes.")]
    NotText,
    #[error("A site can have {} open chats. Close one first.", limits::OPEN_CHATS_PER_SITE)]
    ChatLimit,
    #[error("The chat is running. Wait for it to end, or stop it.")]
    ChatRunning,
    #[error("The message has left the queue.")]
    NotQueued,
    #[error("A site can have {} messages waiting.", limits::WAITING_PER_SITE)]
    SiteQueueFull,
    #[error("One person can have {} messages waiting on a site.", limits::WAITING_PER_MEMBER)]
    MemberQueueFull,
    #[error("The merge is stored and will run, but did not end within a minute.")]
    MergePending,
    #[error("A service that Plait needs did not answer. Try again.")]
    Unavailable,
    #[error("Plait met an unexpected error. The operator's log has the cause.")]
    Internal,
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

impl From<&Refusal> for Problem {
    fn from(refusal: &Refusal) -> Self {
        let (status, code) = match refusal {
            Refusal::Unauthorized => (401, "unauthorized"),
            Refusal::MissingScope | Refusal::OperatorOnly => (403, "forbidden"),
            Refusal::NotFound(_) => (404, "not_found"),
            Refusal::WrongMethod => (405, "wrong_method"),
            Refusal::InvalidInput(_) => (400, "invalid_input"),
            Refusal::TooLarge { .. } => (413, "too_large"),
            Refusal::NotText => (422, "not_text"),
            Refusal::ChatLimit => (409, "chat_limit"),
            Refusal::ChatRunning => (409, "chat_running"),
            Refusal::NotQueued => (409, "not_queued"),
            Refusal::SiteQueueFull => (409, "site_queue_full"),
            Refusal::MemberQueueFull => (409, "member_queue_full"),
            Refusal::MergePending => (504, "merge_pending"),
            Refusal::Unavailable => (503, "unavailable"),
            Refusal::Internal => (500, "internal"),
        };
        Self { status, code: code.to_owned(), detail: refusal.to_string() }
    }
}

impl From<InvalidPath> for Refusal {
    fn from(error: InvalidPath) -> Self {
        Self::InvalidInput(error.to_string())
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
