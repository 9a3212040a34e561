//! HTML, and the Vue, Svelte and Astro files that hold markup, scripts and styles together.

use std::{ops::ControlFlow, time::Instant};

use tree_sitter::{Node as Syntax, ParseOptions, ParseState, Parser};

use super::{Language, Read, Reader, Unreadable, classes::class_string, descend, tag::Tag};
use crate::syntax::{
    bounds,
    build::{Gaps, comment, trim},
    tree::{Kind, Node, Order, Role},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Html,
    Vue,
    Svelte,
    Astro,
}

pub(super) fn children(node: Syntax<'_>) -> Vec<Syntax<'_>> {
    node.children(&mut node.walk()).collect()
}

impl<'s> Reader<'s> {
    pub(super) fn markup(&mut self, dialect: Dialect) -> Read<Node<'s>> {
        let grammar = match dialect {
            Dialect::Html => tree_sitter_html::LANGUAGE,
            // Vue's `{{ a < b }}` is not HTML, but reads as a Svelte expression.
            Dialect::Vue | Dialect::Svelte => tree_sitter_svelte_ng::LANGUAGE,
            Dialect::Astro => tree_sitter_astro_next::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("a grammar that suits this tree-sitter");
        let (bytes, deadline) = (self.source.as_bytes(), Instant::now() + bounds::TIME / 4);
        let mut in_time =
            |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let tree = parser.parse_with_options(&mut |at, _| &bytes[at.min(bytes.len())..], None, Some(options));
        let tree = tree.ok_or(Unreadable::TooDeep)?;
        let root = self.markup_node(tree.root_node(), dialect, 0)?;
        Ok(Node::branch(
            self.source,
            Kind::Other("markup"),
            trim(self.source, 0..bytes.len()),
            root.children,
            Gaps::Lines(Order::Fixed),
        ))
    }

    fn markup_node(&mut self, node: Syntax, dialect: Dialect, depth: usize) -> Read<Node<'s>> {
        let (source, depth, span) = (self.source, descend(depth)?, trim(self.source, node.byte_range()));
        let kind = Kind::Markup(node.kind_id());
        let text = &source[span.clone()];
        // A bare `&` or `>` is fine in a browser, though not in the grammars.
        let is_stray_text = node.is_error() && text.starts_with(['&', '>']) && !text.contains(['<', '{']);
        if node.is_missing() || node.is_error() && !is_stray_text || node.kind() == "erroneous_end_tag" {
            return Err(Unreadable::Invalid(format!("the markup breaks at line {}", node.start_position().row + 1)));
        }
        match node.kind() {
            "comment" => return Ok(comment(source, span)),
            "text" | "entity" | "ERROR" => return Ok(Node::prose(source, kind, span).with(Role::entry(Order::Fixed))),
            "frontmatter_js_block" => return self.read(Language::TypeScript, span),
            "svelte_raw_text" | "attribute_js_expr" | "permissible_text" => {
                self.note_names(text);
                return Ok(Node::branch(source, kind, span, Vec::new(), Gaps::Verbatim));
            }
            "tag_name" if dialect == Dialect::Vue && text.contains('-') => {
                let capitalised =
                    |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
                self.note_names(&text.split('-').map(capitalised).collect::<String>());
            }
            "tag_name"
                if dialect != Dialect::Html && text.contains(|next: char| next.is_uppercase() || next == '.') =>
            {
                self.note_names(text)
            }
            _ => {}
        }
        if node.child_count() == 0 {
            return Ok(Node::leaf(source, if node.is_named() { kind } else { Kind::Token }, span));
        }

        let inner = children(node);
        let tag = inner.first().filter(|_| node.kind().ends_with("element")).map(|tag| Tag::read(*tag, source));
        let attribute = (node.kind() == "attribute").then(|| &source[inner[0].byte_range()]);
        let mut parts = Vec::new();
        for child in inner {
            let (span, text) = (child.byte_range(), &source[child.byte_range()]);
            let is_tag = child.kind().ends_with("_tag");
            parts.push(match (child.kind(), &tag, attribute) {
                ("raw_text", Some(tag), _) => match tag.language(dialect) {
                    Some(language) => self.read(language, span)?,
                    None => Node::branch(source, Kind::Other("raw"), span, Vec::new(), Gaps::Verbatim),
                },
                (_, Some(tag), _) if tag.is_verbatim() && !is_tag => continue,
                ("quoted_attribute_value", _, Some("class")) if !text.contains('{') => class_string(source, kind, span),
                ("quoted_attribute_value", _, Some(name)) if dialect == Dialect::Vue => {
                    if name.starts_with([':', '@', '#']) || name.starts_with("v-") {
                        self.note_names(text.get(1..text.len() - 1).unwrap_or_default());
                    }
                    Node::branch(source, kind, span, Vec::new(), Gaps::Verbatim)
                }
                _ => self.markup_node(child, dialect, depth)?,
            });
        }
        let role = tag.as_ref().map_or_else(|| role_of(node, attribute, &parts), Tag::role);
        let gaps = if tag.is_some_and(|tag| tag.is_verbatim()) { Gaps::Verbatim } else { Gaps::Lines(Order::Fixed) };
        Ok(Node::branch(source, kind, span, parts, gaps).with(role))
    }

    /// Templates are not parsed for scopes: any word but a property may name something from the script.
    fn note_names(&mut self, code: &str) {
        let outside_strings = code.split(['\'', '"']).step_by(2).collect::<Vec<_>>().join(" ");
        let paths = outside_strings.split(|next: char| !next.is_alphanumeric() && !matches!(next, '_' | '.'));
        let names = paths.filter_map(|path| path.trim_start_matches("...").split('.').next());
        self.template_names.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }
}

/// For any node but an element. `attribute` is its name, if it is one.
fn role_of(node: Syntax, attribute: Option<&str>, parts: &[Node]) -> Role {
    let is_in_attribute = || node.parent().is_some_and(|parent| parent.kind().contains("attribute"));
    match (attribute, node.kind()) {
        (Some(name), _) if name.starts_with("{...") => Role::entry(Order::Fixed),
        // Svelte allows several listeners for one event.
        (Some(name), _) if name.starts_with("on:") => Role::named(Order::Peer, name),
        // Together these mean something that neither means alone.
        (Some(name @ ("v-if" | "v-else" | "v-else-if" | "v-for")), _) => Role::key(Order::Fixed, name),
        (Some(name), _) => match name.trim_start_matches("v-bind").trim_start_matches(':').replace("v-on:", "@") {
            // Vue joins the bound form of these with the plain one.
            plain if plain == "class" || plain == "style" => Role::key(Order::Peer, name),
            plain => Role::key(Order::Peer, plain),
        },
        (_, "start_tag" | "self_closing_tag") => {
            Role { receiver: parts.get(1).map(|name| name.hash), ..Role::default() }
        }
        (_, "quoted_attribute_value") => Role { is_value: true, ..Role::default() },
        (_, kind) if kind.ends_with("_statement") || kind == "html_interpolation" => Role::entry(Order::Peer),
        (_, "expression" | "html_tag" | "const_tag" | "render_tag") if !is_in_attribute() => Role::entry(Order::Fixed),
        _ => Role::default(),
    }
}
