//! What a merged file must pass, whichever way it was made.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    BASE, CHAT, SITE,
    languages::{Parsed, Unreadable},
    tree::{Kind, Namesakes, Node},
    words::{Words, words_in},
};

/// Smaller entries, such as one attribute, are often added in two places by chance.
const LEAST_DOUBLED_WORDS: usize = 8;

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
    flaws.iter().find(|flaw| counts.contains_key(flaw.as_str())).cloned()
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
    let is_doubled = |(node, counts): &(&Node, [isize; 4])| {
        *counts == [0, 1, 1, 2] && Words::of_content(node).len() >= LEAST_DOUBLED_WORDS
    };
    words.values().all(is_accounted_for) && !entries.values().any(is_doubled)
}
