//! Walks the three trees together and writes the merged text.

use std::{ptr, time::Instant};

use super::{
    BASE, CHAT, SITE,
    layout::{Layout, indentation_at, reindented},
    moves::Carried,
    plan::{Dispute, Step, plan},
    tree::Node,
};
use crate::lines;

pub(super) struct Written {
    pub text: String,
    pub is_disputed: bool,
    /// Where each entry of a merged list begins.
    pub entry_starts: Vec<usize>,
}

pub(super) struct Merger<'t> {
    text: String,
    entry_starts: Vec<usize>,
    /// Whose version of a disputed part is written.
    favoured: usize,
    disputes: Vec<Dispute>,
    /// Edits that wait for their new place to be written.
    carried: Vec<Carried<'t>>,
    deadline: Instant,
}

impl<'t> Merger<'t> {
    /// `None` if time runs out.
    pub fn run(roots: [&'t Node<'t>; 3], favoured: usize, deadline: Instant) -> Option<Written> {
        let mut merger = Self {
            text: String::new(),
            entry_starts: Vec::new(),
            favoured,
            disputes: Vec::new(),
            carried: Vec::new(),
            deadline,
        };
        merger.merge(Some(roots[BASE]), roots[SITE], roots[CHAT]);
        let Self { text, entry_starts, disputes, carried, .. } = merger;
        let written = Written { text, is_disputed: !disputes.is_empty(), entry_starts };
        (carried.is_empty() && Instant::now() < deadline).then_some(written)
    }

    /// With no `base`, both sides added the node.
    fn merge(&mut self, base: Option<&'t Node<'t>>, site: &'t Node<'t>, chat: &'t Node<'t>) {
        let is_base = |node: &Node| base.is_some_and(|base| base.text() == node.text());
        if is_base(site) || is_base(chat) || site.text() == chat.text() || Instant::now() > self.deadline {
            return self.copy(if is_base(site) { chat } else { site });
        }
        if base.is_none() && site.hash == chat.hash {
            return self.copy(site);
        }
        let is_reformatted = |node: &Node| base.is_some_and(|base| base.hash == node.hash);
        let undisputed = match () {
            _ if is_reformatted(site) => Some(chat),
            _ => (is_reformatted(chat) || site.hash == chat.hash).then_some(site),
        };

        let (length, disputes, carried) = (self.text.len(), self.disputes.len(), self.carried.len());
        let is_alike =
            |node: &Node| node.kind == site.kind && node.separator == site.separator && !node.children.is_empty();
        let is_indivisible = undisputed.is_none()
            && [(site, chat), (chat, site)].into_iter().any(|(one, other)| {
                one.role.is_value
                    || base.is_some_and(|base| is_relabelled(base, one) || adds_to_former_receiver(base, one, other))
            });
        if !is_indivisible && [base, Some(site), Some(chat)].into_iter().flatten().all(is_alike) {
            self.merge_children([base, Some(site), Some(chat)]);
        } else {
            self.disputes.push(Dispute::Overlap);
            self.copy(if self.favoured == SITE { site } else { chat });
        }

        let Some(&worst) = self.disputes[disputes..].iter().max() else { return };
        let by_lines = base.filter(|_| worst == Dispute::Overlap && undisputed.is_none());
        let by_lines = by_lines.and_then(|base| merge_lines([base, site, chat]));
        if undisputed.is_some() || by_lines.is_some() {
            self.text.truncate(length);
            self.entry_starts.truncate(self.entry_starts.partition_point(|start| *start <= length));
            self.disputes.truncate(disputes);
            self.carried.truncate(carried);
            self.text.extend(by_lines);
            undisputed.into_iter().for_each(|node| self.copy(node));
        }
    }

    fn merge_children(&mut self, parents: Step<'t>) {
        let children = parents.map(|parent| parent.map_or(&[][..], |parent| &parent.children));
        let steps = if parents[BASE].is_none() && is_same_shape(children[SITE], children[CHAT]) {
            children[SITE].iter().zip(children[CHAT]).map(|(site, chat)| [None, Some(site), Some(chat)]).collect()
        } else {
            let plan = plan(children, self.favoured, self.deadline);
            self.disputes.extend(plan.dispute);
            self.carried.extend(plan.carried);
            plan.steps
        };
        let layout = Layout::new(parents, &steps, indentation_at(&self.text, self.text.len()));
        let deadline = self.deadline;
        for (index, step) in steps.iter().enumerate().take_while(|_| Instant::now() < deadline) {
            self.text += &layout.lead(index, step);
            if step.iter().flatten().all(|node| node.is_item() && !node.children.is_empty()) {
                self.entry_starts.push(self.text.len());
            }
            match *step {
                [base, Some(site), Some(chat)] => self.merge(base, site, chat),
                [_, site, chat] => site.or(chat).into_iter().for_each(|node| self.copy(node)),
            }
            self.text += layout.tail(index, step);
        }
    }

    /// Writes one side's node at the indentation that the result has reached.
    fn copy(&mut self, node: &'t Node<'t>) {
        let indentation = indentation_at(&self.text, self.text.len()).to_owned();
        self.copy_shifted(node, indentation_at(node.source, node.span.start), &indentation);
    }

    fn copy_shifted(&mut self, node: &'t Node<'t>, from: &str, to: &str) {
        if let Some(at) = self.carried.iter().position(|carried| ptr::eq(carried.target, node)) {
            let [base, site, chat] = self.carried.remove(at).versions;
            return self.merge(Some(base), site, chat);
        }
        if node.children.is_empty() || from == to && !self.carried.iter().any(|carried| node.contains(carried.target)) {
            return self.text.push_str(node.text());
        }
        for child in &node.children {
            self.text += &reindented(child.lead, from, to);
            self.copy_shifted(child, from, to);
            self.text += child.tail;
        }
    }
}

/// An element or an object that has another link, id or title is another thing, whatever boilerplate it kept.
fn is_relabelled(base: &Node, one: &Node) -> bool {
    base.text().starts_with(['<', '{']) && base.name().zip(one.name()).is_some_and(|(before, now)| before != now)
}

/// Whether `one` passes something new to a tag or a function that `other` has replaced.
fn adds_to_former_receiver(base: &Node, one: &Node, other: &Node) -> bool {
    let passed = |node: &Node| {
        let list = node.children.last().filter(|last| last.separator.is_some()).unwrap_or(node);
        list.children.iter().filter(|child| child.is_item()).count()
    };
    base.role.receiver == one.role.receiver && base.role.receiver != other.role.receiver && passed(one) > passed(base)
}

/// Two statements that both sides added are joined part by part, but two lists entry by entry.
fn is_same_shape(site: &[Node], chat: &[Node]) -> bool {
    site.len() == chat.len() && site.iter().zip(chat).all(|(a, b)| a.kind == b.kind && !a.is_entry())
}

/// Where the trees are too different to compare, edits to lines that are apart still merge as they do in git.
fn merge_lines(nodes: [&Node; 3]) -> Option<String> {
    let texts = nodes.map(|node| node.text());
    texts[BASE].contains('\n').then_some(())?;
    let merged = lines::merge(texts.map(str::as_bytes)).ok().filter(|merged| merged.is_clean)?;
    String::from_utf8(merged.content).ok()
}
