//! What the agent is told as a turn begins.

mod message;
mod site;

use anyhow::Result;
use bytes::Bytes;
use plait_domain::{Locks, Mode, text::head};
use plait_merge::rebase;
use plait_protocol::{
    Marker,
    context::{Fact, PageError},
};
pub use site::SiteBriefing;
pub(crate) use site::Told;

use crate::{Progress, Step, Turn, history::History, notices::inert};

/// What the platform knows beyond the site's files and the chat's history.
#[derive(Default)]
pub struct Knowledge {
    pub facts: Vec<Fact>,
    /// The chat's latest, oldest first, with their numbers.
    pub markers: Vec<(i64, Marker)>,
    /// Messages from before the last summary that bear on this one, each with its reply.
    pub recalled: Vec<(String, String)>,
    /// Where the site stands, with the end of its last build's log if that failed.
    pub publishing: Option<(String, Option<String>)>,
    /// What a browser found when it last looked at the merged site.
    pub page_errors: Vec<PageError>,
    /// The text files that came with this message.
    pub attached_texts: Vec<(String, Bytes)>,
}

/// The opening steps. Changes that an earlier turn left unmerged are moved onto the head, unless nothing may change.
pub(crate) fn open(
    Progress { objects, copy, .. }: &mut Progress,
    turn: &Turn,
    history: &History,
    locks: &Locks,
) -> Result<Vec<Step>> {
    let mut conflicts = None;
    if *copy != turn.head && turn.mode == Mode::Build {
        let rebased = rebase(objects, *copy, turn.head)?.respecting(objects, locks)?;
        *copy = rebased.copy;
        conflicts = (!rebased.can_land()).then(|| Step::conflicts(rebased, &turn.landings));
    }
    let site = site::describe(objects, copy.tree, turn, locks, &history.told, turn.told)?;
    let message = message::describe(objects, copy.tree, turn, history)?;
    Ok([Step::Briefing { site, message }].into_iter().chain(conflicts).collect())
}

/// Everything about the site again, for a history that starts anew.
pub(crate) fn restate(
    Progress { objects, copy, .. }: &Progress,
    turn: &Turn,
    locks: &Locks,
    told: &Told,
) -> Result<SiteBriefing> {
    site::describe(objects, copy.tree, turn, locks, &told.only_markers(), None)
}

/// Material that is not Plait's own words, cut to `most` bytes.
pub(crate) fn quoted(tag: &str, name: &str, content: &str, most: usize) -> String {
    let cut = if content.len() > most { format!("\n[{} more bytes]", content.len() - most) } else { String::new() };
    let content = inert(head(content, most)).replace(&format!("</{tag}>"), &format!("<\\/{tag}>"));
    format!("<{tag} name={:?}>\n{content}{cut}\n</{tag}>", inert(name))
}
