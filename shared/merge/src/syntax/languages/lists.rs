//! What the languages agree on about the entries of lists.

use crate::syntax::tree::{Node, Order, Role};

/// Properties and attributes that say which of several like siblings one is, the most telling first.
pub(super) const IDENTIFYING: [&str; 13] =
    ["id", "key", "path", "source", "href", "to", "slug", "name", "value", "src", "url", "label", "title"];

/// Two entries that agree in one of these are one thing, whatever else tells them apart.
const TELLING: [&str; 9] = ["id", "key", "path", "href", "to", "slug", "name", "label", "title"];
/// Elements that have no sibling of their kind.
const SINGLE: [&str; 7] = ["title", "head", "body", "main", "h1", "header", "footer"];
/// Elements that run or load in the order in which they stand.
const LOADED_IN_ORDER: [&str; 5] = ["script", "link", "style", "source", "Script"];

/// The role of an element, given a way to look up its attributes.
pub(super) fn element<'a>(tag: &str, attribute: impl Fn(&str) -> Option<&'a str>) -> Role {
    let label = || IDENTIFYING.iter().chain(&["property"]).find_map(|name| attribute(name));
    let name = match attribute("id") {
        _ if SINGLE.contains(&tag) => Some(tag.to_owned()),
        Some(id) => Some(format!("#{id}")),
        None => {
            label().map(|label| format!("{tag} {}", if tag == "Route" { label.trim_start_matches('/') } else { label }))
        }
    };
    let rank = match tag.to_ascii_lowercase().as_str() {
        "header" | "navbar" => -1,
        "footer" => 1,
        _ => 0,
    };
    Role { rank, ..labelled(if LOADED_IN_ORDER.contains(&tag) { Order::Fixed } else { Order::Peer }, name) }
}

/// An entry that may be a link, a section or a route, with its path at the end of its name.
pub(super) fn labelled(order: Order, name: Option<String>) -> Role {
    Role { name, rivals: Some(|a, b| are_rival_routes(a, b) || share_a_label(a, b)), ..Role::entry(order) }
}

fn share_a_label(a: &Node, b: &Node) -> bool {
    let labels = |node: &Node| {
        let in_tag = node.children.first().into_iter().flat_map(|tag| &tag.children);
        let telling =
            node.children.iter().chain(in_tag).filter(|part| part.name().is_some_and(|name| TELLING.contains(&name)));
        let is_heading =
            |part: &&Node| part.is_item() && ["<h1", "<h2", "<h3"].iter().any(|tag| part.text().starts_with(tag));
        let heading = node.descendants().take(200).find(is_heading).and_then(|heading| heading.children.get(1));
        telling.chain(heading).map(|part| part.hash).collect::<Vec<_>>()
    };
    let theirs = labels(b);
    labels(a).iter().any(|label| theirs.contains(label))
}

/// Whether some address fits both, through a parameter or a wildcard, so that the first would hide the second.
fn are_rival_routes(a: &Node, b: &Node) -> bool {
    let (Some(a), Some(b)) = (a.name(), b.name()) else { return false };
    let [a, b] = [a, b].map(|name| name.rsplit(' ').next().unwrap_or(name));
    let differs = |(a, b): &(&str, &str)| {
        a != b && !a.starts_with(':') && !b.starts_with(':') || a.contains('*') || b.contains('*')
    };
    let is_pattern = |path: &str| path.starts_with([':', '*']) || path.contains("/:") || path.contains("/*");
    (is_pattern(a) || is_pattern(b))
        && a != b
        && match a.split('/').zip(b.split('/')).find(differs) {
            Some((a, b)) => a.contains('*') || b.contains('*'),
            None => a.split('/').count() == b.split('/').count(),
        }
        || [a, b].contains(&"*")
}

/// Arrays under such a key are applied in order.
pub(super) fn is_pipeline(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["plugins", "presets", "extends", "middleware", "middlewares", "loaders", "use", "args", "overrides", "steps"]
        .iter()
        .any(|word| key == *word || word.len() > 6 && key.ends_with(word))
}
