//! Carries one side's edit to where the other side has put that code, as by wrapping or unwrapping it.

use super::{
    BASE, CHAT, SITE,
    tree::Node,
    words::{LEAST_WORDS, Words},
};

const RECOGNISED: f32 = 0.75;
/// Shorter code that has changed at all on its way has been rewritten.
const LEAST_WORDS_IF_CHANGED: usize = 20;
/// The best candidate must be this much better than any other.
const MARGIN: f32 = 0.1;

pub(super) struct Carried<'t> {
    pub target: &'t Node<'t>,
    pub versions: [&'t Node<'t>; 3],
}

/// Finds a home among `new_nodes`, which are the `mover`'s, for each difference between `base` and `edited`.
pub(super) fn follow<'t>(
    base: &'t Node<'t>,
    edited: &'t Node<'t>,
    mover: usize,
    new_nodes: &[&'t Node<'t>],
) -> Option<Vec<Carried<'t>>> {
    if base.hash == edited.hash {
        return Some(Vec::new());
    }
    let words = Words::of(base.text());
    if words.len() < LEAST_WORDS || new_nodes.is_empty() || base.kind != edited.kind {
        return None;
    }
    if let Some(target) = recognise(base, &words, new_nodes) {
        let versions = [BASE, SITE, CHAT].map(|version| match version {
            BASE => base,
            _ if version == mover => target,
            _ => edited,
        });
        return Some(vec![Carried { target, versions }]);
    }
    if base.children.is_empty() || base.children.len() != edited.children.len() {
        return None;
    }
    let parts = base.children.iter().zip(&edited.children).map(|(base, edited)| follow(base, edited, mover, new_nodes));
    Some(parts.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

fn recognise<'t>(base: &Node, words: &Words, new_nodes: &[&'t Node<'t>]) -> Option<&'t Node<'t>> {
    let is_large = |node: &Node| node.span.len() * 3 >= base.span.len();
    let candidates = new_nodes.iter().flat_map(|node| node.descendants_where(is_large));
    let candidates = candidates.filter(|node| node.kind == base.kind && node.name() == base.name());
    let mut scored: Vec<_> = candidates.map(|node| (Words::of(node.text()).likeness(words), node)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let &(best, target) = scored.first()?;
    let is_rival =
        |&(likeness, node): &(f32, &Node)| likeness + MARGIN > best && !node.contains(target) && !target.contains(node);
    let is_same = target.hash == base.hash || best >= RECOGNISED && words.len() >= LEAST_WORDS_IF_CHANGED;
    (is_same && !scored.iter().any(is_rival)).then_some(target)
}
