//! Plait's vocabulary: ids, states, limits and the rules that need no I/O.

mod access;
pub mod admission;
mod ids;
pub mod limits;
mod merging;
mod object_id;
mod path;
pub mod text;
mod turn;

pub use access::{Actor, Caller, Membership, Scope};
pub use ids::{ChatId, ChatKey, MemberId, MergeRequestId, SiteId, TurnId, UserId, WorkspaceId};
pub use merging::{
    Conflict, ConflictKind, Defect, DefectKind, FileChange, LostVersion, MergePhase, MergeReport, MergeState, SiteCopy,
};
pub use object_id::ObjectId;
pub use path::{InvalidPath, SitePath};
pub use turn::{JobStatus, Mode, Outcome, TurnState, Usage, WaitReason};
