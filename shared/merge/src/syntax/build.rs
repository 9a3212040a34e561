//! Makes nodes from the spans that a parser reports, and tokens from the text that it leaves between them.

use std::{hash::Hasher, ops::Range};

use oxc_ast::AstType;
use rustc_hash::FxHasher;

use super::tree::{Kind, Node, Order, Role, hash_of};

const OPERATORS: &str = "=<>!&|+-*%^?.~:";

/// How to read the text of a node that none of its parts covers.
#[derive(Clone, Copy)]
pub(super) enum Gaps {
    /// Keywords, punctuation and C-style comments.
    Code,
    /// Each line is a leaf.
    Lines(Order),
    /// Each sentence of each line is.
    Sentences,
    /// Each line is, and white space is content.
    Verbatim,
}

pub(super) fn trim(source: &str, span: Range<usize>) -> Range<usize> {
    let text = source[span.clone()].trim_ascii_start();
    let start = span.end - text.len();
    start..start + text.trim_ascii_end().len()
}

impl<'s> Node<'s> {
    pub fn leaf(source: &'s str, kind: Kind, span: Range<usize>) -> Self {
        let (hash, role) = (hash_of(&source[span.clone()]), Role::default());
        Self { source, span, kind, role, children: Vec::new(), separator: None, lead: "", tail: "", hash }
    }

    /// A leaf in which any run of white space is as good as another.
    pub fn prose(source: &'s str, kind: Kind, span: Range<usize>) -> Self {
        Self::leaf(source, kind, trim(source, span)).ignoring_line_breaks()
    }

    pub fn ignoring_line_breaks(self) -> Self {
        Self { hash: self.text().split_ascii_whitespace().fold(0, |hash, word| hash_of((hash, word))), ..self }
    }

    /// Of parts that overlap, the first is kept.
    pub fn branch(source: &'s str, kind: Kind, span: Range<usize>, mut parts: Vec<Self>, gaps: Gaps) -> Self {
        parts.sort_by_key(|part| part.span.start);
        let (mut children, mut at) = (Vec::with_capacity(parts.len() + 2), span.start);
        for part in parts {
            if part.span.start >= at && part.span.end <= span.end && !part.span.is_empty() {
                gaps.read(source, at..part.span.start, &mut children);
                at = part.span.end;
                children.push(part);
            }
        }
        gaps.read(source, at..span.end, &mut children);
        Self { span, children, ..Self::leaf(source, kind, 0..0) }.sealed()
    }

    /// The node of a whole file, which also holds the white space at both ends.
    pub fn into_root(mut self) -> Self {
        self.span = 0..self.source.len();
        self.children.push(Self::leaf(self.source, Kind::Token, self.span.end..self.span.end));
        self.sealed()
    }

    /// Makes a list of it, unless a separator stands anywhere but straight after an item.
    pub fn separated_by(mut self, separator: &'static str) -> Self {
        let is_separator = |node: &Node| node.kind == Kind::Token && node.text() == separator.trim_ascii();
        if self.children.windows(2).any(|pair| is_separator(&pair[1]) && !pair[0].is_item()) {
            return self;
        }
        self.children.dedup_by(|next, item| {
            if is_separator(next) {
                item.tail = &item.source[item.span.end..next.span.end];
            }
            is_separator(next)
        });
        Self { separator: Some(separator), ..self }.sealed()
    }

    fn sealed(mut self) -> Self {
        let (mut hasher, mut at) = (FxHasher::default(), self.span.start);
        let counts_separators = matches!(self.kind, Kind::Script(AstType::ArrayPattern | AstType::ForStatement));
        for child in &mut self.children {
            child.lead = &self.source[at..child.span.start];
            at = child.span.end + child.tail.len();
            if counts_separators || child.kind != Kind::Token || !matches!(child.text(), ";" | ",") {
                hasher.write_u64(child.hash);
            }
        }
        Self { hash: hasher.finish(), ..self }
    }
}

impl Gaps {
    fn read<'s>(self, source: &'s str, span: Range<usize>, nodes: &mut Vec<Node<'s>>) {
        let mut at = span.start;
        while at < span.end {
            let rest = &source[at..span.end];
            let line = || at..at + rest.find('\n').map_or(rest.len(), |end| end + 1);
            let node = match self {
                Self::Verbatim => Node::leaf(source, Kind::Line, line()).with(Role::entry(Order::Fixed)),
                _ if rest.as_bytes()[0].is_ascii_whitespace() => {
                    at += 1;
                    continue;
                }
                Self::Lines(order) => Node::prose(source, Kind::Line, line()).with(Role::entry(order)),
                Self::Sentences => {
                    Node::prose(source, Kind::Line, at..at + sentence_length(rest)).with(Role::entry(Order::Fixed))
                }
                Self::Code if rest.starts_with("//") => comment(source, line()),
                Self::Code if rest.starts_with("/*") => {
                    comment(source, at..at + rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
                }
                Self::Code => Node::leaf(source, Kind::Token, at..at + token_length(rest)),
            };
            at = node.span.end;
            nodes.push(node);
        }
    }
}

pub(super) fn comment(source: &str, span: Range<usize>) -> Node<'_> {
    let span = trim(source, span);
    let node = match source[span.clone()].contains('\n') {
        true => Node::branch(source, Kind::Comment, span, Vec::new(), Gaps::Lines(Order::Fixed)),
        false => Node::leaf(source, Kind::Comment, span),
    };
    node.ignoring_line_breaks().with(Role::entry(Order::Free))
}

fn sentence_length(text: &str) -> usize {
    let ends = |&(at, mark): &(usize, &str)| match mark {
        "." | "!" | "?" => {
            text[at + 1..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase)) && at > 3
        }
        _ => true,
    };
    text.match_indices(['\n', '.', '!', '?', '。']).find(ends).map_or(text.len(), |(at, mark)| at + mark.len())
}

fn token_length(text: &str) -> usize {
    let run = |belongs: fn(char) -> bool| text.find(|next| !belongs(next)).unwrap_or(text.len());
    let first = text.chars().next().map_or(1, char::len_utf8);
    run(char::is_alphanumeric).max(run(|next| OPERATORS.contains(next))).max(first)
}
