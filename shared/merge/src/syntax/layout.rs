//! The white space and separators around the children of a merged node.

use std::{borrow::Cow, ptr};

use super::{
    BASE, CHAT, SITE, pick,
    plan::Step,
    tree::{Kind, Namesakes, Node},
};

pub(super) struct Layout<'t> {
    parents: Step<'t>,
    first_entries: Step<'t>,
    /// The indentation of each version's parent, and of the result's.
    outer: ([&'t str; 3], String),
    /// The same for their entries.
    inner: ([Option<&'t str>; 3], Option<String>),
    first_entry: Option<usize>,
    last_item: Option<usize>,
}

/// The indentation of the line that `at` is in.
pub(super) fn indentation_at(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn reindented<'a>(lead: &'a str, from: &str, to: &str) -> Cow<'a, str> {
    match lead.rsplit_once('\n').and_then(|(breaks, indentation)| Some((breaks, indentation.strip_prefix(from)?))) {
        Some((breaks, rest)) if from != to => format!("{breaks}\n{to}{rest}").into(),
        _ => lead.into(),
    }
}

/// The three-way choice among the versions that have a say.
fn choose<T: PartialEq>([base, site, chat]: [Option<T>; 3]) -> Option<T> {
    if site == base || site.is_none() { chat.or(site).or(base) } else { site }
}

fn entries<'t>(parent: Option<&'t Node<'t>>) -> impl DoubleEndedIterator<Item = &'t Node<'t>> {
    parent.into_iter().flat_map(|parent| &parent.children).filter(|child| child.is_entry())
}

fn each<T>(of: impl FnMut(usize) -> T) -> [T; 3] {
    [BASE, SITE, CHAT].map(of)
}

impl<'t> Layout<'t> {
    pub fn new(parents: Step<'t>, steps: &[Step<'t>], indentation: &str) -> Self {
        let outer = parents.map(|parent| parent.map_or("", |parent| indentation_at(parent.source, parent.span.start)));
        let inner = parents.map(|parent| entries(parent).find_map(|entry| Some(entry.lead.rsplit_once('\n')?.1)));
        let step_in = choose(each(|version| inner[version]?.strip_prefix(outer[version])));
        Self {
            parents,
            first_entries: parents.map(|parent| entries(parent).next()),
            outer: (outer, indentation.to_owned()),
            inner: (inner, step_in.map(|step_in| format!("{indentation}{step_in}"))),
            first_entry: steps.iter().position(|step| step.iter().flatten().any(|node| node.is_entry())),
            last_item: steps.iter().rposition(|step| step.iter().flatten().any(|node| node.is_item())),
        }
    }

    /// The space before a list's first entry belongs to the list, and the space before any other to that entry.
    pub fn lead(&self, index: usize, step: &Step<'t>) -> Cow<'t, str> {
        let leads = |nodes: Step<'t>| choose(each(|version| Some(self.lead_of(version, nodes[version]?))));
        let is_first =
            |version: usize| step[version].zip(self.first_entries[version]).is_some_and(|(a, b)| ptr::eq(a, b));
        if Some(index) == self.first_entry && self.parents[SITE].is_some_and(is_list) {
            return leads(self.first_entries).unwrap_or_default();
        }
        let own = || leads(*step);
        let usual = || leads(self.parents.map(|parent| entries(parent).skip(1).find(|entry| entry.is_item())));
        if Some(index) != self.first_entry
            && self.is_from_other_layout(step)
            && let Some(lead) = usual()
        {
            return lead;
        }
        if Some(index) == self.first_entry || !each(is_first).contains(&true) {
            return own().unwrap_or_default();
        }
        let breaks = |lead: &Cow<str>| lead.matches('\n').count();
        leads(each(|version| step[version].filter(|_| version != BASE && !is_first(version))))
            .or_else(|| usual().into_iter().chain(own().filter(|lead| lead.contains('\n'))).max_by_key(breaks))
            .unwrap_or_else(|| self.default_lead(step))
    }

    pub fn tail(&self, index: usize, step: &Step<'t>) -> &'t str {
        let separator = self.parents[SITE].and_then(|parent| parent.separator);
        let Some(separator) = separator.filter(|_| step.iter().flatten().any(|node| node.is_item())) else { return "" };
        if Some(index) == self.last_item {
            let tails = self.parents.map(|parent| Some(entries(parent).rfind(|entry| entry.is_item())?.tail));
            return choose(tails).unwrap_or_default();
        }
        let written = |node: &'t Node<'t>| Some(node.tail).filter(|tail| !tail.is_empty());
        let usual = || self.parents.into_iter().rev().flat_map(entries).find_map(written);
        choose(step.map(|node| written(node?))).or_else(usual).unwrap_or(separator)
    }

    /// Whether one side added the item to a list that the other has since put on one line, or spread over many.
    fn is_from_other_layout(&self, step: &Step) -> bool {
        let (side, node) = match step {
            [None, Some(node), None] => (SITE, node),
            [None, None, Some(node)] => (CHAT, node),
            _ => return false,
        };
        let is_spread = self.inner.0.map(|indentation| indentation.is_some());
        let is_code = self.parents[side].is_some_and(|parent| parent.separator.is_some())
            || node.role.namesakes == Namesakes::Forbidden;
        is_code
            && is_spread[side] != pick(is_spread)
            && entries(self.parents[side]).all(|entry| entry.kind != Kind::Comment)
    }

    fn lead_of(&self, version: usize, node: &Node<'t>) -> Cow<'t, str> {
        match (self.inner.0[version], &self.inner.1) {
            (Some(from), Some(to)) if node.is_entry() => reindented(node.lead, from, to),
            _ => reindented(node.lead, self.outer.0[version], &self.outer.1),
        }
    }

    fn default_lead(&self, step: &Step) -> Cow<'t, str> {
        if step.iter().flatten().any(|node| node.kind == Kind::Line) {
            return "".into();
        }
        let is_inline = self.parents[SITE].is_some_and(|parent| parent.separator.is_some())
            || step.iter().flatten().any(|node| node.kind == Kind::Class || node.lead == " ");
        if is_inline { " ".into() } else { format!("\n{}", self.outer.1).into() }
    }
}

/// A comment among the parts of a statement does not make a list of it.
fn is_list(node: &Node) -> bool {
    node.children.iter().any(Node::is_item)
}
