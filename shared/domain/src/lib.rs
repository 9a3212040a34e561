//! Plait's vocabulary: ids, states, limits and the rules that need no I/O.

mod access;
mod addresses;
pub mod admission;
mod credits;
mod diff;
mod ids;
pub mod limits;
mod locks;
mod merging;
mod object_id;
mod path;
mod plan;
pub mod text;
mod turn;

pub use access::{Actor, Caller, Permission, Role, Rule, Scope, Scopes, Standing, Teammate};
pub use addresses::{Addresses, SiteHost, slug_for};
pub use credits::{Credits, Price};
pub use diff::{ChangeKind, FileDiff};
pub use ids::{
    AttachmentId, ChatId, ChatKey, DeliveryId, DeployHookId, LinkId, MemberId, MergeRequestId, PreviewLinkId,
    PublishId, SiteId, TokenId, TurnId, UserId, WebhookId, WorkspaceId,
};
pub use locks::Locks;
pub use merging::{
    Conflict, ConflictKind, Defect, DefectKind, FileChange, LostVersion, MergePhase, MergeReport, MergeState, SiteCopy,
};
pub use object_id::ObjectId;
pub use path::{InvalidPath, SitePath};
pub use plan::{PlanLimits, Terms};
pub use turn::{JobStatus, Mode, Outcome, StopReason, TurnState, Usage, WaitCounts, WaitReason};
