//! JavaScript and TypeScript, with or without JSX.

mod arena;
mod links;
mod roles;
mod scopes;
mod statements;

use std::ops::Range;

use oxc_ast::{AstKind, AstType};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{AstNode, AstNodes, SemanticBuilder};
use oxc_span::{GetSpan, SourceType};

use super::{Read, Reader, Unreadable, classes::class_string, descend};
use crate::syntax::{
    build::{Gaps, trim},
    tree::{Kind, Node, Order, Role, hash_of},
};

/// Helpers whose arguments are class strings.
const CLASS_HELPERS: [&str; 7] = ["cn", "clsx", "cx", "classNames", "classnames", "twMerge", "cva"];

impl<'s> Reader<'s> {
    pub(super) fn script(&mut self, source_type: SourceType, span: Range<usize>) -> Read<Node<'s>> {
        let source = self.source;
        self.analyse_script(source_type, span.clone(), |nodes| Script { source, span, nodes }.tree())
    }

    pub(super) fn analyse_script<T>(
        &mut self,
        source_type: SourceType,
        span: Range<usize>,
        then: impl FnOnce(&AstNodes) -> Read<T>,
    ) -> Read<T> {
        let text = &self.source[span];
        arena::with_arena(|allocator| {
            let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
            let parse = |source_type| Parser::new(allocator, text, source_type).with_options(options).parse();
            let mut parsed = parse(source_type);
            // Flow's annotations are mostly TypeScript's too.
            if parsed.is_flow_language {
                parsed = parse(SourceType::tsx());
            }
            let mut errors = parsed.diagnostics.errors().map(|error| error.message.to_string());
            if parsed.panicked {
                return Err(Unreadable::Invalid(errors.next().unwrap_or_default()));
            }
            // The tree is whole despite these, such as a declaration with no body in a `.d.ts` file.
            self.flaws.extend(errors);
            let built =
                SemanticBuilder::new().with_check_syntax_error(true).with_build_nodes(true).build(&parsed.program);
            self.flaws.extend(built.diagnostics.errors().map(|error| error.message.to_string()));
            self.note_scopes(&built.semantic, text);
            self.note_links(built.semantic.nodes(), &parsed.module_record);
            then(built.semantic.nodes())
        })
    }
}

struct Script<'s, 'n, 'a> {
    source: &'s str,
    span: Range<usize>,
    nodes: &'n AstNodes<'a>,
}

impl<'s> Script<'s, '_, '_> {
    /// The parser lists each node before its children, so a stack of unfinished nodes is enough.
    fn tree(&self) -> Read<Node<'s>> {
        let mut open: Vec<(&AstNode, Vec<Node<'s>>)> = Vec::new();
        for next in self.nodes.iter().map(Some).chain([None]) {
            let parent = next.map(|next| self.nodes.parent_id(next.id()));
            while let Some((ast, parts)) = open.pop_if(|(ast, _)| Some(ast.id()) != parent) {
                let node = self.node(ast, parts);
                match open.last_mut() {
                    Some((_, siblings)) => siblings.push(node),
                    None => return Ok(node),
                }
            }
            descend(open.len())?;
            open.extend(next.map(|next| (next, Vec::new())));
        }
        Err(Unreadable::TooDeep)
    }

    fn node(&self, ast: &AstNode, parts: Vec<Node<'s>>) -> Node<'s> {
        use AstType::*;
        let (source, ty, kind) = (self.source, ast.kind().ty(), Kind::Script(ast.kind().ty()));
        let span = self.span.start + ast.kind().span().start as usize..self.span.start + ast.kind().span().end as usize;
        let code = |span, parts| Node::branch(source, kind, trim(source, span), parts, Gaps::Code);
        let node = match ast.kind() {
            AstKind::Program(_) => return code(self.span.clone(), parts),
            AstKind::StringLiteral(_) if self.is_class_string(ast) => class_string(source, kind, span),
            AstKind::StringLiteral(text) => {
                Node { hash: hash_of((0, text.value.as_str())), ..Node::leaf(source, kind, span) }
            }
            AstKind::JSXText(_) => Node::prose(source, kind, span),
            AstKind::TemplateLiteral(_) | AstKind::TSTemplateLiteralType(_) => {
                let holes = parts.into_iter().filter(|part| part.kind != Kind::Script(TemplateElement)).collect();
                Node::branch(source, kind, span, holes, Gaps::Verbatim)
            }
            _ => match ty {
                ParenthesizedExpression
                    if parts.len() == 1 && !source[span.start..parts[0].span.start].contains('/') =>
                {
                    Node { hash: parts[0].hash, ..code(span, parts) }
                }
                ObjectExpression
                | ObjectPattern
                | ObjectAssignmentTarget
                | ArrayPattern
                | TSEnumBody
                | TSTupleType
                | FormalParameters
                | ArrayExpression => code(span, parts).separated_by(","),
                TSUnionType => code(span, parts).separated_by(" |"),
                ImportDeclaration | ExportNamedDeclaration | ExportFromDeclaration => {
                    bracketed(code(span, parts), "{", "}")
                }
                CallExpression | NewExpression => bracketed(code(span, parts), "(", ")"),
                FunctionBody | BlockStatement | ClassBody | TSInterfaceBody | TSTypeLiteral | ReturnStatement
                | BreakStatement | JSXEmptyExpression => code(span, parts),
                _ if parts.is_empty() => Node::leaf(source, kind, span),
                _ => code(span, parts),
            },
        };
        let role = roles::of(ast, self.nodes, &self.source[self.span.clone()]);
        let is_operation = matches!(
            ty,
            BinaryExpression
                | ConditionalExpression
                | LogicalExpression
                | UnaryExpression
                | TemplateLiteral
                | StaticMemberExpression
        );
        let holds_list = || node.descendants().skip(1).any(|inner| inner.is_item() && inner.role.order != Order::Fixed);
        let is_value = is_operation && !holds_list() && !(ty == TemplateLiteral && node.text().contains('\n'));
        let receiver = match ast.kind() {
            AstKind::JSXOpeningElement(_) => node.children.get(1).map(|name| name.hash),
            AstKind::CallExpression(call) => call.callee_name().map(hash_of),
            _ => None,
        };
        node.with(Role { is_value, receiver, ..role })
    }

    fn is_class_string(&self, ast: &AstNode) -> bool {
        match self.nodes.parent_kind(ast.id()) {
            AstKind::JSXAttribute(attribute) => {
                attribute.is_identifier("className") || attribute.is_identifier("class")
            }
            AstKind::CallExpression(call) => call.callee_name().is_some_and(|name| CLASS_HELPERS.contains(&name)),
            _ => false,
        }
    }
}

/// Makes a list of the children between two brackets, for which the parser has no node.
fn bracketed<'s>(mut node: Node<'s>, open: &str, close: &str) -> Node<'s> {
    let find = |token| node.children.iter().position(|child| child.kind == Kind::Token && child.text() == token);
    let Some((first, last)) = find(open).zip(find(close)) else { return node };
    let span = node.children[first].span.start..node.children[last].span.end;
    let inside = node.children.drain(first..=last).collect();
    node.children.push(Node::branch(node.source, Kind::Other("list"), span, inside, Gaps::Code).separated_by(","));
    Node::branch(node.source, node.kind, node.span, node.children, Gaps::Code)
}
