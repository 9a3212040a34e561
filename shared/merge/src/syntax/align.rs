//! Works out what one side did to a node's children: which it kept, changed, moved, removed and added.

use std::{ops::Range, time::Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::{
    tree::{Kind, Node, hash_of},
    words::{LEAST_WORDS, Words},
};

/// Below this likeness, a changed entry counts as rewritten.
const EDITED: f32 = 0.5;
const RENAMED: f32 = 0.65;
/// An entry that keeps this share of its words is the same one, however much it gains.
const KEPT_WHOLE: f32 = 0.8;
const MOST_WRAPPED: usize = 200;
/// A larger run of changed children counts as rewritten whole.
pub(super) const MOST_PAIRS: usize = 40_000;

pub(super) struct Alignment {
    /// For each child in the base, its index on this side.
    pub kept_at: Vec<Option<usize>>,
    /// For each child on this side, its index in the base.
    pub origin: Vec<Option<usize>>,
    /// For each child in the base, whether it is kept and was not moved.
    pub stays: Vec<bool>,
}

/// The longest run of equal keys, as pairs of indexes.
pub(super) fn in_common(old: &[u64], new: &[u64], deadline: Instant) -> Vec<(usize, usize)> {
    let equal = |step| match step {
        DiffOp::Equal { old_index, new_index, len } => Some((old_index..old_index + len).zip(new_index..)),
        _ => None,
    };
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
    steps.into_iter().filter_map(equal).flatten().collect()
}

/// The stretches before, between and after `pairs`, in two lists of the given lengths.
pub(super) fn between(pairs: &[(usize, usize)], ends: (usize, usize)) -> Vec<(Range<usize>, Range<usize>)> {
    let starts = [(0, 0)].into_iter().chain(pairs.iter().map(|(old, new)| (old + 1, new + 1)));
    starts.zip(pairs.iter().chain([&ends])).map(|(start, end)| (start.0..end.0, start.1..end.1)).collect()
}

/// Maps each key to its index, or to `None` if it repeats.
fn places(keys: impl Iterator<Item = (usize, u64)>) -> FxHashMap<u64, Option<usize>> {
    let mut places = FxHashMap::default();
    for (at, key) in keys {
        places.entry(key).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

/// A child is known by its name if no sibling shares that, and otherwise by its contents.
fn identities(lists: [&[Node]; 2]) -> [Vec<u64>; 2] {
    let name = |node: &Node| node.name().map(|name| hash_of((node.kind, name)));
    let names = lists.map(|list| places(list.iter().enumerate().filter_map(|(at, node)| Some((at, name(node)?)))));
    let is_unique = |name: &u64| names.iter().all(|places| places.get(name) != Some(&None));
    lists.map(|list| list.iter().map(|node| name(node).filter(is_unique).unwrap_or(node.hash)).collect())
}

impl Alignment {
    pub fn of(base: &[Node], side: &[Node], deadline: Instant) -> Self {
        let mut this =
            Self { kept_at: vec![None; base.len()], origin: vec![None; side.len()], stays: vec![false; base.len()] };
        let [old, new] = identities([base, side]);
        let anchors = in_common(&old, &new, deadline);
        anchors.iter().for_each(|&(from, to)| this.pair(from, to, true));

        let unpaired = |keys: &[u64], pairs: &[Option<usize>]| {
            places(keys.iter().copied().enumerate().filter(|(at, _)| pairs[*at].is_none()))
        };
        let arrivals = unpaired(&new, &this.origin);
        for (key, from) in unpaired(&old, &this.kept_at) {
            if let (Some(from), Some(&Some(to))) = (from, arrivals.get(&key))
                && base[from].is_entry()
            {
                this.pair(from, to, false);
            }
        }

        for (olds, news) in between(&anchors, (base.len(), side.len())) {
            let olds: Vec<_> = olds.filter(|at| this.kept_at[*at].is_none()).map(|at| (at, &base[at])).collect();
            let news: Vec<_> = news.filter(|at| this.origin[*at].is_none()).map(|at| (at, &side[at])).collect();
            if (1..=MOST_PAIRS).contains(&(olds.len() * news.len())) && Instant::now() < deadline {
                edited(&olds, &news).into_iter().for_each(|(from, to)| this.pair(from, to, true));
            }
        }
        this
    }

    fn pair(&mut self, from: usize, to: usize, stays: bool) {
        (self.kept_at[from], self.origin[to], self.stays[from]) = (Some(to), Some(from), stays);
    }
}

/// Pairs children that changed in place, the most alike first.
fn edited(olds: &[(usize, &Node)], news: &[(usize, &Node)]) -> Vec<(usize, usize)> {
    let [old_words, new_words] =
        [olds, news].map(|list| list.iter().map(|(_, node)| Words::of(node.text())).collect::<Vec<_>>());
    let is_alone = |list: &[(usize, &Node)], kind| list.iter().filter(|(_, node)| node.kind == kind).count() == 1;
    let mut candidates = Vec::new();
    for (&(from, old), old_words) in olds.iter().zip(&old_words) {
        for (&(to, new), new_words) in news.iter().zip(&new_words) {
            if old.kind != new.kind || matches!(old.kind, Kind::Token | Kind::Class) {
                continue;
            }
            let likeness = old_words.likeness(new_words);
            let is_same = match (old.name(), new.name()) {
                (Some(old), Some(new)) if old != new => likeness >= RENAMED,
                _ if likeness >= EDITED || has_grown(old_words, new_words) || has_grown(new_words, old_words) => true,
                _ => {
                    (!old.is_entry() || is_class_string(old) || head_likeness(old, new) == 1.0)
                        && is_alone(olds, old.kind)
                        && is_alone(news, old.kind)
                }
            };
            if is_same {
                candidates.push((likeness, (from, old, old_words), (to, new, new_words)));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (likeness, (from, old, old_words), (to, new, new_words)) in candidates {
        let keeps_order = pairs.iter().all(|&(a, b)| a < from && b < to || a > from && b > to);
        if keeps_order && !wraps(new, old, old_words, likeness) && !wraps(old, new, new_words, likeness) {
            pairs.push((from, to));
        }
    }
    pairs
}

fn is_class_string(node: &Node) -> bool {
    node.children.iter().any(|child| child.kind == Kind::Class)
}

fn has_grown(before: &Words, after: &Words) -> bool {
    before.len() >= LEAST_WORDS && before.share_in(after) >= KEPT_WHOLE
}

/// Compares how two nodes begin: their opening tags, callees or keywords.
fn head_likeness(a: &Node, b: &Node) -> f32 {
    let head = |node: &Node| Words::of(node.children.first().map_or("", Node::text));
    head(a).likeness(&head(b))
}

/// Whether something inside `outer` is a better match for `other`, so that `outer` is a wrapper that came or went.
fn wraps(outer: &Node, other: &Node, other_words: &Words, likeness: f32) -> bool {
    let own_head = head_likeness(outer, other);
    let inner = outer.descendants_where(|node| node.span.len() * 4 >= other.span.len()).skip(1);
    inner.filter(|node| node.kind == outer.kind).take(MOST_WRAPPED).any(|node| {
        let (head, whole) = (head_likeness(node, other), || Words::of(node.text()).likeness(other_words));
        head > own_head && whole() >= likeness.min(EDITED) || head == own_head && whole() > (1.0 + likeness) / 2.0
    })
}
