//! Decides which children a merged node has, and in what order.

use std::{ops::Range, time::Instant};

use super::{
    BASE, CHAT, SITE,
    align::Alignment,
    insertions::{self, Insertion},
    moves::{self, Carried},
    other,
    tree::{Kind, Node},
    words::Words,
};

/// An entry that one side removed has only been reworked if this share of its words is in something new.
const REWORKED: f32 = 0.6;

/// One child of the result: its version in the base, the site and the chat.
pub(super) type Step<'t> = [Option<&'t Node<'t>>; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dispute {
    /// The changes overlap in the tree, though perhaps not in their lines.
    Overlap,
    /// The changes do not fit together, wherever their lines are.
    Meaning,
}

pub(super) struct Plan<'t> {
    pub steps: Vec<Step<'t>>,
    pub carried: Vec<Carried<'t>>,
    pub dispute: Option<Dispute>,
}

/// A stretch of children that either side has disturbed, up to the next one that both left in place.
struct Region<'t> {
    spans: [Range<usize>; 3],
    inserted: [Vec<Insertion<'t>>; 3],
    dispute: Option<Dispute>,
}

struct Lists<'t> {
    children: [&'t [Node<'t>]; 3],
    alignments: [Alignment; 2],
}

/// Where there is a dispute, the steps are those of the `favoured` side. Past the `deadline` the plan is worthless.
pub(super) fn plan<'t>(children: [&'t [Node<'t>]; 3], favoured: usize, deadline: Instant) -> Plan<'t> {
    let alignments = [SITE, CHAT].map(|side| Alignment::of(children[BASE], children[side], deadline));
    let lists = Lists { children, alignments };
    let mut regions = lists.regions();
    let carried = lists.check_removals(&mut regions, deadline);
    let [site, chat] = [SITE, CHAT].map(|side| insertions_of(&regions, side));
    let meetings = insertions::meet(&site, &chat, children[BASE], deadline);
    meetings.clashes.iter().for_each(|&region| regions[region].dispute = Some(Dispute::Meaning));

    let (mut steps, mut dispute) = (Vec::new(), None);
    for region in &regions {
        let woven = match region.dispute {
            None => insertions::weave(&region.inserted, &meetings, children, deadline),
            Some(dispute) => Err(dispute),
        };
        match woven {
            Ok(woven) => steps.extend(woven),
            Err(kind) => {
                dispute = dispute.max(Some(kind));
                steps
                    .extend(children[favoured][region.spans[favoured].clone()].iter().map(|node| only(favoured, node)));
            }
        }
        steps
            .extend((region.spans[BASE].end < children[BASE].len()).then(|| lists.versions_of(region.spans[BASE].end)));
    }
    // What travels between regions would be lost or doubled if only some of them were settled.
    let has_moves = site.iter().chain(&chat).any(|insertion| insertion.is_moved());
    if dispute.is_some() && (has_moves || !carried.is_empty() || !meetings.twins.is_empty()) {
        let steps = children[favoured].iter().map(|node| only(favoured, node)).collect();
        return Plan { steps, carried: Vec::new(), dispute };
    }
    Plan { steps, carried, dispute }
}

pub(super) fn only<'t>(side: usize, node: &'t Node<'t>) -> Step<'t> {
    [BASE, SITE, CHAT].map(|version| (version == side).then_some(node))
}

fn insertions_of<'t>(regions: &[Region<'t>], side: usize) -> Vec<Insertion<'t>> {
    regions.iter().flat_map(|region| region.inserted[side].clone()).collect()
}

impl<'t> Lists<'t> {
    fn alignment(&self, side: usize) -> &Alignment {
        &self.alignments[side - SITE]
    }

    fn index_of(&self, version: usize, from: usize) -> Option<usize> {
        if version == BASE { Some(from) } else { self.alignment(version).kept_at[from] }
    }

    fn versions_of(&self, from: usize) -> Step<'t> {
        [BASE, SITE, CHAT].map(|version| Some(&self.children[version][self.index_of(version, from)?]))
    }

    fn regions(&self) -> Vec<Region<'t>> {
        let anchors = (0..self.children[BASE].len()).filter(|at| self.alignments.iter().all(|side| side.stays[*at]));
        let anchors = anchors.filter_map(|at| Some([at, self.index_of(SITE, at)?, self.index_of(CHAT, at)?]));
        let (mut regions, mut start) = (Vec::new(), [0; 3]);
        for end in anchors.chain([self.children.map(<[_]>::len)]) {
            let spans = [BASE, SITE, CHAT].map(|version| start[version]..end[version]);
            let [site, chat] = [SITE, CHAT].map(|side| self.insertions(side, &spans, regions.len()));
            regions.push(Region { spans, inserted: [Vec::new(), site, chat], dispute: None });
            start = end.map(|end| end + 1);
        }
        regions
    }

    fn insertions(&self, side: usize, spans: &[Range<usize>; 3], region: usize) -> Vec<Insertion<'t>> {
        let (Alignment { origin, stays, .. }, opposite) = (self.alignment(side), self.alignment(other(side)));
        let staying = spans[side].clone().filter_map(|at| Some((origin[at].filter(|from| stays[*from])?, at)));
        let (mut insertions, mut start) = (Vec::new(), (spans[BASE].start, spans[side].start));
        for end in staying.chain([(spans[BASE].end, spans[side].end)]) {
            let (place, added) = (start.0..end.0, start.1..end.1);
            let is_inside_removal = place.is_empty()
                && place.start > spans[BASE].start
                && place.end < spans[BASE].end
                && !opposite.stays[place.start - 1]
                && !opposite.stays[place.end];
            let is_adrift = is_inside_removal || place.clone().any(|from| !opposite.stays[from]);
            let is_stand_in = added.len() <= place.len();
            for at in added {
                let node = &self.children[side][at];
                let step = origin[at].map_or(only(side, node), |from| self.versions_of(from));
                // One side moved what the other removed.
                if step[BASE].is_none() || step[other(side)].is_some() {
                    insertions.push(Insertion { node, step, region, place: place.clone(), is_adrift, is_stand_in });
                }
            }
            start = (end.0 + 1, end.1 + 1);
        }
        insertions
    }

    /// A removal stands only if the other side left that child alone, or its edit can follow the child elsewhere.
    fn check_removals(&self, regions: &mut [Region<'t>], deadline: Instant) -> Vec<Carried<'t>> {
        let new_nodes = [BASE, SITE, CHAT].map(|side| {
            let is_new = |insertion: &Insertion| !insertion.is_moved();
            insertions_of(regions, side).into_iter().filter(is_new).map(|new| new.node).collect::<Vec<_>>()
        });
        let one_sided = [SITE, CHAT].into_iter().flat_map(|side| {
            let opposite = &new_nodes[other(side)];
            let is_shared = |node: &Node| opposite.iter().any(|twin| twin.hash == node.hash);
            new_nodes[side].iter().filter(move |node| !is_shared(node)).map(|node| Words::of(node.text()))
        });
        let one_sided = std::cell::LazyCell::new(|| one_sided.collect::<Vec<_>>());
        let mut carried = Vec::new();
        for region in regions {
            for from in region.spans[BASE].clone().take_while(|_| Instant::now() < deadline) {
                let base = &self.children[BASE][from];
                let (remover, kept) = match self.versions_of(from) {
                    [_, None, Some(kept)] => (SITE, kept),
                    [_, Some(kept), None] => (CHAT, kept),
                    [_, None, None] if base.is_item() => {
                        let words = Words::of(base.text());
                        let replaces_it = |side: usize| {
                            new_nodes[side].iter().any(|new| {
                                base.kind == Kind::Class && base.role.rivals.is_some_and(|rivals| rivals(base, new))
                            })
                        };
                        if replaces_it(SITE) != replaces_it(CHAT)
                            || one_sided.iter().any(|new| words.share_in(new) >= REWORKED)
                        {
                            region.dispute = Some(Dispute::Overlap);
                        }
                        continue;
                    }
                    _ => continue,
                };
                match moves::follow(base, kept, remover, &new_nodes[remover]) {
                    Some(edits) => carried.extend(edits),
                    None => region.dispute = Some(Dispute::Overlap),
                }
            }
        }
        carried
    }
}
