//! Every fixed limit that a user can meet.

const MB: usize = 1024 * 1024;

pub const OPEN_CHATS_PER_SITE: usize = 10;
pub const RUNNING_CHATS_PER_SITE: usize = 4;
pub const WAITING_PER_SITE: usize = 20;
pub const WAITING_PER_MEMBER: usize = 8;

pub const TITLE_CHARS: usize = 80;
pub const NAME_CHARS: usize = 200;
pub const MESSAGE_CHARS: usize = 100_000;
pub const IDEMPOTENCY_KEY_CHARS: usize = 200;
pub const WAIT_SECONDS: u64 = 60;

pub const PATH_BYTES: usize = 1024;
pub const PATH_PART_BYTES: usize = 255;
pub const PATH_DEPTH: usize = 64;
pub const FILE_BYTES: usize = 100 * MB;
pub const FILES_PER_SITE: usize = 200_000;
/// File text in one JSON request.
pub const INLINE_FILES_BYTES: usize = 64 * MB;
pub const ARCHIVE_BYTES: usize = 512 * MB;

/// Model responses in one turn.
pub const RESPONSES_PER_TURN: usize = 100;
/// How often one turn's merge goes back to its agent. Each other running chat can cause one round.
pub const CONFLICT_ROUNDS: i32 = 5;
/// How many of a chat's changed files are listed.
pub const LISTED_CHANGES: usize = 500;
/// How many workers in a row may lose a turn, with no step recorded, before it fails.
pub const LOST_CLAIMS: i32 = 5;
