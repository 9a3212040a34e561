//! Operations on webhooks. A site's tell of that site; the operator's tell of every workspace's credits.

use plait_domain::{DeliveryId, WebhookId};
use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Has the site's events sent to `url`, signed as the Standard Webhooks specification lays down.
    "create_webhook", EditSite with SitesWrite;
    CreateWebhook {
        site_id,
        url: String,
        /// By default, all of a site's.
        events: Option<Vec<WebhookEvent>>,
    } -> WebhookSecret
}

operation! {
    /// Lists the site's webhooks.
    "list_webhooks", EditSite with SitesRead;
    ListWebhooks { site_id } -> WebhookList
}

operation! {
    /// Changes a webhook. What is left out stays as it is.
    "update_webhook", EditSite with SitesWrite;
    UpdateWebhook {
        site_id,
        webhook_id: WebhookId,
        url: Option<String>,
        events: Option<Vec<WebhookEvent>>,
        is_enabled: Option<bool>,
    } -> Webhook
}

operation! {
    /// Deletes a webhook with its deliveries.
    "delete_webhook", EditSite with SitesWrite;
    DeleteWebhook { site_id, webhook_id: WebhookId } -> Done
}

operation! {
    /// Gives a webhook a new secret. For a day, deliveries are signed with the one before it too.
    "rotate_webhook_secret", EditSite with SitesWrite;
    RotateWebhookSecret { site_id, webhook_id: WebhookId } -> WebhookSecret
}

operation! {
    /// Sends a `webhook.test` event.
    "test_webhook", EditSite with SitesWrite;
    TestWebhook { site_id, webhook_id: WebhookId } -> Delivery
}

operation! {
    /// Lists a webhook's deliveries of the last 30 days, newest first.
    "list_webhook_deliveries", EditSite with SitesRead;
    ListWebhookDeliveries {
        site_id,
        webhook_id: WebhookId,
        /// Only older ones are listed. A page holds 50.
        before: Option<DeliveryId>,
    } -> DeliveryList
}

operation! {
    /// Sends a delivery again now, under the same `webhook-id`.
    "replay_webhook_delivery", EditSite with SitesWrite;
    ReplayWebhookDelivery { site_id, webhook_id: WebhookId, delivery_id: DeliveryId } -> Delivery
}

operation! {
    /// Has `credits.low` and `credits.used_up` of every workspace sent to `url`.
    "create_operator_webhook", Operator with WorkspaceManage;
    CreateOperatorWebhook { url: String, events: Option<Vec<WebhookEvent>> } -> WebhookSecret
}

operation! {
    /// Lists the operator's webhooks.
    "list_operator_webhooks", Operator with WorkspaceManage;
    ListOperatorWebhooks {} -> WebhookList
}

operation! {
    /// As `update_webhook`, for one of the operator's.
    "update_operator_webhook", Operator with WorkspaceManage;
    UpdateOperatorWebhook {
        webhook_id: WebhookId,
        url: Option<String>,
        events: Option<Vec<WebhookEvent>>,
        is_enabled: Option<bool>,
    } -> Webhook
}

operation! {
    /// As `delete_webhook`, for one of the operator's.
    "delete_operator_webhook", Operator with WorkspaceManage;
    DeleteOperatorWebhook { webhook_id: WebhookId } -> Done
}

operation! {
    /// As `rotate_webhook_secret`, for one of the operator's.
    "rotate_operator_webhook_secret", Operator with WorkspaceManage;
    RotateOperatorWebhookSecret { webhook_id: WebhookId } -> WebhookSecret
}

operation! {
    /// As `test_webhook`, for one of the operator's.
    "test_operator_webhook", Operator with WorkspaceManage;
    TestOperatorWebhook { webhook_id: WebhookId } -> Delivery
}

operation! {
    /// As `list_webhook_deliveries`, for one of the operator's.
    "list_operator_webhook_deliveries", Operator with WorkspaceManage;
    ListOperatorWebhookDeliveries { webhook_id: WebhookId, before: Option<DeliveryId> } -> DeliveryList
}

operation! {
    /// As `replay_webhook_delivery`, for one of the operator's.
    "replay_operator_webhook_delivery", Operator with WorkspaceManage;
    ReplayOperatorWebhookDelivery { webhook_id: WebhookId, delivery_id: DeliveryId } -> Delivery
}

macro_rules! webhook_events {
    ($($name:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
        #[postgres(name = "webhook_event")]
        pub enum WebhookEvent {
            $(#[serde(rename = $text)] #[postgres(name = $text)] $name,)*
        }
    };
}

webhook_events! {
    SitePublished "site.published",
    SitePublishFailed "site.publish_failed",
    SiteRolledBack "site.rolled_back",
    SiteUnpublished "site.unpublished",
    TurnEnded "turn.ended",
    ChangesMerged "changes.merged",
    ChangesUnmerged "changes.unmerged",
    CreditsLow "credits.low",
    CreditsUsedUp "credits.used_up",
    Test "webhook.test",
}

impl WebhookEvent {
    pub const OF_SITES: &[Self] = &[
        Self::SitePublished,
        Self::SitePublishFailed,
        Self::SiteRolledBack,
        Self::SiteUnpublished,
        Self::TurnEnded,
        Self::ChangesMerged,
        Self::ChangesUnmerged,
    ];
    pub const OF_THE_OPERATOR: &[Self] = &[Self::CreditsLow, Self::CreditsUsedUp];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "delivery_state", rename_all = "snake_case")]
pub enum DeliveryState {
    Pending,
    Delivered,
    /// It is not tried again, unless it is replayed.
    Failed,
}

wire! {
    pub struct WebhookSecret {
        pub webhook_id: WebhookId,
        /// Shown only this once.
        pub secret: String,
    }

    pub struct WebhookList {
        pub webhooks: Vec<Webhook>,
    }

    pub struct Webhook {
        pub webhook_id: WebhookId,
        pub url: String,
        pub events: Vec<WebhookEvent>,
        /// An answer of 410 switches it off.
        pub is_enabled: bool,
        pub created_at: Time,
    }

    pub struct DeliveryList {
        pub deliveries: Vec<Delivery>,
        pub has_more: bool,
    }

    pub struct Delivery {
        /// Sent as `webhook-id`.
        pub delivery_id: DeliveryId,
        pub event: WebhookEvent,
        pub state: DeliveryState,
        pub body: String,
        pub created_at: Time,
        pub next_attempt_at: Option<Time>,
        /// The latest 20, oldest first.
        pub attempts: Vec<DeliveryAttempt>,
    }

    pub struct DeliveryAttempt {
        pub at: Time,
        pub milliseconds: u64,
        /// Null if there was no answer.
        pub status: Option<u16>,
        /// The start of the answer, or why there was none.
        pub detail: String,
    }
}
