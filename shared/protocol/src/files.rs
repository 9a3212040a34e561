//! Operations on who owns a site's files, on files that are not text, and on differences between versions.

use plait_domain::{ChatKey, FileDiff, SitePath, limits};

use crate::{
    operation::{base64_body, operation, wire},
    sites::{FileContent, Landed},
};

operation! {
    /// Adds or replaces a file of any kind through the merge queue, and locks it.
    "upload_file", EditContent with SitesWrite, body base64_body(limits::FILE_BYTES);
    UploadFile { site_id, path: SitePath, base64: String } -> Landed
}

operation! {
    /// Makes a file, or a folder with all that is or will be in it, the user's: no agent's change to it lands.
    "lock_path", EditSite with SitesWrite;
    LockPath { site_id, path: SitePath } -> LockList
}

operation! {
    /// Removes the lock that has exactly this path.
    "unlock_path", EditSite with SitesWrite;
    UnlockPath { site_id, path: SitePath } -> LockList
}

operation! {
    /// Lists the locked files and folders.
    "list_locks", ViewSite with SitesRead;
    ListLocks { site_id } -> LockList
}

operation! {
    /// Shows the changes that a chat or a task has made and not merged.
    "diff_chat", ReadChats with SitesRead;
    DiffChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> Diff
}

operation! {
    /// Reads a text file as a chat's or a task's copy has it.
    "read_chat_file", ReadChats with SitesRead;
    ReadChatFile { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey, path: SitePath } -> FileContent
}

operation! {
    /// Finds the lines of the merged site that hold `text`, in any case.
    "search_files", ViewSite with SitesRead;
    SearchFiles { site_id, text: String } -> Matches
}

operation! {
    /// Shows what one landing changed.
    "diff_backup", ViewSite with SitesRead;
    DiffBackup { site_id, backup_id: String } -> Diff
}

wire! {
    #[derive(Copy)]
    pub enum Owner {
        /// An agent may change it.
        Ai,
        /// It was uploaded or locked.
        User,
        /// It is still as the site's template had it. An agent may change it.
        Template,
    }

    pub struct Matches {
        /// The first 200.
        pub matches: Vec<Match>,
        pub has_more: bool,
    }

    pub struct Match {
        pub path: SitePath,
        /// From 1.
        pub line: usize,
        /// Of a long line, only the part around the match.
        pub text: String,
    }

    pub struct LockList {
        pub locks: Vec<SitePath>,
    }

    #[derive(Default)]
    pub struct Diff {
        /// The first 300.
        pub files: Vec<FileDiff>,
        pub has_more: bool,
    }
}
