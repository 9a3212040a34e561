//! The tree that every language is parsed into. Its leaves and the space between them hold every byte of the file.

use std::{hash::BuildHasher, iter, ops::Range};

use oxc_ast::AstType;
use pulldown_cmark::HeadingLevel;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Punctuation or a keyword.
    Token,
    Comment,
    /// Part of a text.
    Line,
    /// One word of a class string.
    Class,
    /// A Markdown heading and all that is under it.
    Section(HeadingLevel),
    Script(AstType),
    Markup(u16),
    Other(&'static str),
}

/// What a node's place among its siblings means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    /// Not an entry of a list: the grammar gives it its place.
    #[default]
    Slot,
    /// An entry whose place matters, such as an argument or a statement with effects.
    Fixed,
    /// May trade places with other peers, as two properties may.
    Peer,
    /// May trade places with any entry, as an import may.
    Free,
}

/// What it means when two siblings have one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Namesakes {
    /// They are probably one thing, as two rules for one selector are.
    #[default]
    Suspect,
    /// The file is damaged, as by two equal keys.
    Forbidden,
    /// They can be made into one, as two imports of a module can.
    Joined,
}

/// All that a language says about a node.
#[derive(Clone, Debug, Default)]
pub(super) struct Role {
    pub order: Order,
    /// Of two entries that are added at one place, the lower rank goes first.
    pub rank: i8,
    /// Tells it from its siblings, whatever else about it changes.
    pub name: Option<String>,
    pub namesakes: Namesakes,
    /// Its parts make one value, such as a condition, so only one side may change them.
    pub is_value: bool,
    /// The hash of the tag or function that its attributes or arguments are given to.
    pub receiver: Option<u64>,
    /// Whether it and a sibling with another name would still get in each other's way.
    pub rivals: Option<fn(&Node, &Node) -> bool>,
}

impl Role {
    pub fn entry(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn named(order: Order, name: impl Into<String>) -> Self {
        Self { order, name: Some(name.into()), ..Self::default() }
    }

    pub fn key(order: Order, name: impl Into<String>) -> Self {
        Self { namesakes: Namesakes::Forbidden, ..Self::named(order, name) }
    }
}

pub(super) struct Node<'s> {
    pub source: &'s str,
    pub span: Range<usize>,
    pub kind: Kind,
    pub role: Role,
    pub children: Vec<Node<'s>>,
    /// What must stand between its entries.
    pub separator: Option<&'static str>,
    /// The white space before it.
    pub lead: &'s str,
    /// Its parent's separator, as written after it.
    pub tail: &'s str,
    /// Equal for nodes that differ only in formatting.
    pub hash: u64,
}

pub(super) fn hash_of(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'s> Node<'s> {
    pub fn text(&self) -> &'s str {
        &self.source[self.span.clone()]
    }

    pub fn name(&self) -> Option<&str> {
        self.role.name.as_deref()
    }

    pub fn is_entry(&self) -> bool {
        self.role.order != Order::Slot
    }

    /// An entry that a separator must follow.
    pub fn is_item(&self) -> bool {
        self.is_entry() && self.kind != Kind::Comment
    }

    pub fn contains(&self, other: &Node) -> bool {
        std::ptr::eq(self.source, other.source)
            && self.span.start <= other.span.start
            && other.span.end <= self.span.end
    }

    /// Itself and everything below it that passes `enters`, in the order of the text.
    pub fn descendants_where(&self, enters: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev().filter(|child| enters(child)));
            Some(node)
        })
    }

    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        self.descendants_where(|_| true)
    }

    pub fn with(self, role: Role) -> Self {
        Self { role, ..self }
    }
}
