//! What an element's opening tag says about it.

use tree_sitter::Node as Syntax;

use super::{
    Language, element,
    markup::{Dialect, children},
};
use crate::syntax::tree::{Order, Role};

/// Attributes that tie an element to the one before it.
const CONTINUING: [&str; 2] = ["v-else", "v-else-if"];

pub(super) struct Tag<'s> {
    name: &'s str,
    attributes: Vec<(&'s str, &'s str)>,
}

impl<'s> Tag<'s> {
    pub fn read(tag: Syntax, source: &'s str) -> Self {
        let of_kind = |kind| children(tag).into_iter().filter(move |child| child.kind() == kind);
        let attribute = |node: Syntax| {
            let (name, value) = source[node.byte_range()].split_once('=').unwrap_or((&source[node.byte_range()], ""));
            (name, value.trim_matches(['"', '\'']))
        };
        let name = of_kind("tag_name").next().map_or("", |name| &source[name.byte_range()]);
        Self { name, attributes: of_kind("attribute").map(attribute).collect() }
    }

    fn get(&self, name: &str) -> Option<&'s str> {
        self.attributes.iter().find(|(other, _)| *other == name).map(|(_, value)| *value)
    }

    pub fn is_verbatim(&self) -> bool {
        matches!(self.name, "pre" | "textarea")
    }

    pub fn language(&self, dialect: Dialect) -> Option<Language> {
        match (self.name, self.get("lang"), self.get("type")) {
            (_, Some(lang), _) => Language::of(&format!(".{lang}")).filter(|language| {
                language.is_script() || self.name == "style" && matches!(language, Language::Css | Language::Scss)
            }),
            ("style", ..) => Some(Language::Css),
            (.., None) if dialect == Dialect::Astro => Some(Language::TypeScript),
            (.., None | Some("module" | "text/javascript")) => Some(Language::JavaScript),
            _ => None,
        }
    }

    pub fn role(&self) -> Role {
        let role = element(self.name, |name| self.get(name));
        if CONTINUING.iter().any(|name| self.get(name).is_some()) { Role { order: Order::Fixed, ..role } } else { role }
    }
}
