//! CSS and SCSS.

use std::ops::Range;

use raffia::{
    ParserBuilder, Spanned, Syntax,
    ast::{Statement, Stylesheet},
};

use super::{Read, Reader, Unreadable, descend};
use crate::syntax::{
    build::{Gaps, trim},
    tree::{Kind, Node, Order, Role},
};

/// A rule that sets more than this, counted for each of its selectors, is taken to override any other.
const SETTINGS_COMPARED: usize = 500;

impl<'s> Reader<'s> {
    pub(super) fn style(&mut self, syntax: Syntax, span: Range<usize>) -> Read<Node<'s>> {
        let sheet = ParserBuilder::new(&self.source[span.clone()]).syntax(syntax).build().parse::<Stylesheet>();
        let sheet = sheet.map_err(|error| Unreadable::Invalid(error.kind.to_string()))?;
        self.statements(&sheet.statements, span.clone(), span.start, 0)
    }

    fn statements(&mut self, list: &[Statement], span: Range<usize>, offset: usize, depth: usize) -> Read<Node<'s>> {
        let depth = descend(depth)?;
        let parts = list.iter().map(|statement| self.statement(statement, offset, depth)).collect::<Read<_>>()?;
        Ok(Node::branch(self.source, Kind::Other("block"), span, parts, Gaps::Code))
    }

    /// A variable with a fallback needs no definition.
    fn note_variables(&mut self, property: &'s str, value: &str) {
        self.declared.extend(property.starts_with(['-', '$']).then_some(property));
        let starts =
            value.match_indices("var(--").map(|(at, _)| at + 4).chain(value.match_indices('$').map(|(at, _)| at));
        let names = starts.map(|at| {
            let length = value[at + 1..].find(|next: char| !next.is_alphanumeric() && !"-_".contains(next));
            value[at..].split_at(length.map_or(value.len() - at, |length| length + 1))
        });
        self.used.extend(
            names
                .filter(|(name, rest)| name.starts_with('$') || !rest.starts_with(','))
                .map(|(name, _)| name.to_owned()),
        );
    }

    /// A head, which is one value, and then a block or a semicolon.
    fn statement(&mut self, statement: &Statement, offset: usize, depth: usize) -> Read<Node<'s>> {
        let source = self.source;
        let placed = |span: &raffia::Span| trim(source, offset + span.start..offset + span.end);
        let mut span = placed(statement.span());
        let (block, colon) = match statement {
            Statement::QualifiedRule(rule) => (Some(&rule.block), None),
            Statement::KeyframeBlock(frame) => (Some(&frame.block), None),
            Statement::AtRule(rule) => (rule.block.as_ref(), None),
            Statement::Declaration(declaration) => (None, Some(&declaration.colon_span)),
            Statement::SassVariableDeclaration(variable) => (None, Some(&variable.colon_span)),
            _ => (None, None),
        };
        let head = span.start..block.map_or(span.end, |block| placed(&block.span).start);
        let head = Node::prose(source, Kind::Other("head"), head);
        let words = head.text().split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let role = match (colon, block) {
            (Some(colon), _) => {
                let property = source[span.start..placed(colon).start].trim_ascii();
                self.note_variables(property, source.get(placed(colon).end..head.span.end).unwrap_or_default());
                // A plain property may repeat, as a fallback for older browsers.
                let named = if property.starts_with("--") { Role::key } else { Role::named };
                Role { rivals: Some(is_shorthand_pair), ..named(Order::Peer, property) }
            }
            (None, Some(_)) => Role {
                rivals: Some(override_each_other),
                rank: words.starts_with("@media").into(),
                ..Role::named(Order::Peer, words)
            },
            // Imports, includes and the like bring in rules that may override each other.
            (None, None) => Role::named(Order::Fixed, words),
        };
        if let Some(file) = head.text().strip_prefix("@import").and_then(|rest| rest.split(['"', '\'']).nth(1)) {
            self.import(file, None);
        }

        let mut parts = vec![head];
        if let Some(block) = block {
            parts.push(self.statements(&block.statements, placed(&block.span), offset, depth)?);
        } else if let Some(rest) = source[span.end..].trim_ascii_start().strip_prefix(';') {
            span.end = source.len() - rest.len();
        }
        let kind = Kind::Other(if block.is_some() { "rule" } else { "declaration" });
        Ok(Node::branch(source, kind, span, parts, Gaps::Code).with(role))
    }
}

/// Whether two rules set one property for one selector, whatever media queries they are in.
fn override_each_other(a: &Node, b: &Node) -> bool {
    let [ours, theirs] = [a, b].map(settings);
    let clashes = |(selector, property): &(&str, &str)| {
        theirs.iter().any(|(other, set)| selector == other && (property == set || overlap(property, set)))
    };
    ours.len().max(theirs.len()) > SETTINGS_COMPARED || ours.iter().any(clashes)
}

fn settings<'a>(outer: &'a Node) -> Vec<(&'a str, &'a str)> {
    let rules = outer.descendants().filter(|node| node.kind == Kind::Other("rule"));
    let of_rule = |rule: &'a Node| {
        let entries = rule.children.iter().flat_map(|block| &block.children);
        let properties = entries.filter(|entry| entry.kind == Kind::Other("declaration")).filter_map(Node::name);
        let selectors = rule.name().unwrap_or_default().split(',').map(str::trim);
        // The steps of an animation stand for themselves alone.
        let selectors = selectors.filter(|selector| !matches!(*selector, "from" | "to") && !selector.ends_with('%'));
        properties.flat_map(move |property| selectors.clone().map(move |selector| (selector, property)))
    };
    rules.flat_map(of_rule).take(SETTINGS_COMPARED + 1).collect()
}

fn is_shorthand_pair(a: &Node, b: &Node) -> bool {
    a.name().zip(b.name()).is_some_and(|(a, b)| overlap(a, b))
}

/// Whether one property sets the other too, as `margin` does `margin-top`.
fn overlap(a: &str, b: &str) -> bool {
    let covers = |short: &str, long: &str| match short {
        "all" => true,
        "inset" if ["top", "right", "bottom", "left"].contains(&long) => true,
        "font" if long == "line-height" => true,
        "gap" => long.ends_with("-gap"),
        _ if short.starts_with("place-") => short.rsplit('-').next() == long.rsplit('-').next(),
        _ => {
            let mut parts = long.split('-');
            short.split('-').next() == long.split('-').next()
                && short.split('-').all(|part| parts.any(|other| other == part))
        }
    };
    !a.starts_with(['-', '$']) && (covers(a, b) || covers(b, a))
}
