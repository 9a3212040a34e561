//! Operations on sites and their files.

use std::collections::BTreeMap;

use plait_domain::{MemberId, ObjectId, Permission, SiteId, SitePath, TurnId, WorkspaceId, limits};

use crate::{
    Time,
    files::Owner,
    operation::{operation, wire},
};

/// Clients that write only ASCII triple the size of other scripts' text.
const FILES_BODY: usize = 3 * limits::INLINE_FILES_BYTES;

operation! {
    /// Creates a site, with its chat `main`.
    "create_site", CreateSites with SitesWrite, body FILES_BODY;
    CreateSite {
        workspace_id,
        name: String,
        /// One that `list_templates` names; the first, if there are no `files`. The site's first message builds it.
        template: Option<String>,
        /// Exactly the site's files, as path and text; 64 MB in all.
        files: Option<BTreeMap<SitePath, String>>,
    } -> SiteCreated
}

operation! {
    /// Lists what a new site can start from, the default first.
    "list_templates", SignedIn;
    ListTemplates {} -> TemplateList
}

operation! {
    /// Creates a site that holds another's merged files, and none of its chats or history.
    "duplicate_site", CreateSites with SitesWrite;
    DuplicateSite { site_id, name: String } -> SiteCreated
}

operation! {
    /// Lists the sites of a workspace that the caller can see, newest first.
    "list_sites", Belong with SitesRead;
    ListSites { workspace_id } -> SiteList
}

operation! {
    /// Reads a site's settings, and what the caller may do on it.
    "get_site", ViewSite with SitesRead;
    GetSite { site_id } -> SiteDetails
}

operation! {
    /// Changes a site's name or settings. What is left out stays as it is.
    "update_site", ManageSite with WorkspaceManage;
    UpdateSite {
        site_id,
        name: Option<String>,
        /// Whether viewers and content editors can read its chats. Off at first.
        viewers_read_chats: Option<bool>,
        /// Whether its agents can put requests to a person's Ethereum wallet. Off at first.
        offers_wallet: Option<bool>,
    } -> SiteDetails
}

operation! {
    /// Lists every file of the merged site.
    "list_files", ViewSite with SitesRead;
    ListFiles { site_id } -> FileList
}

operation! {
    /// Reads a text file of the merged site.
    "read_file", ViewSite with SitesRead;
    ReadFile { site_id, path: SitePath } -> FileContent
}

operation! {
    /// Replaces or adds a file through the site's merge queue, and answers once it has landed.
    /// A content editor can write only text and pictures.
    "write_file", EditContent with SitesWrite, body FILES_BODY;
    WriteFile { site_id, path: SitePath, content: String } -> Landed
}

operation! {
    /// Lists the site as each landing left it, newest first.
    "list_backups", ViewSite with SitesRead;
    ListBackups {
        site_id,
        /// A `backupId`; only older backups are listed. A page holds 1,000.
        before: Option<String>,
    } -> BackupList
}

wire! {
    pub struct SiteCreated {
        pub site_id: SiteId,
    }

    pub struct SiteList {
        pub sites: Vec<SiteSummary>,
    }

    pub struct SiteSummary {
        pub site_id: SiteId,
        pub name: String,
        pub commit: ObjectId,
        /// The site is beyond the number that the plan allows: it can be read, but not changed.
        pub is_locked: bool,
        /// Its public address, while it is published.
        pub url: Option<String>,
        /// The commit that `download_screenshot` shows, if there is a screenshot.
        pub screenshot_commit: Option<ObjectId>,
        pub created_at: Time,
    }

    pub struct SiteDetails {
        #[serde(flatten)]
        pub site: SiteSummary,
        pub workspace_id: WorkspaceId,
        pub viewers_read_chats: bool,
        pub offers_wallet: bool,
        /// The caller's.
        pub member_id: MemberId,
        pub permissions: Vec<Permission>,
    }

    pub struct FileList {
        pub commit: ObjectId,
        pub files: Vec<File>,
    }

    pub struct File {
        pub path: SitePath,
        pub owner: Owner,
    }

    pub struct TemplateList {
        pub templates: Vec<Template>,
    }

    pub struct Template {
        pub template: String,
        pub title: String,
        pub description: String,
    }

    pub struct FileContent {
        pub content: String,
    }

    pub struct Landed {
        pub commit: ObjectId,
    }

    pub struct BackupList {
        pub backups: Vec<Backup>,
    }

    pub struct Backup {
        pub backup_id: String,
        pub commit: ObjectId,
        /// The job whose changes landed, if it was one.
        pub job_id: Option<TurnId>,
        pub at: Time,
        /// The first 100 files that changed.
        pub paths: Vec<SitePath>,
        pub is_undone: bool,
        /// The start of that job's message, for a caller who may read it.
        pub request: Option<String>,
    }
}
