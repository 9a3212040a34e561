//! Plait's guarantees, checked through its public interfaces on real servers.

#![allow(clippy::unwrap_used)]

mod api;
mod awareness;
mod chats;
mod commands;
mod conflict_rules;
mod crashes;
mod events;
mod layout;
mod merging;
mod models;
mod outages;
mod packages;
mod sandbox;
mod storage;
mod telemetry;
mod turns;
mod up;

/// What nearly every test needs.
mod prelude {
    pub use plait_domain::{ChatKey, ConflictKind, DefectKind, JobStatus, MergePhase, MergeState, Mode, WaitReason};
    pub use plait_protocol::{Block, Event, chats::*, jobs::*, sites::*};
    pub use plait_scripted_model::{Entry, Gate, Protocol, Reply};
    pub use plait_testkit::*;
    pub use serde_json::{Value, json};

    pub const PLAIT: &str = env!("CARGO_BIN_EXE_plait");
    pub const BOTH_PROTOCOLS: [Protocol; 2] = [Protocol::Anthropic, Protocol::OpenAi];

    pub fn setup() -> Setup {
        Setup::new(PLAIT)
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

    pub fn http() -> reqwest::Client {
        reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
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
