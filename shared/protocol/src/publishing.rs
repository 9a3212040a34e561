//! Operations that put a site online, and take it off again.

use plait_domain::{ObjectId, PublishId, SitePath, TurnId};
use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Builds the site as it is merged now, and puts the result online. One publish of a site runs at a time.
    "publish_site", EditSite with SitesWrite;
    PublishSite { site_id } -> PublishStarted
}

operation! {
    /// Reads a publish with its log, optionally waiting for it to end.
    "get_publish", ViewSite with SitesRead;
    GetPublish {
        site_id,
        publish_id: PublishId,
        /// Up to 60. The answer comes as soon as the publish ends.
        wait_seconds: Option<u64>,
    } -> PublishDetails
}

operation! {
    /// Says what is online, and lists the site's publishes, newest first.
    "list_publishes", ViewSite with SitesRead;
    ListPublishes {
        site_id,
        /// A publish's `number`; only older ones are listed. A page holds 50.
        before: Option<i64>,
    } -> PublishList
}

operation! {
    /// Ends a running publish as failed. What is online stays.
    "stop_publish", EditSite with SitesWrite;
    StopPublish { site_id, publish_id: PublishId } -> Publish
}

operation! {
    /// Puts the release of another publish online, with no build.
    "roll_back_site", EditSite with SitesWrite;
    RollBackSite { site_id, publish_id: PublishId } -> Publish
}

operation! {
    /// Takes the site offline and stops any running publish. Its releases are kept.
    "unpublish_site", EditSite with SitesWrite;
    UnpublishSite { site_id } -> Done
}

operation! {
    /// Reads how the site is built and served.
    "get_publish_settings", ViewSite with SitesRead;
    GetPublishSettings { site_id } -> PublishSettings
}

operation! {
    /// Replaces all of those settings. Redirects apply at once, and the rest from the next publish.
    "set_publish_settings", EditSite with SitesWrite;
    SetPublishSettings { site_id, settings: PublishSettings } -> PublishSettings
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "publish_status", rename_all = "snake_case")]
pub enum PublishStatus {
    Running,
    Published,
    Failed,
}

/// What an address that matches no file gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnknownPages {
    /// Status 404, with the site's `404.html` if it has one.
    NotFound,
    /// `index.html`, whose script finds the page.
    App,
}

/// What came of an agent's wish to publish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "chat_publish", rename_all = "snake_case")]
pub enum ChatPublish {
    /// For the turn's merge.
    Waiting,
    Started,
    NotMerged,
    AlreadyRunning,
    /// The turn was stopped or failed, or the site cannot be published now.
    NotStarted,
}

impl ChatPublish {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Waiting => "The site will be published once this turn's changes have merged.",
            Self::Started => "Publishing has started.",
            Self::NotMerged => "Nothing was published, because this chat's changes have not been merged.",
            Self::AlreadyRunning => {
                "Another publish was still running, so this chat's changes are not online. Publish again when it ends."
            }
            Self::NotStarted => "No publish was started for this chat's changes. Start one from the publish panel.",
        }
    }
}

wire! {
    pub struct PublishStarted {
        pub publish_id: PublishId,
    }

    pub struct Publish {
        pub publish_id: PublishId,
        /// From 1, within the site.
        pub number: i64,
        pub status: PublishStatus,
        pub commit: ObjectId,
        /// The site's address, once this has been published.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub error: Option<String>,
        pub was_stopped: bool,
        /// The name of a member, or of a deploy hook.
        pub started_by: String,
        /// The job whose agent asked for it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub job_id: Option<TurnId>,
        pub started_at: Time,
        pub ended_at: Option<Time>,
        /// Its release is the one that visitors get.
        pub is_live: bool,
        /// Its release is still stored, so it can be rolled back to.
        pub is_kept: bool,
        pub files: i32,
        pub bytes: i64,
    }

    pub struct PublishDetails {
        #[serde(flatten)]
        pub publish: Publish,
        /// While it runs, `publish.log` events carry on from here.
        pub log: String,
    }

    pub struct PublishList {
        /// Where the site is, or will be once it is published.
        pub url: String,
        pub live: Option<Publish>,
        pub publishes: Vec<Publish>,
        pub has_more: bool,
    }

    /// Whatever is null is worked out from the site's files.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct PublishSettings {
        /// A shell command, in place of the `build` script.
        pub build_command: Option<String>,
        /// Such as `dist`.
        pub output_folder: Option<SitePath>,
        pub unknown_pages: Option<UnknownPages>,
        pub publishes_source_maps: bool,
        /// The first that matches applies.
        pub redirects: Vec<Redirect>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Redirect {
        /// A path. One that ends in `/*` matches everything below.
        pub from: String,
        /// A path or a web address, in which `*` stands for what the star matched.
        pub to: String,
        /// 301, 302, 307 or 308; 301 by default.
        pub status: Option<u16>,
    }
}
