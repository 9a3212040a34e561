//! Who is calling, and what their token and their role allow.

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MemberId, SiteId, TokenId, UserId, WorkspaceId};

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
pub struct Scopes(u8);

impl Scopes {
    pub fn of(scopes: &[Scope]) -> Self {
        Self(scopes.iter().fold(0, |bits, scope| bits | 1 << *scope as u8))
    }

    pub fn contains(self, scope: Scope) -> bool {
        self.0 & 1 << scope as u8 != 0
    }
}

/// Each role may do everything that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "member_role", rename_all = "snake_case")]
pub enum Role {
    Viewer,
    ContentEditor,
    Editor,
    Admin,
    Owner,
}

impl Role {
    /// A token that gives this role needs these, or it could give itself what it lacks by way of a new account.
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Viewer => &[Scope::SitesRead],
            Self::ContentEditor => &[Scope::SitesRead, Scope::SitesWrite],
            Self::Editor | Self::Admin | Self::Owner => &Scope::ALL,
        }
    }
}

/// Who may call an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Needs no token or session.
    Anyone,
    /// Any valid token or session.
    SignedIn,
    /// A session, never a token.
    OwnAccount,
    Operator,
    /// Any member, guests included.
    Belong,
    SeeTeam,
    SeeCredits,
    SeeUsage,
    CreateSites,
    ManageWorkspace,
    ViewSite,
    EditContent,
    ReadChats,
    EditSite,
    /// Clearing, closing and discarding in chats that somebody else started.
    DeleteProjects,
    ManageSite,
}

impl Permission {
    /// Those that a role can give.
    pub const OF_ROLES: [Self; 11] = [
        Self::SeeTeam,
        Self::SeeCredits,
        Self::SeeUsage,
        Self::CreateSites,
        Self::ManageWorkspace,
        Self::ViewSite,
        Self::EditContent,
        Self::ReadChats,
        Self::EditSite,
        Self::DeleteProjects,
        Self::ManageSite,
    ];

    /// What a caller may do whether or not they are a member. The operator bills every workspace.
    pub fn is_granted_to(self, caller: &Caller) -> bool {
        match self {
            Self::Anyone | Self::SignedIn => true,
            Self::OwnAccount => caller.is_session,
            Self::Operator | Self::SeeCredits | Self::SeeUsage => caller.is_operator,
            _ => false,
        }
    }
}

/// What a request needs of its token, and of the person behind it.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub permission: Permission,
    pub scope: Option<Scope>,
}

/// A member's roles in a workspace, and on one of its sites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub in_workspace: Option<Role>,
    pub on_site: Option<Role>,
    pub deletes_projects: bool,
    pub viewers_read_chats: bool,
}

impl Standing {
    /// A role on one site only ever adds to the role in the workspace.
    pub fn role(self) -> Option<Role> {
        self.in_workspace.max(self.on_site)
    }

    pub fn allows(self, permission: Permission) -> bool {
        use Permission::*;
        let (role, least) = match permission {
            Anyone | SignedIn | Belong => return true,
            OwnAccount | Operator => return false,
            SeeTeam => (self.in_workspace, Role::Viewer),
            SeeCredits | CreateSites => (self.in_workspace, Role::Editor),
            SeeUsage | ManageWorkspace | ManageSite => (self.in_workspace, Role::Admin),
            ViewSite => (self.role(), Role::Viewer),
            EditContent => (self.role(), Role::ContentEditor),
            ReadChats if self.viewers_read_chats => (self.role(), Role::Viewer),
            DeleteProjects if !self.deletes_projects => (self.in_workspace, Role::Admin),
            ReadChats | EditSite | DeleteProjects => (self.role(), Role::Editor),
        };
        role >= Some(least)
    }

    pub fn permissions(self) -> Vec<Permission> {
        Permission::OF_ROLES.into_iter().filter(|permission| self.allows(*permission)).collect()
    }
}

/// The holder of a valid token or session.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub user: UserId,
    pub token: TokenId,
    pub scopes: Scopes,
    /// The one workspace that the token reaches, if it is so limited.
    pub workspace: Option<WorkspaceId>,
    pub is_operator: bool,
    pub is_session: bool,
}

/// A caller who was found to have a permission in a workspace.
#[derive(Clone, Copy, Debug)]
pub struct Teammate {
    pub caller: Caller,
    pub workspace: WorkspaceId,
    pub standing: Standing,
}

/// A member who was found to have a permission on a site.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub caller: Caller,
    pub site: SiteId,
    pub workspace: WorkspaceId,
    pub member: MemberId,
    pub standing: Standing,
}

impl Actor {
    pub fn in_workspace(self) -> Teammate {
        Teammate { caller: self.caller, workspace: self.workspace, standing: self.standing }
    }
}
