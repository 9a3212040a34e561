//! A class string is a set of words, some of which set the same thing.

use std::ops::Range;

use tw_merge::merge::tw_merge_slice;

use crate::syntax::{
    build::Gaps,
    tree::{Kind, Node, Order, Role},
};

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
    let (a, b) = (a.text(), b.text());
    let overrides = |first, second| !tw_merge_slice(&[first, second]).contains(' ');
    let stem = |class| str::rsplit_once(class, '-').map(|(stem, _)| stem);
    let are_utilities = overrides(a, a) && overrides(b, b);
    overrides(a, b) || overrides(b, a) || !are_utilities && stem(a).is_some() && stem(a) == stem(b)
}
