//! JSON, with or without comments.

use std::ops::Range;

use jsonc_parser::{CollectOptions, ast::Value, common::Ranged, parse_to_ast};

use super::{IDENTIFYING, Read, Reader, Unreadable, descend, is_pipeline, labelled};
use crate::{
    defects::WITH_COMMENTS,
    syntax::{
        build::Gaps,
        tree::{Kind, Node, Order, Role},
    },
};

impl<'s> Reader<'s> {
    pub(super) fn json(&self, span: Range<usize>) -> Read<Node<'s>> {
        let parsed = parse_to_ast(&self.source[span.clone()], &CollectOptions::default(), &WITH_COMMENTS);
        let value = parsed.map_err(|error| Unreadable::Invalid(error.to_string()))?.value;
        let parts = value.iter().map(|value| self.json_value(value, "", span.start, 0)).collect::<Read<_>>()?;
        Ok(Node::branch(self.source, Kind::Other("json"), span, parts, Gaps::Code))
    }

    fn json_value(&self, value: &Value, key: &str, offset: usize, depth: usize) -> Read<Node<'s>> {
        let (source, depth) = (self.source, descend(depth)?);
        let span = |node: &dyn Ranged| offset + node.start()..offset + node.end();
        let (kind, entries): (_, Read<_>) = match value {
            Value::Object(object) => {
                let entries = object.properties.iter().map(|property| {
                    let name = property.name.as_str();
                    let key = Node::leaf(source, Kind::Other("key"), span(&property.name));
                    let parts = vec![key, self.json_value(&property.value, name, offset, depth)?];
                    let entry = Node::branch(source, Kind::Other("property"), span(property), parts, Gaps::Code);
                    Ok(entry.with(Role::key(Order::Peer, name)))
                });
                ("object", entries.collect())
            }
            Value::Array(array) => {
                let entry = |item| Ok(self.json_value(item, "", offset, depth)?.with(item_role(item, key)));
                ("array", array.elements.iter().map(entry).collect())
            }
            _ => return Ok(Node::leaf(source, Kind::Other("scalar"), span(value))),
        };
        Ok(Node::branch(source, Kind::Other(kind), span(value), entries?, Gaps::Code).separated_by(","))
    }
}

fn item_role(item: &Value, key: &str) -> Role {
    let order = if is_pipeline(key) { Order::Fixed } else { Order::Peer };
    match item {
        Value::StringLit(text) => Role::named(order, text.value.as_ref()),
        Value::Object(object) => {
            labelled(order, IDENTIFYING.iter().find_map(|key| Some(object.get_string(key)?.value.to_string())))
        }
        _ => Role::entry(Order::Fixed),
    }
}
