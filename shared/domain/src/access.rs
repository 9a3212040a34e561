//! Who is calling, and what their token allows.

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MemberId, SiteId, UserId, WorkspaceId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[postgres(name = "scope")]
pub enum Scope {
    #[serde(rename = "sites:read")]
    #[postgres(name = "sites:read")]
    SitesRead,
    #[serde(rename = "sites:write")]
    #[postgres(name = "sites:write")]
    SitesWrite,
    #[serde(rename = "sites:delete")]
    #[postgres(name = "sites:delete")]
    SitesDelete,
    #[serde(rename = "workspace:manage")]
    #[postgres(name = "workspace:manage")]
    WorkspaceManage,
}

impl Scope {
    pub const ALL: [Scope; 4] = [Self::SitesRead, Self::SitesWrite, Self::SitesDelete, Self::WorkspaceManage];
}

#[derive(Clone, Copy, Debug)]
pub struct Membership {
    pub workspace: WorkspaceId,
    pub member: MemberId,
}

/// The holder of a valid token.
#[derive(Clone, Debug)]
pub struct Caller {
    pub user: UserId,
    pub is_operator: bool,
    pub scopes: Vec<Scope>,
    /// The workspaces that the token reaches, oldest first.
    pub memberships: Vec<Membership>,
}

impl Caller {
    /// The caller's place in `workspace`, or in their first one when none is named.
    pub fn membership(&self, workspace: Option<WorkspaceId>) -> Option<Membership> {
        self.memberships.iter().copied().find(|held| workspace.is_none_or(|id| id == held.workspace))
    }
}

/// A member acting on a site that they were found to have access to.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub member: MemberId,
}
