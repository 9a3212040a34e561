//! Every fixed limit that a user can meet.

const MB: usize = 1024 * 1024;

/// The most that a plan can allow.
pub const OPEN_CHATS_PER_SITE: i16 = 100;
pub const RUNNING_CHATS_PER_SITE: i16 = 16;
pub const PLANS: i64 = 100;
pub const PLAN_NAME_CHARS: usize = 40;

pub const MEMBERS_PER_WORKSPACE: i64 = 2000;
pub const INVITATIONS_PER_WORKSPACE: i64 = 500;
pub const TOKENS_PER_MEMBER: i64 = 1000;
/// A further sign-in ends the oldest.
pub const SESSIONS_PER_USER: i64 = 50;
pub const EMAIL_CHARS: usize = 254;
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 10..=1024;
pub const USAGE_DAYS: i64 = 366;

pub const RUNNING_TASKS_PER_SITE: usize = 2;
/// Those not yet applied or discarded.
pub const OPEN_TASKS_PER_SITE: i64 = 20;
pub const WAITING_PER_SITE: usize = 20;
pub const WAITING_PER_MEMBER: usize = 8;

pub const WRITTEN_TITLE_WORDS: usize = 10;
pub const TITLE_CHARS: usize = 80;
pub const NAME_CHARS: usize = 200;
pub const MESSAGE_CHARS: usize = 100_000;
/// Above a message's, so that one which was refused as too long can be kept and shortened.
pub const DRAFT_CHARS: usize = 150_000;
pub const IDEMPOTENCY_KEY_CHARS: usize = 200;
pub const WAIT_SECONDS: u64 = 60;

pub const ATTACHMENTS_PER_MESSAGE: usize = 10;
pub const IMAGE_BYTES: usize = 20 * MB;
pub const IMAGE_PIXELS: u64 = 64_000_000;
/// For all of one message's together; providers take about 32 MB in a request, in base64.
pub const PDF_BYTES: usize = 10 * MB;
pub const TEXT_ATTACHMENT_BYTES: usize = 2 * MB;
/// Of each of mentioned files, picked elements and errors.
pub const REFERENCES_PER_MESSAGE: usize = 20;
pub const REFERENCE_CHARS: usize = 20_000;
/// Of a conversation as it is stored. The site is locked while it is copied.
pub const FORK_BYTES: usize = 64 * MB;
pub const LOCKS_PER_SITE: i64 = 10_000;
pub const FACTS_PER_SITE: i64 = 50;
pub const FACT_CHARS: usize = 400;

pub const PATH_BYTES: usize = 1024;
pub const PATH_PART_BYTES: usize = 255;
pub const PATH_DEPTH: usize = 64;
pub const FILE_BYTES: usize = 100 * MB;
pub const FILES_PER_SITE: usize = 200_000;
/// File text in one JSON request.
pub const INLINE_FILES_BYTES: usize = 64 * MB;
pub const ARCHIVE_BYTES: usize = 512 * MB;

pub const RELEASE_BYTES: u64 = 512 << 20;
pub const RELEASE_FILES: usize = 100_000;
/// The newest; those that were online last are kept too.
pub const KEPT_RELEASES: i64 = 20;
pub const KEPT_LOGS: i64 = 50;
pub const BUILD_COMMAND_CHARS: usize = 2000;
pub const REDIRECTS: usize = 1000;
pub const URL_CHARS: usize = 2000;
/// Of each of domains, deploy hooks, webhooks and preview links.
pub const ADDRESSES_PER_SITE: i64 = 50;

/// How often errors in the preview go back to one turn's agent.
pub const PREVIEW_ROUNDS: i32 = 2;
/// Model responses in one turn.
pub const RESPONSES_PER_TURN: usize = 100;
/// How often one call may fail in the same way in a turn.
pub const REPEATED_FAILURES: usize = 5;
/// How often one turn's merge goes back to its agent. Each other running chat can cause one round.
pub const CONFLICT_ROUNDS: i32 = 5;
/// How many of a chat's changed files are listed.
pub const LISTED_CHANGES: usize = 500;
/// How many workers in a row may lose a turn, with no step recorded, before it fails.
pub const LOST_CLAIMS: i32 = 5;
