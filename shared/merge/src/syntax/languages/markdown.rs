//! Markdown and MDX: sections hold blocks, and blocks hold lines.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag};

use super::{Language, Read, Reader, descend};
use crate::syntax::{
    build::{Gaps, trim},
    tree::{Kind, Node, Order, Role},
};

type Block<'s> = (Node<'s>, Option<HeadingLevel>);

impl<'s> Reader<'s> {
    pub(super) fn markdown(&mut self, is_mdx: bool) -> Read<Node<'s>> {
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let mut events = Parser::new_ext(self.source, options).into_offset_iter();
        let blocks = self.blocks(&mut events, is_mdx, Order::Peer, 0)?;
        let (sections, span) = (self.sections(blocks), trim(self.source, 0..self.source.len()));
        Ok(Node::branch(self.source, Kind::Other("document"), span, sections, Gaps::Lines(Order::Peer)))
    }

    /// Reads up to the end of the enclosing block.
    fn blocks(&mut self, events: &mut OffsetIter, is_mdx: bool, order: Order, depth: usize) -> Read<Vec<Block<'s>>> {
        let (source, depth) = (self.source, descend(depth)?);
        let mut blocks = Vec::new();
        while let Some((event, span)) = events.next() {
            let tag = match event {
                Event::Start(tag) => tag,
                Event::End(_) => break,
                _ => continue,
            };
            let (span, is_numbered) = (trim(source, span), matches!(tag, Tag::List(Some(_))));
            let inner = self.blocks(events, false, if is_numbered { Order::Fixed } else { Order::Peer }, depth)?;
            let mut parts: Vec<_> = inner.into_iter().map(|(node, _)| node).collect();
            let is_script = is_mdx && ["import ", "export "].iter().any(|word| source[span.clone()].starts_with(word));
            if is_script && let Ok(script) = self.read(Language::JavaScript, span.clone()) {
                blocks.push((script.with(Role::entry(Order::Peer)), None));
                continue;
            }
            let (kind, gaps) = match tag {
                Tag::Heading { .. } => ("heading", Gaps::Lines(Order::Slot)),
                Tag::Paragraph => ("paragraph", Gaps::Sentences),
                Tag::List(_) => ("list", Gaps::Lines(Order::Fixed)),
                Tag::Item => ("item", Gaps::Sentences),
                Tag::Table(_) => ("table", Gaps::Lines(Order::Peer)),
                Tag::CodeBlock(_) => ("code", Gaps::Verbatim),
                Tag::MetadataBlock(_) => {
                    parts = front_matter_keys(source, span.clone());
                    ("front matter", Gaps::Verbatim)
                }
                Tag::HtmlBlock | Tag::FootnoteDefinition(_) => ("html", Gaps::Lines(Order::Fixed)),
                Tag::BlockQuote(_) => {
                    parts.clear();
                    ("quote", Gaps::Lines(Order::Fixed))
                }
                _ => continue,
            };
            let level = if let Tag::Heading { level, .. } = tag { Some(level) } else { None };
            let role =
                Role::entry(if level.is_some() || matches!(tag, Tag::MetadataBlock(_)) { Order::Slot } else { order });
            blocks.push((Node::branch(source, Kind::Other(kind), span, parts, gaps).with(role), level));
        }
        Ok(blocks)
    }

    /// Groups each heading with what follows it, so that nothing is merged in under the wrong one.
    fn sections(&self, blocks: Vec<Block<'s>>) -> Vec<Node<'s>> {
        let (mut nodes, mut blocks) = (Vec::new(), blocks.into_iter().peekable());
        while let Some((node, level)) = blocks.next() {
            let Some(level) = level else {
                nodes.push(node);
                continue;
            };
            let below = std::iter::from_fn(|| blocks.next_if(|(_, next)| next.is_none_or(|next| next > level)));
            let mut parts = self.sections(below.collect());
            let span = node.span.start..parts.last().unwrap_or(&node).span.end;
            let role = Role::named(Order::Peer, node.text().to_lowercase().trim_end_matches(['s', '?', ':', '!']));
            parts.push(node);
            nodes.push(
                Node::branch(self.source, Kind::Section(level), span, parts, Gaps::Lines(Order::Peer)).with(role),
            );
        }
        nodes
    }
}

/// Each top-level key, with the indented lines below it.
fn front_matter_keys(source: &str, span: Range<usize>) -> Vec<Node<'_>> {
    let (mut keys, mut at) = (Vec::<(&str, Range<usize>)>::new(), span.start);
    for line in source[span].split_inclusive('\n') {
        let end = at + line.len();
        match (line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)), keys.last_mut()) {
            (Some((key, _)), _) => keys.push((key, at..end)),
            (None, Some((_, span))) if !line.starts_with("---") => span.end = end,
            _ => {}
        }
        at = end;
    }
    let node = |span| Node::branch(source, Kind::Other("key"), span, Vec::new(), Gaps::Verbatim);
    keys.into_iter().map(|(key, span)| node(span).with(Role::key(Order::Peer, key))).collect()
}
