//! Operations on a site's live preview.

use plait_domain::{ChatKey, PreviewLinkId};
use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Starts the site's preview unless it is running, and gives an address for it.
    "get_preview", ViewSite with SitesRead;
    GetPreview {
        site_id,
        /// The page to open, such as `/about`.
        page: Option<String>,
    } -> Preview
}

operation! {
    /// Starts the site's dev server afresh. No chat loses any work.
    "restart_preview", EditSite with SitesWrite;
    RestartPreview { site_id } -> Done
}

operation! {
    /// Chooses, for everyone, the running chat whose unfinished changes the preview shows.
    "show_live_changes", EditSite with SitesWrite;
    ShowLiveChanges {
        site_id,
        /// Without one, the preview shows the merged site alone until no chat is running.
        chat_id: Option<ChatKey>,
    } -> LiveChat
}

operation! {
    /// Makes a link with which anyone can look at the preview, and so read the site's source.
    "create_preview_link", EditSite with SitesWrite;
    CreatePreviewLink {
        site_id,
        /// Says whom it is for.
        name: Option<String>,
        /// Up to 365. Without it, the link lasts until it is revoked.
        days: Option<u16>,
    } -> PreviewLinkCreated
}

operation! {
    /// Lists the preview's links, without their secrets.
    "list_preview_links", EditSite with SitesRead;
    ListPreviewLinks { site_id } -> PreviewLinkList
}

operation! {
    /// Ends a link, also for those who have it open.
    "revoke_preview_link", EditSite with SitesWrite;
    RevokePreviewLink { site_id, link_id: PreviewLinkId } -> Done
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "preview_state", rename_all = "snake_case")]
pub enum PreviewState {
    Starting,
    /// The site's packages are being installed.
    Installing,
    Ready,
    /// The dev server does not start. It is tried again when the site's files change.
    Failed,
    Stopped,
}

wire! {
    pub struct Preview {
        /// Lets a browser in for as long as the caller may see the site. Open it within five minutes.
        pub url: String,
        pub state: PreviewState,
        /// Why it failed, with the end of the dev server's output.
        pub error: Option<String>,
    }

    pub struct LiveChat {
        /// Null for the merged site alone.
        pub chat_id: Option<ChatKey>,
    }

    pub struct PreviewLinkCreated {
        pub link_id: PreviewLinkId,
        /// Shown only this once.
        pub url: String,
    }

    pub struct PreviewLinkList {
        pub links: Vec<PreviewLink>,
    }

    pub struct PreviewLink {
        pub link_id: PreviewLinkId,
        pub name: Option<String>,
        pub created_at: Time,
        pub expires_at: Option<Time>,
    }
}
