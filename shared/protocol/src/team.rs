//! Operations on workspaces, their members and their invitations.

use plait_domain::{LinkId, MemberId, Permission, PlanLimits, Role, SiteId, TokenId, UserId, WorkspaceId};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Creates a workspace with no credits. The operator joins it: as its owner, or as an admin if one is invited.
    "create_workspace", Operator with WorkspaceManage;
    CreateWorkspace {
        name: String,
        /// By default, `free`.
        plan: Option<String>,
        /// Makes an invitation for the owner.
        owner_email: Option<String>,
        /// With `false`, usage is recorded but needs no credits.
        metered: Option<bool>,
    } -> WorkspaceCreated
}

operation! {
    /// Reads a workspace's plan, and what the caller may do in it.
    "get_workspace", Belong with SitesRead;
    GetWorkspace { workspace_id } -> Workspace
}

operation! {
    /// Renames a workspace.
    "rename_workspace", ManageWorkspace with WorkspaceManage;
    RenameWorkspace { workspace_id, name: String } -> Done
}

operation! {
    /// Lists a workspace's members and guests, in the order of joining.
    "list_members", SeeTeam with WorkspaceManage;
    ListMembers { workspace_id } -> MemberList
}

operation! {
    /// Sets a member's role in the workspace. Only an owner makes or changes an owner, and one must remain.
    "set_member_role", ManageWorkspace with WorkspaceManage;
    SetMemberRole {
        workspace_id,
        member_id: MemberId,
        /// Null makes them a guest, with only their roles on single sites.
        #[serde(deserialize_with = "Option::deserialize")]
        role: Option<Role>,
        /// Gives an editor the permission to delete projects, which admins and owners always have.
        #[serde(default)]
        deletes_projects: bool,
    } -> Done
}

operation! {
    /// Gives a member or guest a role on one site, beyond any that they have in the workspace.
    "set_site_role", ManageSite with WorkspaceManage;
    SetSiteRole {
        site_id,
        member_id: MemberId,
        /// `viewer`, `content_editor` or `editor`; null takes it away.
        #[serde(deserialize_with = "Option::deserialize")]
        role: Option<Role>,
    } -> Done
}

operation! {
    /// Removes a member: their tokens, invitations and event streams end, and their waiting messages are paused.
    "remove_member", ManageWorkspace with WorkspaceManage;
    RemoveMember { workspace_id, member_id: MemberId } -> Done
}

operation! {
    /// Removes the caller from a workspace.
    "leave_workspace", Belong with WorkspaceManage;
    LeaveWorkspace { workspace_id } -> Done
}

operation! {
    /// Makes a link, good once and for a week, that gives a role. It is shown once.
    "create_invitation", ManageWorkspace with WorkspaceManage;
    CreateInvitation {
        workspace_id,
        role: Role,
        /// Gives the role on this site alone.
        site_id: Option<SiteId>,
        /// Only an account with this address can accept.
        email: Option<String>,
        #[serde(default)]
        deletes_projects: bool,
    } -> InvitationCreated
}

operation! {
    /// Lists the invitations that can still be accepted, newest first.
    "list_invitations", ManageWorkspace with WorkspaceManage;
    ListInvitations { workspace_id } -> InvitationList
}

operation! {
    /// Makes an invitation's link useless.
    "revoke_invitation", ManageWorkspace with WorkspaceManage;
    RevokeInvitation { workspace_id, invitation_id: LinkId } -> Done
}

operation! {
    /// Lists who changed access, plans and credits, and who removed what; newest first.
    "list_audit_log", ManageWorkspace with WorkspaceManage;
    ListAuditLog {
        workspace_id,
        /// An `entryId`; only older entries are listed. A page holds 200.
        before: Option<i64>,
    } -> AuditLog
}

wire! {
    pub struct WorkspaceCreated {
        pub workspace_id: WorkspaceId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub invite_url: Option<String>,
    }

    pub struct Workspace {
        pub workspace_id: WorkspaceId,
        pub name: String,
        pub plan: String,
        pub limits: PlanLimits,
        pub metered: bool,
        /// Null for a guest, as are the next two.
        pub role: Option<Role>,
        pub sites: Option<i64>,
        pub stored_bytes: Option<i64>,
        pub permissions: Vec<Permission>,
        /// Where an owner changes the plan or buys credits, if the operator has set it. Null for anyone else.
        pub billing_url: Option<String>,
    }

    pub struct MemberList {
        pub members: Vec<Member>,
    }

    pub struct Member {
        pub member_id: MemberId,
        pub user_id: UserId,
        pub name: String,
        pub email: Option<String>,
        /// Null for a guest.
        pub role: Option<Role>,
        pub deletes_projects: bool,
        pub site_roles: Vec<SiteRole>,
    }

    pub struct SiteRole {
        pub site_id: SiteId,
        pub role: Role,
    }

    pub struct InvitationCreated {
        pub invitation_id: LinkId,
        pub url: String,
    }

    pub struct InvitationList {
        pub invitations: Vec<Invitation>,
    }

    pub struct Invitation {
        pub invitation_id: LinkId,
        pub role: Role,
        pub site_id: Option<SiteId>,
        pub email: Option<String>,
        pub deletes_projects: bool,
        pub expires_at: Time,
    }

    pub struct AuditLog {
        pub entries: Vec<AuditEntry>,
        pub has_older: bool,
    }

    pub struct AuditEntry {
        pub entry_id: i64,
        pub at: Time,
        pub user_id: UserId,
        pub user_name: String,
        /// The API token that was used, if one was.
        pub token_id: Option<TokenId>,
        /// Such as `member.removed`.
        pub action: String,
        pub detail: serde_json::Value,
    }
}
