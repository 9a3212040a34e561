//! What a statement is called, and whether it may trade places with another.

use oxc_ast::{AstKind, ast::*};
use oxc_span::GetSpan;

use crate::syntax::{
    languages::labelled,
    tree::{Node, Order::*, Role},
};

/// Calls that register something under the name that is their first argument, as tests and routes do.
const REGISTERING: [&str; 17] = [
    "it",
    "test",
    "describe",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "route",
    "on",
    "handle",
    "mock",
    "component",
    "addEventListener",
    "register",
    "command",
    "registerCommand",
];

/// Methods that change what they are called on.
const CONSUMING: [&str; 8] = ["shift", "pop", "splice", "push", "next", "read", "sort", "reverse"];

pub(super) fn statement(kind: AstKind, text: &str) -> Role {
    let declared =
        |order, id: Option<&BindingIdentifier>| Role { name: id.map(|id| id.name.to_string()), ..Role::entry(order) };
    match kind {
        AstKind::ExportDeclaration(export) => match &export.declaration {
            Declaration::VariableDeclaration(variables) => statement(AstKind::VariableDeclaration(variables), text),
            Declaration::ClassDeclaration(class) => statement(AstKind::Class(class), text),
            other => declared(Free, other.id()),
        },
        AstKind::ExportDefaultDeclaration(export) if export.declaration.is_typescript_syntax() => {
            Role::named(Peer, "export default")
        }
        AstKind::ExportDefaultDeclaration(_) => Role::key(Peer, "export default"),
        AstKind::ExportNamedDeclaration(_) => Role::entry(Free),
        AstKind::Function(function) => declared(Free, function.id.as_ref()),
        AstKind::TSTypeAliasDeclaration(alias) => declared(Free, Some(&alias.id)),
        AstKind::TSInterfaceDeclaration(interface) => declared(Free, Some(&interface.id)),
        AstKind::TSEnumDeclaration(members) => declared(Peer, Some(&members.id)),
        AstKind::Class(class) => declared(Peer, class.id.as_ref()),
        AstKind::VariableDeclaration(variables) => {
            let Some(first) = variables.declarations.first() else { return Role::entry(Fixed) };
            let order = match &first.init {
                _ if variables.declarations.len() > 1 => Peer,
                Some(Expression::AwaitExpression(_)) => Fixed,
                Some(Expression::CallExpression(call))
                    if call.callee_name().is_some_and(|name| CONSUMING.contains(&name)) =>
                {
                    Fixed
                }
                Some(value) if !value.is_literal() && !value.is_function() => Peer,
                _ => Free,
            };
            // What is taken out of an object changes more often than the object does.
            let name = match (&first.id, &first.init) {
                (BindingPattern::ObjectPattern(_), Some(object)) => object.span(),
                (pattern, _) => pattern.span(),
            };
            Role::named(order, name.source_text(text))
        }
        AstKind::ExpressionStatement(statement) => match &statement.expression {
            Expression::AssignmentExpression(assignment) if assignment.operator.is_assign() => {
                let role = Role::named(Peer, format!("{} =", assignment.left.span().source_text(text)));
                Role { rivals: Some(sets_what_is_read), ..role }
            }
            Expression::CallExpression(call) => call_role(call, text),
            _ => Role::entry(Fixed),
        },
        _ => Role::entry(Fixed),
    }
}

fn sets_what_is_read(assignment: &Node, other: &Node) -> bool {
    let target = assignment.name().and_then(|name| name.strip_suffix(" ="));
    other.descendants().any(|node| Some(node.text()) == target)
}

pub(super) fn is_hook(call: &CallExpression) -> bool {
    call.callee_name()
        .and_then(|name| name.strip_prefix("use"))
        .is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn call_role(call: &CallExpression, text: &str) -> Role {
    let (callee, name) = (call.callee.span().source_text(text), call.callee_name().unwrap_or_default());
    match call.arguments.first() {
        Some(Argument::StringLiteral(label)) if REGISTERING.contains(&name) && call.arguments.len() > 1 => {
            labelled(Peer, Some(format!("{callee} {}", label.value)))
        }
        _ if is_hook(call) => Role::entry(Peer),
        _ => Role::entry(Fixed),
    }
}

/// Whether control neither falls into the case nor out of it.
pub(super) fn is_closed(case: &SwitchCase, switch: AstKind) -> bool {
    fn leaves(statements: &[Statement]) -> bool {
        statements.last().is_some_and(|last| match last {
            Statement::BlockStatement(block) => leaves(&block.body),
            _ => last.is_jump_statement(),
        })
    }
    let AstKind::SwitchStatement(switch) = switch else { return false };
    let earlier = &switch.cases[..switch.cases.partition_point(|other| other.span.start < case.span.start)];
    leaves(&case.consequent) && earlier.last().is_none_or(|before| leaves(&before.consequent))
}
