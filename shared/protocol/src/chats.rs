//! Operations on a site's chats.

use plait_domain::{ChatKey, Conflict, ConflictKind, Defect, MergeReport, Mode, ObjectId, SitePath, TurnId};

use crate::{
    Message,
    operation::{operation, wire},
};

operation! {
    /// Starts a chat. While `main` is closed, opens that again instead.
    "create_chat", SitesWrite;
    CreateChat { site_id, title: Option<String> } -> ChatRef
}

operation! {
    /// Lists a site's open chats, oldest first.
    "list_chats", SitesRead;
    ListChats { site_id } -> ChatList
}

operation! {
    /// Gives a chat a title of 1 to 80 characters.
    "rename_chat", SitesWrite;
    RenameChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey, title: String } -> ChatRef
}

operation! {
    /// Removes a chat's messages, waiting ones too. Its unmerged changes stay.
    "clear_site_chat", SitesDelete;
    ClearSiteChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Closes a chat, removing its messages and its unmerged changes.
    "archive_chat", SitesDelete;
    ArchiveChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Tries again to merge a chat's unmerged changes, and answers with the result.
    "merge_chat_changes", SitesWrite;
    MergeChatChanges { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatMerged
}

operation! {
    /// Removes a chat's unmerged changes for good.
    "discard_chat_changes", SitesDelete;
    DiscardChatChanges { site_id, chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Lists a chat's latest messages with their replies, oldest first.
    "list_messages", SitesRead;
    ListMessages {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// A `jobId`; only earlier messages are listed. A page holds 100.
        before: Option<TurnId>,
    } -> MessageList
}

operation! {
    /// Lists the files that a chat has changed and not yet merged.
    "list_changes", SitesRead;
    ListChanges { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChangeList
}

operation! {
    /// Lists a chat's versions of files where the site's version won a conflict: the latest 1,000, newest first.
    "list_lost_versions", SitesRead;
    ListLostVersions { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> LostVersionList
}

operation! {
    /// Reads the bytes of a version that `list_lost_versions` names.
    "read_lost_version", SitesRead;
    ReadLostVersion { site_id, version_id: ObjectId } -> VersionContent
}

wire! {
    pub struct ChatRef {
        pub chat_id: ChatKey,
    }

    pub struct ChatList {
        pub chats: Vec<Chat>,
        pub can_start_chat: bool,
        /// The running chat that started first.
        pub live_chat_id: Option<ChatKey>,
        /// The site's latest event; following the stream from here misses nothing.
        pub last_event_id: i64,
    }

    pub struct Chat {
        pub chat_key: ChatKey,
        pub title: String,
        pub mode: Mode,
        pub running_job_id: Option<TurnId>,
        pub unmerged: Option<Unmerged>,
    }

    pub struct ChangeList {
        pub chat_id: ChatKey,
        /// The first 500.
        pub files: Vec<ChangedFile>,
    }

    pub struct ChangedFile {
        pub path: SitePath,
        pub state: FileState,
        /// The other running chats that have changed it.
        pub also_edited_in: Vec<ChatKey>,
    }

    #[derive(Copy)]
    pub enum FileState {
        Changed,
        Deleted,
        Merged,
        Conflict,
    }

    pub struct LostVersionList {
        pub chat_id: ChatKey,
        pub versions: Vec<LostVersion>,
    }

    pub struct LostVersion {
        pub version_id: ObjectId,
        pub path: SitePath,
        pub kind: ConflictKind,
        pub job_id: TurnId,
    }

    pub struct VersionContent {
        pub base64: String,
    }

    pub struct Unmerged {
        pub conflicts: Vec<Conflict>,
        pub problems: Vec<Defect>,
    }

    pub struct ChatMerged {
        pub chat_id: ChatKey,
        pub merge: MergeReport,
    }

    pub struct MessageList {
        pub chat_id: ChatKey,
        pub messages: Vec<Message>,
        pub has_earlier: bool,
    }
}
