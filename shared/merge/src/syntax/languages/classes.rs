//! A class string is a set of words, some of which set the same thing.

use std::{collections::BTreeSet, ops::Range};

use tw_merge::merge::tw_merge_slice;

use crate::syntax::{
    build::Gaps,
    tree::{Kind, Node, Order, Role},
};

const WEIGHTS: &str = "thin extralight light normal medium semibold bold extrabold black";

/// `span` holds the string with its quotes.
pub(super) fn class_string(source: &str, kind: Kind, span: Range<usize>) -> Node<'_> {
    let inside = span.start + 1..span.end - 1;
    let mut at = inside.start;
    let mut classes = Vec::new();
    for word in source[inside].split(|next: char| next.is_ascii_whitespace()) {
        let role = Role { rivals: Some(are_rivals), ..Role::named(Order::Peer, word) };
        classes.push(Node::leaf(source, Kind::Class, at..at + word.len()).with(role));
        at += word.len() + 1;
    }
    let hash = Node::prose(source, kind, span.start + 1..span.end - 1).hash;
    Node { hash, ..Node::branch(source, kind, span, classes, Gaps::Code) }
}

/// Tailwind's utilities are rivals if one overrides the other; other classes, if only their last part differs.
fn are_rivals(a: &Node, b: &Node) -> bool {
    let [(a_variants, a), (b_variants, b)] = [a, b].map(|class| variants_and_utility(class.text()));
    let overrides = |first, second| !tw_merge_slice(&[first, second]).contains(' ');
    let stem = |class| str::rsplit_once(class, '-').map(|(stem, _)| stem);
    let are_utilities = overrides(a, a) && overrides(b, b);
    let is_lookalike = !are_utilities && stem(a).is_some() && stem(a) == stem(b);
    a_variants == b_variants
        && (overrides(a, b) || overrides(b, a) || is_lookalike || may_clash(a, b) || may_clash(b, a))
}

fn variants_and_utility(class: &str) -> (BTreeSet<&str>, &str) {
    let start = class[..class.find(['[', '(']).unwrap_or(class.len())].rfind(':').map_or(0, |colon| colon + 1);
    (class[..start].split(':').collect(), &class[start..])
}

/// What the library cannot know: what a theme's own names and variables set, and that a grid has no flex direction.
fn may_clash(a: &str, b: &str) -> bool {
    let Some((family, value)) = a.split_once('-') else { return false };
    let theirs = b.strip_prefix(family).and_then(|rest| rest.strip_prefix('-'));
    let is_weight = |value| WEIGHTS.split(' ').any(|weight| weight == value);
    match family {
        "flex" if ["row", "col", "wrap"].iter().any(|way| value.starts_with(way)) => {
            b == "grid" || b.starts_with("grid-cols-")
        }
        _ if value.starts_with('(') => theirs.is_some(),
        "font" => theirs.is_some_and(|theirs| is_weight(value) == is_weight(theirs)),
        "shadow" => theirs.is_some_and(|theirs| !value.contains('-') && !theirs.contains('-')),
        _ => false,
    }
}
