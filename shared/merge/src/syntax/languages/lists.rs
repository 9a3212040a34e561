//! What the languages agree on about the entries of lists.

use crate::syntax::tree::{Node, Order, Role};

/// Properties and attributes that say which of several like siblings one is, the most telling first.
pub(super) const IDENTIFYING: [&str; 11] =
    ["id", "key", "path", "source", "href", "to", "slug", "name", "value", "src", "url"];

/// Elements that a page has one of.
const SINGLE: [&str; 5] = ["title", "head", "body", "main", "h1"];

/// What tells an element from its siblings, given a way to look up its attributes.
pub(super) fn element_name<'a>(tag: &str, attribute: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let label = || IDENTIFYING.iter().chain(&["property"]).find_map(|name| attribute(name));
    match attribute("id") {
        _ if SINGLE.contains(&tag) => Some(tag.to_owned()),
        Some(id) => Some(format!("#{id}")),
        None => Some(format!("{tag} {}", label()?)),
    }
}

/// An entry that may be a route, with its path at the end of its name.
pub(super) fn labelled(order: Order, name: Option<String>) -> Role {
    Role { name, rivals: Some(are_rival_routes), ..Role::entry(order) }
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
