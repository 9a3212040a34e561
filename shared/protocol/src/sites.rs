//! Operations on sites and their files.

use std::collections::BTreeMap;

use plait_domain::{ObjectId, SiteId, SitePath, TurnId, WorkspaceId, limits};

use crate::operation::{operation, wire};

/// Clients that write only ASCII triple the size of other scripts' text.
const FILES_BODY: usize = 3 * limits::INLINE_FILES_BYTES;

operation! {
    /// Creates a site, with its chat `main`.
    "create_site", SitesWrite, body FILES_BODY;
    CreateSite {
        name: String,
        /// By default, the caller's first workspace.
        workspace_id: Option<WorkspaceId>,
        /// The site's files, as path and text; 64 MB in all.
        files: Option<BTreeMap<SitePath, String>>,
    } -> SiteCreated
}

operation! {
    /// Creates a site that holds another's merged files, and none of its chats or history.
    "duplicate_site", SitesWrite;
    DuplicateSite { site_id, name: String } -> SiteCreated
}

operation! {
    /// Lists a workspace's sites, newest first.
    "list_sites", SitesRead;
    ListSites {
        /// By default, the caller's first workspace.
        workspace_id: Option<WorkspaceId>,
    } -> SiteList
}

operation! {
    /// Lists every file of the merged site.
    "list_files", SitesRead;
    ListFiles { site_id } -> FileList
}

operation! {
    /// Reads a text file of the merged site.
    "read_file", SitesRead;
    ReadFile { site_id, path: SitePath } -> FileContent
}

operation! {
    /// Replaces or adds a file through the site's merge queue, and answers once it has landed.
    "write_file", SitesWrite, body FILES_BODY;
    WriteFile { site_id, path: SitePath, content: String } -> Landed
}

operation! {
    /// Lists the site as each landing left it, newest first.
    "list_backups", SitesRead;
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
    }

    pub struct FileList {
        pub commit: ObjectId,
        pub files: Vec<File>,
    }

    pub struct File {
        pub path: SitePath,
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
    }
}
