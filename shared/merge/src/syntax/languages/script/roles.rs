//! Which script nodes are entries of a list, what they are called, and whether their order matters.

use oxc_ast::{AstKind, ast::*};
use oxc_semantic::{AstNode, AstNodes};
use oxc_span::{GetSpan, Span};

use super::statements::{is_closed, statement};
use crate::syntax::{
    languages::{IDENTIFYING, element, is_pipeline, labelled},
    tree::{
        Namesakes, Node,
        Order::{self, *},
        Role,
    },
};

pub(super) fn of(node: &AstNode, nodes: &AstNodes, text: &str) -> Role {
    let (kind, parent) = (node.kind(), nodes.parent_kind(node.id()));
    let source = |span: Span| span.source_text(text);
    let key = |key: &PropertyKey| key.static_name().map_or_else(|| format!("[{}]", source(key.span())), String::from);
    let joined = |name: String| Role { namesakes: Namesakes::Joined, ..Role::named(Free, name) };
    let ranked = |rank, role| Role { rank, ..role };
    match kind {
        AstKind::Hashbang(_) => ranked(-3, Role::entry(Fixed)),
        AstKind::Directive(directive) => ranked(-2, Role::named(Fixed, directive.directive.as_str())),
        AstKind::BindingRestElement(_) => ranked(1, Role::entry(Fixed)),
        AstKind::ImportDeclaration(import) => match &import.specifiers {
            None => ranked(-1, Role::named(Fixed, import.source.value.as_str())),
            Some(names) => {
                let form = names.iter().map(std::mem::discriminant).next();
                ranked(-1, joined(format!("{:?} {form:?} {}", import.import_kind, import.source.value)))
            }
        },
        AstKind::ExportFromDeclaration(export) => {
            joined(format!("export {:?} {}", export.export_kind, export.source.value))
        }
        AstKind::ExportAllDeclaration(export) => Role::named(Free, format!("* {}", export.source.value)),
        AstKind::ImportSpecifier(name) => Role::named(Free, name.local.name.as_str()),
        AstKind::ExportSpecifier(name) => Role::named(Free, name.exported.name().as_str()),
        AstKind::ObjectProperty(property) if property.kind == PropertyKind::Init => {
            Role { rivals: Some(is_style_shorthand), ..Role::key(Peer, key(&property.key)) }
        }
        AstKind::ObjectProperty(property) => Role::key(Peer, format!("{:?} {}", property.kind, key(&property.key))),
        AstKind::BindingProperty(property) => Role::named(Free, key(&property.key)),
        AstKind::PropertyDefinition(field) => Role::key(Peer, member(field.r#static, key(&field.key))),
        AstKind::MethodDefinition(method) => {
            let name = member(method.r#static, key(&method.key));
            match method.kind {
                // An overload has no body, and shares its name.
                _ if method.value.body.is_none() => Role::named(Peer, name),
                MethodDefinitionKind::Get | MethodDefinitionKind::Set => {
                    Role::key(Peer, format!("{:?} {name}", method.kind))
                }
                _ => Role::key(Peer, name),
            }
        }
        AstKind::TSPropertySignature(property) => Role::key(Peer, key(&property.key)),
        AstKind::TSMethodSignature(method) => Role::named(Peer, key(&method.key)),
        // A member with no value is numbered by its place.
        AstKind::TSEnumMember(member) => {
            let role =
                Role::key(if member.initializer.is_some() { Peer } else { Fixed }, member.id.static_name().as_str());
            Role {
                rivals: Some(|a, b| {
                    a.children.last().map(|value| value.hash) == b.children.last().map(|value| value.hash)
                }),
                ..role
            }
        }
        AstKind::JSXAttribute(attribute) => Role::key(Peer, source(attribute.name.span())),
        AstKind::JSXSpreadAttribute(_) | AstKind::JSXText(_) => Role::entry(Fixed),
        AstKind::SwitchCase(case) => Role::key(
            if is_closed(case, parent) { Peer } else { Fixed },
            case.test.as_ref().map_or("default", |test| source(test.span()).trim_matches(['"', '\''])),
        ),
        _ => match parent {
            AstKind::Program(_) | AstKind::BlockStatement(_) | AstKind::FunctionBody(_) | AstKind::TSModuleBlock(_) => {
                statement(kind, text)
            }
            AstKind::SwitchCase(case) if case.test.as_ref().is_none_or(|test| test.span() != kind.span()) => {
                statement(kind, text)
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => match kind {
                AstKind::JSXElement(element) => jsx_role(&element.opening_element, text),
                AstKind::JSXFragment(_) | AstKind::JSXExpressionContainer(_) => Role::entry(Peer),
                _ => Role::default(),
            },
            AstKind::ArrayExpression(_) => {
                item(kind, array_order(kind, nodes.parent_kind(nodes.parent_id(node.id()))), text)
            }
            AstKind::TSUnionType(_) => Role::named(Peer, source(kind.span())),
            AstKind::CallExpression(CallExpression { arguments, .. })
            | AstKind::NewExpression(NewExpression { arguments, .. })
                if arguments.first().is_some_and(|first| first.span().start <= kind.span().start) =>
            {
                Role::entry(Fixed)
            }
            AstKind::ObjectExpression(_)
            | AstKind::ObjectPattern(_)
            | AstKind::ObjectAssignmentTarget(_)
            | AstKind::ArrayPattern(_)
            | AstKind::FormalParameters(_)
            | AstKind::ClassBody(_)
            | AstKind::TSInterfaceBody(_)
            | AstKind::TSTypeLiteral(_)
            | AstKind::TSTupleType(_) => Role::entry(Fixed),
            _ => Role::default(),
        },
    }
}

/// As `margin` sets `marginTop`.
fn is_style_shorthand(short: &Node, long: &Node) -> bool {
    let short =
        short.name().filter(|name| ["margin", "padding", "border", "background", "font", "flex"].contains(name));
    short
        .zip(long.name())
        .and_then(|(short, long)| long.strip_prefix(short))
        .is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn member(is_static: bool, name: String) -> String {
    if is_static { format!("static {name}") } else { name }
}

fn array_order(item: AstKind, holder: AstKind) -> Order {
    let name = match holder {
        AstKind::ObjectProperty(property) => property.key.static_name().map(String::from),
        AstKind::VariableDeclarator(variable) => variable.id.get_identifier_name().map(|name| name.to_string()),
        // Its results are taken by position.
        AstKind::CallExpression(call) if matches!(call.callee_name(), Some("all" | "allSettled")) => return Fixed,
        AstKind::ReturnStatement(_) if !matches!(item, AstKind::ObjectExpression(_)) => return Fixed,
        _ => None,
    };
    if name.is_some_and(|name| is_pipeline(&name)) { Fixed } else { Peer }
}

fn item(kind: AstKind, order: Order, text: &str) -> Role {
    match kind {
        AstKind::StringLiteral(string) => Role::named(order, string.value.as_str()),
        AstKind::IdentifierReference(_) | AstKind::StaticMemberExpression(_) => {
            Role::named(order, kind.span().source_text(text))
        }
        AstKind::ObjectExpression(object) => {
            let value_of = |key: &&str| {
                let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
                let value = properties.find(|property| property.key.is_specific_static_name(key))?.value.span();
                Some(value.source_text(text).trim_matches(['"', '\'']).to_owned())
            };
            labelled(order, IDENTIFYING.iter().find_map(value_of))
        }
        AstKind::NewExpression(instance) => Role::named(order, instance.callee.span().source_text(text)),
        AstKind::JSXElement(_) | AstKind::TemplateLiteral(_) | AstKind::SpreadElement(_) => Role::entry(order),
        _ => Role::entry(Fixed),
    }
}

fn jsx_role(tag: &JSXOpeningElement, text: &str) -> Role {
    element(tag.name.span().source_text(text), |name| {
        let mut attributes = tag.attributes.iter().filter_map(JSXAttributeItem::as_attribute);
        let value = attributes.find(|attribute| attribute.is_identifier(name))?.value.as_ref()?;
        Some(value.span().source_text(text).trim_matches(['"', '\'']))
    })
}
