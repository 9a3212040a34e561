//! Plait's guarantees, checked through its public interfaces on real servers.

#![allow(clippy::unwrap_used)]

mod access;
mod api;
mod archives;
mod attachments;
mod awareness;
mod blocks;
mod catalogue;
mod chats;
mod commands;
mod compaction;
mod conflict_rules;
mod context;
mod crashes;
mod credits;
mod credits_under_faults;
mod domains;
mod events;
mod follow_ups;
mod guards;
mod layout;
mod locks;
mod media;
mod merging;
mod models;
mod outages;
mod packages;
mod plans;
mod presence;
mod preview_checks;
mod previews;
mod publishing;
mod publishing_from_chats;
mod queues;
mod sandbox;
mod serving;
mod sign_in;
mod single_sign_on;
mod steering;
mod storage;
mod syntax_merges;
mod tasks;
mod team;
mod telemetry;
mod templates;
mod titles;
mod turns;
mod up;
mod webhooks;

/// What nearly every test needs.
mod prelude {
    pub use plait_domain::{
        ChatKey, ConflictKind, DefectKind, JobStatus, MergePhase, MergeState, Mode, StopReason, WaitReason,
    };
    pub use plait_protocol::{Block, Event, accounts::*, chats::*, jobs::*, queues::*, sites::*, team::*};
    pub use plait_scripted_model::{Entry, Gate, Protocol, Reply};
    pub use plait_testkit::*;
    pub use serde_json::{Value, json};

    pub const PLAIT: &str = env!("CARGO_BIN_EXE_plait");
    pub const BOTH_PROTOCOLS: [Protocol; 2] = [Protocol::Anthropic, Protocol::OpenAi];

    pub fn setup() -> Setup {
        Setup::new(PLAIT)
    }

    /// One field of each item of a list.
    pub fn each(list: &Value, field: &str) -> Value {
        list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
    }

    pub async fn openapi(cluster: &Cluster) -> Value {
        http().get(format!("{}/api/v1/openapi.json", cluster.url)).send().await.unwrap().json().await.unwrap()
    }

    pub fn base64(bytes: impl AsRef<[u8]>) -> String {
        base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
    }

    /// A response that only keeps the turn going.
    pub fn look() -> Reply {
        Reply::default().call("list_files", json!({}))
    }

    /// Each tool that the model was last offered.
    pub fn offered(cluster: &Cluster) -> String {
        each(&cluster.model.last_request().body["tools"], "name").to_string()
    }

    #[track_caller]
    pub fn assert_holds(text: &str, parts: &[&str]) {
        parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
    }

    pub fn open_gate() -> Gate {
        let gate = Gate::default();
        gate.open();
        gate
    }

    pub async fn arrivals(gate: &Gate, count: usize) {
        until(&format!("{count} responses reach the gate"), || gate.arrivals() >= count).await;
    }

    /// A last response that waits for `gate`.
    pub fn done_after(gate: &Gate) -> Reply {
        Reply::say("Done.").held_by(gate)
    }

    pub fn outcome(job: &Job) -> (JobStatus, MergeState) {
        (job.status, job.merge.as_ref().unwrap().state)
    }

    /// Whether a process on this machine has `word` among its arguments.
    pub fn is_running(word: &str) -> bool {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| {
            let arguments = std::fs::read(process.path().join("cmdline")).unwrap_or_default();
            arguments.split(|byte| *byte == 0).any(|argument| argument == word.as_bytes())
        })
    }

    /// A length of sleep that no other process on the machine is using.
    pub fn unique_seconds() -> String {
        format!("600.{}", fastrand::u64(..))
    }
}
