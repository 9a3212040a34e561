//! The rules for what both sides add to one list.

use std::{cell::LazyCell, ops::Range, ptr, time::Instant};

use super::{
    BASE, CHAT, SITE,
    align::{MOST_PAIRS, between, in_common},
    plan::{Dispute, Step},
    tree::{Kind, Namesakes, Node, Order, hash_of},
    words::Words,
};

/// Two additions are one thing if they share this much of the words that are new to their list.
const SAME_NEWS: f32 = 0.6;
/// Or, if they bring no new word, this much of all their words.
const SAME_WORDS: f32 = 0.8;

/// Or, if their names differ, this much of the new words.
const SAME_DESPITE_NAMES: f32 = 0.95;

/// A child that a side added, or moved to where it is.
#[derive(Clone)]
pub(super) struct Insertion<'t> {
    pub node: &'t Node<'t>,
    pub step: Step<'t>,
    pub region: usize,
    /// The base's children in whose place it stands, or the gap between two.
    pub place: Range<usize>,
    /// The other side took that place away.
    pub is_adrift: bool,
    /// It only replaces what stood there, so its order among the neighbours is known.
    pub is_stand_in: bool,
}

impl Insertion<'_> {
    pub fn is_moved(&self) -> bool {
        self.step[BASE].is_some()
    }

    fn identity(&self) -> u64 {
        match self.step[BASE] {
            Some(base) => hash_of(base.span.start),
            None if self.node.role.namesakes == Namesakes::Joined => hash_of(self.node.name()),
            None => self.node.hash,
        }
    }
}

#[derive(Default)]
pub(super) struct Meetings<'t> {
    /// The site's and the chat's version of what both added, in different regions.
    pub twins: Vec<[&'t Node<'t>; 2]>,
    /// Regions with something that the other side has added in another form.
    pub clashes: Vec<usize>,
}

/// Compares what the sides added anywhere in the list.
pub(super) fn meet<'t>(
    site: &[Insertion<'t>],
    chat: &[Insertion<'t>],
    base: &[Node],
    deadline: Instant,
) -> Meetings<'t> {
    let mut meetings = Meetings::default();
    if site.len() * chat.len() > MOST_PAIRS * 25 {
        meetings.clashes.extend(site.iter().chain(chat).map(|insertion| insertion.region));
        return meetings;
    }
    let [site, chat] = [(site, chat), (chat, site)].map(|(own, others)| {
        let is_shared =
            |one: &Insertion| others.iter().any(|twin| twin.region == one.region && twin.identity() == one.identity());
        own.iter().filter(|one| one.node.is_item() && !is_shared(one)).collect::<Vec<_>>()
    });
    let known = LazyCell::new(|| {
        Words::of(
            base.first().zip(base.last()).map_or("", |(first, last)| &first.source[first.span.start..last.span.end]),
        )
    });
    let words = |one: &&Insertion<'t>| {
        let (node, known) = (one.node, &known);
        LazyCell::new(move || (Words::of(node.text()), Words::of_content(node).beyond(known)))
    };
    let chat_words: Vec<_> = chat.iter().map(words).collect();
    for (ours, our_words) in site.iter().take_while(|_| Instant::now() < deadline).map(|ours| (ours, words(ours))) {
        for (theirs, their_words) in chat.iter().zip(&chat_words) {
            let (a, b) = (ours.node, theirs.node);
            let is_clash = match (a.name(), b.name()) {
                _ if ours.identity() == theirs.identity() && a.name().is_some() && a.role.order != Order::Fixed => {
                    meetings.twins.push([a, b]);
                    false
                }
                _ if ours.is_moved() || theirs.is_moved() => ours.identity() == theirs.identity(),
                _ if [(a, b), (b, a)].iter().any(|(a, b)| a.role.rivals.is_some_and(|rivals| rivals(a, b))) => true,
                (Some(ours), Some(theirs)) => {
                    ours == theirs
                        || !a.children.is_empty() && our_words.1.likeness(&their_words.1) >= SAME_DESPITE_NAMES
                }
                _ => is_one_new_component(a, b, base) || are_alike(&our_words, their_words),
            };
            if is_clash {
                meetings.clashes.extend([ours.region, theirs.region]);
            }
        }
    }
    meetings
}

/// Both add a component that the list did not have, such as a `<Navbar>`, with nothing to tell the two apart.
fn is_one_new_component(a: &Node, b: &Node, base: &[Node]) -> bool {
    let tag = |node: &Node| node.children.first().and_then(|tag| tag.role.receiver);
    let is_component = a.text().strip_prefix('<').is_some_and(|tag| tag.starts_with(char::is_uppercase));
    is_component && tag(a).is_some() && tag(a) == tag(b) && base.iter().all(|sibling| tag(sibling) != tag(a))
}

/// Siblings share boilerplate, so it is the new words that tell whether two of them say the same.
fn are_alike((a, a_new): &(Words, Words), (b, b_new): &(Words, Words)) -> bool {
    if a_new.len() == 0 || b_new.len() == 0 {
        return a.likeness(b) >= SAME_WORDS;
    }
    a_new.share_in(b_new).max(b_new.share_in(a_new)) >= SAME_NEWS
}

/// Puts both sides' insertions of one region in order, with what they share only once.
pub(super) fn weave<'t>(
    inserted: &[Vec<Insertion<'t>>; 3],
    meetings: &Meetings<'t>,
    lists: [&[Node]; 3],
    deadline: Instant,
) -> Result<Vec<Step<'t>>, Dispute> {
    let twin_of =
        |one: &Insertion, side: usize| meetings.twins.iter().find(|pair| ptr::eq(pair[side - SITE], one.node));
    let site: Vec<_> = inserted[SITE].iter().collect();
    let chat: Vec<_> = inserted[CHAT].iter().filter(|one| twin_of(one, CHAT).is_none()).collect();
    if site.is_empty() && chat.is_empty() {
        return Ok(Vec::new());
    }
    let [ours, theirs] = [&site, &chat].map(|list| list.iter().map(|one| one.identity()).collect::<Vec<_>>());
    let shared = in_common(&ours, &theirs, deadline);
    let mut steps = Vec::new();
    for (index, (ours, theirs)) in between(&shared, (site.len(), chat.len())).into_iter().enumerate() {
        for one in arrange(&site[ours], &chat[theirs], lists)? {
            steps.push(twin_of(one, SITE).map_or(one.step, |&[a, b]| [one.step[BASE], Some(a), Some(b)]));
        }
        let both = |&(a, b): &(usize, usize)| [site[a].step[BASE], Some(site[a].node), Some(chat[b].node)];
        steps.extend(shared.get(index).map(both));
    }
    Ok(steps)
}

fn arrange<'a, 't>(
    site: &[&'a Insertion<'t>],
    chat: &[&'a Insertion<'t>],
    lists: [&[Node]; 3],
) -> Result<Vec<&'a Insertion<'t>>, Dispute> {
    // Only what has a name, and no use for its neighbours, can do without its place.
    let can_drift = |one: &&Insertion| one.node.name().is_some() && commute(one.node, one.node);
    for run in [site, chat] {
        let is_carried = |one: &&Insertion| one.node.kind == Kind::Comment && run.iter().any(can_drift);
        if run.iter().any(|one| one.is_adrift && !can_drift(one) && !is_carried(one)) {
            return Err(Dispute::Overlap);
        }
    }
    for (ours, theirs) in site.iter().flat_map(|ours| chat.iter().map(move |theirs| (ours, theirs))) {
        let (start, end) = (ours.place.start.max(theirs.place.start), ours.place.end.min(theirs.place.end));
        let are_free = [ours, theirs].iter().all(|one| one.node.role.order == Order::Free);
        if start < end && !are_free && !ours.is_moved() && !theirs.is_moved() {
            return Err(Dispute::Overlap);
        }
        let is_known = start > end || [ours, theirs].iter().all(|one| one.is_stand_in || one.place.is_empty());
        if (ours.place == theirs.place || !is_known) && !commute(ours.node, theirs.node) {
            return Err(Dispute::Overlap);
        }
    }

    // A comment stays beside what it describes: the entry that it ends the line of, or else the next one.
    let is_trailing =
        |one: &&Insertion| one.node.kind == Kind::Comment && !one.node.lead.contains('\n') && one.node.span.start > 0;
    let is_leading = |one: &&Insertion| one.node.kind == Kind::Comment && !is_trailing(one);
    let rank = |run: &[&Insertion]| {
        let first_item = run.iter().find(|one| one.node.is_item()).map_or(0, |one| one.node.role.rank);
        (!run.first().is_some_and(is_trailing), run.last().is_some_and(is_leading), first_item)
    };
    let is_one_place = site.iter().any(|ours| chat.iter().any(|theirs| ours.place == theirs.place));
    if is_one_place && [site, chat].iter().all(|run| run.first().is_some_and(is_trailing)) {
        return Err(Dispute::Overlap);
    }
    let mut all = if rank(chat) < rank(site) { [chat, site] } else { [site, chat] }.concat();
    all.sort_by_key(|one| (one.place.start, one.place.end));
    let is_sorted = |list: &[Node]| list.iter().filter(|node| node.is_item()).map(Node::name).is_sorted();
    if is_one_place && all.iter().all(can_drift) && lists[BASE].len() > 4 && lists.into_iter().all(is_sorted) {
        all.sort_by_key(|one| one.node.name());
    }
    Ok(all)
}

fn commute(a: &Node, b: &Node) -> bool {
    match (a.role.order, b.role.order) {
        (Order::Slot, _) | (_, Order::Slot) => false,
        (Order::Free, _) | (_, Order::Free) | (Order::Peer, Order::Peer) => true,
        _ => false,
    }
}
