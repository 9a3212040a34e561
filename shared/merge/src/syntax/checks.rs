//! What a merged file must pass, whichever way it was made.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    BASE, CHAT, SITE,
    languages::{Parsed, Unreadable},
    tree::{Kind, Namesakes, Node},
    words::{Words, words_in},
};

/// Smaller entries, such as one attribute, are often added in two places by chance.
const LEAST_DOUBLED_WORDS: usize = 8;
const NAMED_FLAWS: usize = 20;
const CLASSES_COMPARED: usize = 100;

/// Something wrong with `merged` beyond what the sides brought. A version is parsed only when that is in doubt.
pub(super) fn new_flaw(
    merged: Result<&Parsed, &Unreadable>,
    flaws_of: impl Fn(usize) -> Option<Vec<String>>,
) -> Option<String> {
    let flaws = match merged {
        Ok(merged) => &merged.flaws,
        Err(Unreadable::TooDeep) => return None,
        Err(Unreadable::Invalid(error)) => {
            return flaws_of(SITE).and_then(|_| flaws_of(CHAT)).map(|_| format!("it does not parse: {error}"));
        }
    };
    let mut counts = FxHashMap::<&str, [usize; 4]>::default();
    flaws.iter().for_each(|flaw| counts.entry(flaw).or_default()[3] += 1);
    for version in [SITE, CHAT, BASE] {
        if counts.is_empty() {
            break;
        }
        let known = flaws_of(version).or((version == BASE).then(Vec::new))?;
        for flaw in &known {
            counts.get_mut(flaw.as_str()).into_iter().for_each(|counts| counts[version] += 1);
        }
        let is_explained = |[base, site, chat, merged]: [usize; 4]| {
            merged <= site.max(chat) || version == BASE && merged + base <= site + chat
        };
        counts.retain(|_, counts| !is_explained(*counts));
    }
    let new: BTreeSet<&str> = counts.into_keys().collect();
    (!new.is_empty()).then(|| Vec::from_iter(new.into_iter().take(NAMED_FLAWS)).join(", and "))
}

/// Keys, attributes and members that stand twice among their siblings.
pub(super) fn repeated_names(root: &Node) -> Vec<String> {
    let (mut flaws, mut seen) = (Vec::new(), FxHashSet::default());
    for parent in root.descendants().filter(|parent| parent.children.len() > 1) {
        let keys = parent.children.iter().filter(|child| child.role.namesakes == Namesakes::Forbidden);
        let repeats = keys.filter_map(Node::name).filter(|name| !seen.insert((parent.span.clone(), *name)));
        flaws.extend(repeats.map(|name| format!("`{name}` is set twice")));
    }
    flaws
}

/// Ids and link labels that stand twice anywhere, and tables whose rows do not line up.
pub(super) fn page_flaws(root: &Node) -> Vec<String> {
    let (mut flaws, mut seen) = (Vec::new(), FxHashSet::default());
    for node in root.descendants() {
        let id =
            node.name().filter(|name| name.starts_with('#') && !name.contains('{') && node.text().starts_with('<'));
        let label = node
            .text()
            .split_once("]: ")
            .filter(|_| node.kind == Kind::Line)
            .and_then(|(label, _)| label.strip_prefix('['));
        flaws.extend(id.or(label).filter(|name| !seen.insert(*name)).map(|name| format!("`{name}` stands twice")));

        let cells = |row: &Node| match node.kind {
            Kind::Other("table") => Some(row.text().trim_matches('|').replace("\\|", "").matches('|').count()),
            _ => row
                .text()
                .starts_with("<tr")
                .then(|| row.children.iter().filter(|cell| cell.is_item() && cell.text().starts_with("<t")).count()),
        };
        let mut widths = node.children.iter().filter(|row| row.is_item()).filter_map(cells);
        if widths.next().is_some_and(|first| widths.any(|width| width != first)) {
            flaws.push("the rows of a table have different numbers of cells".to_owned());
        }
    }
    flaws
}

/// One element's classes can be spread over several strings, which the merge of one string does not see.
pub(super) fn keeps_rivals_apart([_, site, chat]: [&Node; 3], merged: &Node) -> bool {
    fn attributes<'a>(root: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> {
        root.descendants().filter(|node| matches!(node.name(), Some("class" | "className")))
    }
    fn classes<'a>(attribute: &'a Node<'a>) -> Vec<&'a Node<'a>> {
        attribute.descendants().filter(|node| node.kind == Kind::Class).take(CLASSES_COMPARED).collect()
    }
    let written: FxHashMap<u64, &Node> =
        attributes(site).chain(attributes(chat)).map(|attribute| (attribute.hash, attribute)).collect();
    let were_together = |a: &Node, b: &Node| {
        written
            .values()
            .any(|attribute| [a, b].iter().all(|class| attribute.descendants().any(|node| node.hash == class.hash)))
    };
    attributes(merged).filter(|attribute| !written.contains_key(&attribute.hash)).map(classes).all(|classes| {
        let mut pairs = classes.iter().enumerate().flat_map(|(at, a)| classes[..at].iter().map(move |b| (a, b)));
        pairs.all(|(a, b)| !a.role.rivals.is_some_and(|rivals| rivals(a, b)) || were_together(a, b))
    })
}

/// A template's own names have no scopes here, but one that a side did away with and the other began to use was renamed.
pub(super) fn revives_no_name([base, site, chat]: [&Parsed; 3], merged: &Parsed) -> bool {
    let names = base.template_names.intersection(&merged.template_names);
    names
        .filter(|name| !merged.declared.contains(name.as_str()))
        .all(|name| [site, chat].iter().all(|side| side.template_names.contains(name)))
}

/// Two entries can run into one, as paragraphs do without a blank line, or statements without a semicolon.
pub(super) fn keeps_entries_apart(merged: &Node, written_starts: &[usize]) -> bool {
    let entries = merged.descendants().filter(|node| node.is_item() && !node.children.is_empty());
    let starts: FxHashSet<_> = entries.map(|node| node.span.start).collect();
    written_starts.iter().all(|start| starts.contains(start))
}

/// Counts words in the parsed result, so it also notices code that has slipped into a comment.
pub(super) fn keeps_every_edit([base, site, chat]: [&Node; 3], merged: &Node) -> bool {
    let mut words = FxHashMap::<(&str, bool), [isize; 4]>::default();
    let mut entries = FxHashMap::<u64, (&Node, [isize; 4])>::default();
    for (version, root) in [base, site, chat, merged].into_iter().enumerate() {
        let mut comment_end = 0;
        for node in root.descendants() {
            if node.kind == Kind::Comment {
                comment_end = node.span.end;
            }
            if node.children.is_empty() {
                let is_comment = node.span.start < comment_end;
                words_in(node.text()).for_each(|word| words.entry((word, is_comment)).or_default()[version] += 1);
            }
            if node.is_item() {
                entries.entry(node.hash).or_insert((node, [0; 4])).1[version] += 1;
            }
        }
    }
    // What both sides did alike counts once, so the sum of their changes is only one of the bounds.
    let is_accounted_for = |&[base, site, chat, merged]: &[isize; 4]| {
        let sum = site + chat - base;
        (sum.min(site).min(chat)..=sum.max(site).max(chat)).contains(&merged)
    };
    let is_mishandled = |(node, counts): &(&Node, [isize; 4])| {
        let is_component = || node.text().strip_prefix('<').is_some_and(|tag| tag.starts_with(char::is_uppercase));
        // Added by both in different places; or deleted by one, and kept only because the other moved it.
        [[0, 1, 1, 2], [1, 1, 0, 1], [1, 0, 1, 1]].contains(counts)
            && (is_component() || Words::of_content(node).len() >= LEAST_DOUBLED_WORDS)
    };
    words.values().all(is_accounted_for) && !entries.values().any(is_mishandled)
}
