//! Operations on plans, credits and usage.

use chrono::NaiveDate;
use plait_domain::{ChatKey, Credits, MemberId, PlanLimits, SiteId, TurnId, Usage, WorkspaceId};
use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Lists the plans, smallest first.
    "list_plans", SignedIn;
    ListPlans {} -> PlanList
}

operation! {
    /// Adds a plan, or changes one and with it every workspace that is on it.
    "define_plan", Operator with WorkspaceManage;
    DefinePlan {
        /// Lower-case letters, digits, hyphens and underscores.
        plan: String,
        limits: PlanLimits,
    } -> Done
}

operation! {
    /// Moves a workspace to a plan. No running chat is stopped.
    "set_plan", Operator with WorkspaceManage;
    SetPlan { workspace_id: WorkspaceId, plan: String } -> Done
}

operation! {
    /// Adds credits to a workspace, which starts the messages that were waiting for them.
    "grant_credits", Operator with WorkspaceManage;
    GrantCredits {
        workspace_id: WorkspaceId,
        credits: Credits,
        description: Option<String>,
        /// Granting again with the same key adds nothing.
        idempotency_key: Option<String>,
    } -> Balance
}

operation! {
    /// Charges for something outside any turn. It may take credits that running chats have set aside.
    "charge_credits", Operator with WorkspaceManage;
    ChargeCredits {
        workspace_id: WorkspaceId,
        credits: Credits,
        description: String,
        /// Charging again with the same key takes nothing.
        idempotency_key: Option<String>,
    } -> Balance
}

operation! {
    /// Reads a workspace's balance, and how much of it running chats have set aside.
    "get_credits", SeeCredits with SitesRead;
    GetCredits { workspace_id } -> CreditState
}

operation! {
    /// Lists every grant and charge, newest first.
    "list_ledger", SeeUsage with WorkspaceManage;
    ListLedger {
        workspace_id,
        /// An `entryId`; only older entries are listed. A page holds 200.
        before: Option<String>,
    } -> Ledger
}

operation! {
    /// Sums what was used for each day, member and chat, oldest first. Days are in UTC.
    "get_usage", SeeUsage with WorkspaceManage;
    GetUsage {
        workspace_id,
        /// The first day; by default, 29 days before the last.
        from: Option<NaiveDate>,
        /// The last day; by default, today. A report covers up to 366 days.
        to: Option<NaiveDate>,
    } -> UsageReport
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSql, FromSql)]
#[serde(rename_all = "snake_case")]
#[postgres(name = "ledger_kind", rename_all = "snake_case")]
pub enum EntryKind {
    Grant,
    /// One response of a model in a turn.
    Response,
    /// An image or a video.
    Media,
    /// Writing a chat's title, which is never charged.
    Title,
    /// Something outside any turn.
    Charge,
}

wire! {
    pub struct PlanList {
        pub plans: Vec<Plan>,
    }

    pub struct Plan {
        pub plan: String,
        pub limits: PlanLimits,
    }

    pub struct Balance {
        pub balance: Credits,
    }

    pub struct CreditState {
        pub balance: Credits,
        /// The part of the balance that running chats have set aside.
        pub held: Credits,
        pub holding_chats: usize,
        /// An unmetered workspace needs no credits, and its balance is always 0.
        pub metered: bool,
    }

    pub struct Ledger {
        pub entries: Vec<LedgerEntry>,
        pub has_older: bool,
    }

    pub struct LedgerEntry {
        pub entry_id: String,
        pub at: Time,
        pub kind: EntryKind,
        /// The change to the balance. Where it is less than `usage.credits`, the rest was absorbed.
        pub amount: Credits,
        /// The model, or what a grant or a charge was for.
        pub description: Option<String>,
        #[serde(flatten)]
        pub spender: Spender,
        pub job_id: Option<TurnId>,
        pub usage: Usage,
    }

    /// Who sent the message behind a charge, and where. All null for anything outside a turn.
    pub struct Spender {
        pub member_id: Option<MemberId>,
        pub member_name: Option<String>,
        pub site_id: Option<SiteId>,
        pub site_name: Option<String>,
        pub chat_id: Option<ChatKey>,
        pub chat_title: Option<String>,
    }

    pub struct UsageReport {
        pub from: NaiveDate,
        pub to: NaiveDate,
        pub rows: Vec<UsageRow>,
    }

    pub struct UsageRow {
        pub day: NaiveDate,
        #[serde(flatten)]
        pub spender: Spender,
        /// What a charge outside any turn was for.
        pub description: Option<String>,
        pub responses: i64,
        pub usage: Usage,
        /// What was taken from the balance.
        pub charged: Credits,
    }
}
