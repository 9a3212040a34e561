//! Operations on a site's chats.

use std::collections::BTreeMap;

use plait_domain::{
    ChatKey, Conflict, ConflictKind, Credits, Defect, JobStatus, MemberId, MergeReport, Mode, ObjectId, SitePath,
    TurnId,
};

use crate::{
    Message, PlacedMarker, Problem,
    operation::{operation, wire},
};

operation! {
    /// Starts a chat. While `main` is closed, opens that again instead.
    "create_chat", EditSite with SitesWrite;
    CreateChat { site_id, title: Option<String> } -> ChatRef
}

operation! {
    /// Starts a chat that holds another's conversation up to one message. It works on the site as it stands now.
    "fork_chat", EditSite with SitesWrite;
    ForkChat {
        site_id,
        /// The last message to take over, with its reply. It must have ended.
        job_id: TurnId,
        /// When given, the message must be in this chat.
        chat_id: Option<ChatKey>,
        title: Option<String>,
    } -> ChatRef
}

operation! {
    /// Lists a site's open chats, oldest first.
    "list_chats", ReadChats with SitesRead;
    ListChats { site_id } -> ChatList
}

operation! {
    /// Gives a chat a title of 1 to 80 characters.
    "rename_chat", EditSite with SitesWrite;
    RenameChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey, title: String } -> ChatRef
}

operation! {
    /// Limits what a chat may spend until it is closed, counting what it already has.
    "set_spending_cap", EditSite with SitesWrite;
    SetSpendingCap {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// Null lifts the cap.
        #[serde(deserialize_with = "Option::deserialize")]
        credits: Option<Credits>,
    } -> ChatRef
}

operation! {
    /// Keeps the caller's unsent text for a chat. Empty text removes it.
    "save_draft", EditSite with SitesWrite;
    SaveDraft { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey, text: String } -> ChatRef
}

operation! {
    /// Reads the caller's unsent text for a chat.
    "get_draft", EditSite with SitesRead;
    GetDraft { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> Draft
}

operation! {
    /// Notes that the caller has seen the replies that have ended in a chat.
    "mark_chat_read", ReadChats with SitesRead;
    MarkChatRead {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// The last one that they have seen; by default, the latest.
        job_id: Option<TurnId>,
    } -> ChatRef
}

operation! {
    /// Lists who has which of a site's chats open.
    "list_presence", ReadChats with SitesRead;
    ListPresence { site_id } -> PresenceList
}

operation! {
    /// Removes a chat's messages, waiting ones too. Its unmerged changes stay.
    "clear_site_chat", EditSite with SitesDelete;
    ClearSiteChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Closes a chat, removing its messages and its unmerged changes.
    "archive_chat", EditSite with SitesDelete;
    ArchiveChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Tries again to merge a chat's unmerged changes, and answers with the result.
    "merge_chat_changes", EditSite with SitesWrite;
    MergeChatChanges { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatMerged
}

operation! {
    /// Removes a chat's unmerged changes for good.
    "discard_chat_changes", EditSite with SitesDelete;
    DiscardChatChanges { site_id, chat_id: ChatKey } -> ChatRef
}

operation! {
    /// Lists a chat's latest messages with their replies, oldest first.
    "list_messages", ReadChats with SitesRead;
    ListMessages {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// A `jobId`; only earlier messages are listed.
        before: Option<TurnId>,
        /// How many: 1 to 100, which is the default.
        limit: Option<u8>,
    } -> MessageList
}

operation! {
    /// Writes a chat's whole conversation as Markdown.
    "export_chat", ReadChats with SitesRead;
    ExportChat { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChatExport
}

operation! {
    /// Lists the files that a chat has changed and not yet merged.
    "list_changes", ReadChats with SitesRead;
    ListChanges { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> ChangeList
}

operation! {
    /// Lists a chat's versions of files where the site's version won a conflict: the latest 1,000, newest first.
    "list_lost_versions", ReadChats with SitesRead;
    ListLostVersions { site_id, #[serde(default = "ChatKey::main")] chat_id: ChatKey } -> LostVersionList
}

operation! {
    /// Reads the bytes of a version that `list_lost_versions` names.
    "read_lost_version", ReadChats with SitesRead;
    ReadLostVersion { site_id, version_id: ObjectId } -> VersionContent
}

wire! {
    pub struct ChatRef {
        pub chat_id: ChatKey,
    }

    pub struct ChatList {
        pub chats: Vec<Chat>,
        pub can_start_chat: bool,
        /// How `create_chat` would be refused now.
        pub start_refusal: Option<Problem>,
        pub open_chat_limit: i16,
        pub running_chat_limit: i16,
        /// The running chat whose unfinished changes the preview shows.
        pub live_chat_id: Option<ChatKey>,
        /// The site's latest event; following the stream from here misses nothing.
        pub last_event_id: i64,
    }

    pub struct Chat {
        pub chat_key: ChatKey,
        pub title: String,
        pub mode: Mode,
        /// Null for the default.
        pub model: Option<String>,
        pub running_job_id: Option<TurnId>,
        pub unmerged: Option<Unmerged>,
        /// Null for `main`.
        pub started_by: Option<MemberId>,
        pub is_read_only: bool,
        pub waiting_messages: usize,
        pub is_paused: bool,
        /// The latest job that ran and has ended.
        pub last_job: Option<LastJob>,
        /// That job ended since the caller last marked the chat read.
        pub is_unread: bool,
        pub spent: Credits,
        pub spending_cap: Option<Credits>,
        /// For each operation on this chat that would be refused now, how.
        pub refusals: BTreeMap<String, Problem>,
    }

    pub struct LastJob {
        pub job_id: TurnId,
        pub status: JobStatus,
    }

    pub struct Draft {
        pub chat_id: ChatKey,
        pub text: String,
    }

    pub struct PresenceList {
        pub present: Vec<Present>,
    }

    #[derive(Eq, PartialOrd, Ord)]
    pub struct Present {
        pub chat_id: ChatKey,
        pub member_id: MemberId,
        pub name: String,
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
        /// Those that follow these messages, oldest first.
        pub markers: Vec<PlacedMarker>,
        pub has_earlier: bool,
    }

    pub struct ChatExport {
        pub chat_id: ChatKey,
        pub markdown: String,
    }
}
