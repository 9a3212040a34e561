//! What the agent is told about merges, and about other chats.

use std::fmt::Write;

use plait_domain::{Conflict, ConflictKind, Defect, SitePath, text};
use plait_merge::Rebased;
use plait_protocol::context::PageError;

use crate::{Step, briefing::quoted};

const NAMED_PATHS: usize = 100;
const NAMED_LANDINGS: usize = 20;
const PATHS_PER_LANDING: usize = 20;
const NAMED_ERRORS: usize = 5;
const ERROR_BYTES: usize = 3000;
const REQUEST_BYTES: usize = 600;

/// Changes that have reached the site.
pub struct Landing {
    /// What the chat behind them was asked to do.
    pub request: Option<String>,
    pub paths: Vec<SitePath>,
}

/// What has happened elsewhere since the agent was last told.
#[derive(Default)]
pub struct News {
    pub landings: Vec<Landing>,
    /// Files that this chat and another running one have both changed, with that chat's name.
    pub shared: Vec<(SitePath, String)>,
}

impl Step {
    /// `landings` are those since the copy's old base.
    pub fn conflicts(Rebased { conflicts, defects, lost, .. }: Rebased, landings: &[Landing]) -> Self {
        let mut text = "<plait>\nYour changes cannot be merged yet.".to_owned();
        let is_broken = defects.iter().any(Defect::is_from_merge);
        text += if conflicts.is_empty() && !is_broken {
            "\n"
        } else {
            " They conflict with changes that reached the site first, which your copy now includes.\n"
        };
        let conflict_lines = conflicts.iter().map(|Conflict { path, kind, .. }| (path, explain(*kind).to_owned()));
        let lines = conflict_lines.chain(defects.iter().map(|Defect { path, detail, .. }| (path, inert(detail))));
        for (path, state) in lines.take(NAMED_PATHS) {
            let _ = writeln!(text, "- {path}: {state}");
        }
        if let unnamed @ 1.. = (conflicts.len() + defects.len()).saturating_sub(NAMED_PATHS) {
            let _ = writeln!(text, "And {unnamed} more; search for `^<<<<<<< `.");
        }
        // A broken import names the importing file, which the other chat need not have touched.
        let is_involved =
            |landing: &&Landing| is_broken || conflicts.iter().any(|conflict| landing.paths.contains(&conflict.path));
        for request in landings.iter().filter(is_involved).take(NAMED_LANDINGS).filter_map(Landing::quoted_request) {
            let _ = writeln!(text, "The other chat was asked: {request}");
        }
        if !lost.is_empty() {
            text += "If your task needs a version that gave way, recover_file saves it under a new name.\n";
        }
        text += "Repair what is listed. Edit each marked file so that it does what both sides meant, with no marker left. \
                 The merge runs again when you end your reply.\n</plait>";
        Self::Conflicts { conflicts, defects, lost, text }
    }

    pub fn preview_errors(errors: Vec<PageError>) -> Self {
        let text = format!(
            "<plait>\nYour changes were merged, and the preview now has errors that it did not have before.\n{}\n\
             Your copy is the merged site. Fix the cause; the merge and this check run again when you end your reply.\n</plait>",
            quoted_errors(&errors)
        );
        Self::PreviewErrors { errors, text }
    }
}

impl News {
    pub(crate) fn into_step(self) -> Option<Step> {
        let mut text = String::new();
        let unnamed = self.landings.len().saturating_sub(NAMED_LANDINGS);
        if unnamed > 0 {
            let _ = writeln!(text, "{unnamed} earlier changes were merged into the site too.");
        }
        for landing in &self.landings[unnamed..] {
            let paths: Vec<_> = landing.paths.iter().take(PATHS_PER_LANDING).map(SitePath::as_str).collect();
            let more = if landing.paths.len() > paths.len() { " and more" } else { "" };
            let request = landing.quoted_request().map(|request| format!(", by a chat that was asked {request}"));
            let _ = writeln!(text, "Merged into the site{}: {}{more}", request.unwrap_or_default(), paths.join(", "));
        }
        for (path, chat) in self.shared.iter().take(NAMED_PATHS) {
            let _ = writeln!(text, "Also being edited in {}: {path}", inert(chat));
        }
        let advice =
            "Your copy is unchanged; all of this is merged with your changes when you end. Go on with your task.";
        (!text.is_empty()).then(|| Step::Notice(format!("<plait>\nNews from other chats:\n{text}{advice}\n</plait>")))
    }
}

impl Landing {
    /// Quoted, so that another person's words cannot close the notice or pass for Plait's.
    fn quoted_request(&self) -> Option<String> {
        Some(inert(&format!("{:?}", text::head(self.request.as_ref()?, REQUEST_BYTES))))
    }
}

pub(crate) fn quoted_errors(errors: &[PageError]) -> String {
    let quote = |PageError { message, page }: &PageError| {
        quoted("error", page.as_deref().unwrap_or_default(), message, ERROR_BYTES)
    };
    errors.iter().take(NAMED_ERRORS).map(quote).collect::<Vec<_>>().join("\n")
}

/// Keeps text from a person, a file or a page from opening or closing one of Plait's own notices.
pub(crate) fn inert(text: &str) -> String {
    text.replace("</plait", "<\\/plait").replace("<plait", "<\\plait")
}

fn explain(kind: ConflictKind) -> &'static str {
    match kind {
        ConflictKind::SameLines => "both sides changed the same lines; the file holds conflict markers",
        ConflictKind::AddedInBoth => {
            "both sides added it, or a name that differs only by case; two text files at one path are now one with \
             conflict markers, otherwise the site's was kept"
        }
        ConflictKind::DeletedInOther => "you changed it, but the site deleted or moved it; it stays gone",
        ConflictKind::ChangedInOther => "you deleted it, but the site changed it; the site's version was kept",
        ConflictKind::BinaryChanged => "both sides changed this binary file; the site's version was kept",
        ConflictKind::PackageSetting => {
            "both sides set one entry to different values; the site's was kept, so set yours again only if the task needs it"
        }
        ConflictKind::Locked => {
            "it is the user's own file, so your change was taken back; tell them if the task needs it"
        }
        ConflictKind::BaseMissing => "the version that you started from is gone; a text file holds conflict markers",
    }
}
