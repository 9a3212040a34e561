//! Puts a job's progress into words for a terminal.

use plait_domain::{Conflict, ConflictKind, Defect, JobStatus, MergePhase, MergeState, StopReason, WaitReason};
use plait_protocol::{Block, MarkerKind, Question, Stage, StageStatus, jobs::Job};

/// A model's or a site's text must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// The line for a step that is not the model's own text.
pub fn step(block: &Block) -> Option<String> {
    match block {
        Block::Tool { summary, failed, .. } => Some(format!("{} {summary}", if *failed { "✗" } else { "✓" })),
        Block::Conflicts { conflicts, problems } if conflicts.is_empty() => {
            Some(format!("! Fixing the changes: {}", list(&[], problems)))
        }
        Block::Conflicts { conflicts, .. } => Some(format!("! Resolving conflicts: {}", list(conflicts, &[]))),
        Block::PreviewErrors { errors } => {
            Some(format!("! Fixing the preview: {}", plait_domain::text::one_line(&errors.first()?.message, 200)))
        }
        Block::Publish { text, .. } => Some(format!("· {text}")),
        Block::Plan { items } => {
            let line = |item: &Stage| {
                format!("  [{}] {}", if item.status == StageStatus::Done { 'x' } else { ' ' }, item.text)
            };
            Some(items.iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        Block::Approval { question } => Some(asked(question)),
        Block::Steering { text, .. } => Some(format!("> {text}")),
        Block::Marker(marker) if marker.kind != MarkerKind::ChangesNotMerged => Some(format!("· {}", marker.text)),
        _ => None,
    }
}

fn asked(question: &Question) -> String {
    let (prompt, details) = match question {
        Question::Choice { prompt, options, .. } => (prompt, options.clone()),
        Question::Form { prompt, fields } => (prompt, fields.iter().map(|field| field.label.clone()).collect()),
        Question::Command { prompt, command: detail } | Question::Wallet { prompt, method: detail, .. } => {
            (prompt, vec![detail.clone()])
        }
        Question::Plan { prompt } => (prompt, Vec::new()),
    };
    format!(
        "? {prompt}\n{}Your next message is the answer.",
        details.iter().map(|detail| format!("  - {detail}\n")).collect::<String>()
    )
}

pub fn status(job: &Job) -> Option<&'static str> {
    match (job.status, job.wait_reason) {
        (JobStatus::Merging, _) if job.merge_phase == Some(MergePhase::Merging) => Some("… Working out the lock file"),
        (JobStatus::Merging, _) => Some("… Merging"),
        (_, Some(WaitReason::ChatBusy)) => Some("… Waiting for this chat's earlier message"),
        (_, Some(WaitReason::RunningLimit)) => Some("… Waiting for another chat to finish"),
        (_, Some(WaitReason::CreditsReserved)) => Some("… Waiting for credits that running chats have set aside"),
        (_, Some(WaitReason::QueuePaused)) => Some("… The chat's queue is paused; run_queue starts it again"),
        (_, Some(WaitReason::WaitingForJob)) => Some("… Waiting for another job to merge"),
        (_, Some(WaitReason::SiteLocked)) => Some("… The site is locked by its plan"),
        (_, Some(WaitReason::Starting) | None) => None,
    }
}

pub fn ending(job: &Job) -> String {
    let cause = match job.status {
        JobStatus::Failed => format!("Failed. {}\n", job.error.as_deref().unwrap_or_default()),
        JobStatus::Stopped => format!("Stopped{}. ", job.stop_reason.map_or("", why_stopped)),
        _ => String::new(),
    };
    let merge = match &job.merge {
        Some(merge) if merge.state == MergeState::Unmerged => {
            format!("Not merged; the chat keeps its changes. {}", list(&merge.conflicts, &merge.problems))
        }
        merge => match merge.as_ref().and_then(|merge| merge.commit) {
            Some(commit) => format!("Merged as {:.7}.", commit.to_string()),
            None => "No files changed.".to_owned(),
        },
    };
    cause + &merge
}

fn why_stopped(reason: StopReason) -> &'static str {
    match reason {
        StopReason::OutOfCredits => ": the workspace is out of credits",
        StopReason::CreditsReserved => ": the credits that are left are set aside for other chats",
        StopReason::SpendingCap => ": the chat has spent its cap",
        StopReason::ChatReadOnly => ": the plan has made the chat read-only",
        StopReason::Removed => ": it was taken out of the queue",
    }
}

pub fn went_well(job: &Job) -> bool {
    job.status == JobStatus::Finished && job.merge.as_ref().is_some_and(|merge| merge.state != MergeState::Unmerged)
}

fn list(conflicts: &[Conflict], problems: &[Defect]) -> String {
    let describe = |Conflict { path, kind, .. }: &Conflict| {
        let kind = match kind {
            ConflictKind::SameLines => "same lines changed",
            ConflictKind::AddedInBoth => "added in both",
            ConflictKind::DeletedInOther => "deleted on the site",
            ConflictKind::ChangedInOther => "changed on the site",
            ConflictKind::BinaryChanged => "binary, changed in both",
            ConflictKind::PackageSetting => "a setting differs",
            ConflictKind::Locked => "locked",
            ConflictKind::BaseMissing => "its earlier version is missing",
        };
        format!("{path} ({kind})")
    };
    let problems = problems.iter().map(|Defect { path, detail, .. }| format!("{path} ({detail})"));
    conflicts.iter().map(describe).chain(problems).collect::<Vec<_>>().join(", ")
}
