//! What is wrong with the names in a script.

use oxc_ast::{
    AstKind,
    ast::{Expression, Statement},
};
use oxc_semantic::{ScopeId, Semantic, SymbolFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::is_hook;
use crate::syntax::languages::Reader;

impl<'s> Reader<'s> {
    fn note_dead_code(&mut self, statements: &[Statement]) {
        let mut after =
            statements.iter().skip_while(|statement| !matches!(statement, Statement::ReturnStatement(_))).skip(1);
        if after.any(|statement| !matches!(statement, Statement::FunctionDeclaration(_) | Statement::EmptyStatement(_)))
        {
            self.flaws.push("code follows a `return`".to_owned());
        }
    }

    pub(super) fn note_scopes(&mut self, semantic: &Semantic, text: &'s str) {
        let scoping = semantic.scoping();
        let function_of = |scope: ScopeId| scoping.scope_ancestors(scope).find(|id| scoping.scope_flags(*id).is_var());
        self.used.extend(scoping.root_unresolved_references().keys().map(|name| name.to_string()));
        // React needs the same hooks on every render, so none may follow a `return`.
        let (mut first_return, mut exported) = (FxHashMap::default(), FxHashSet::default());
        for node in semantic.nodes().iter() {
            match node.kind() {
                AstKind::ReturnStatement(statement) => {
                    first_return.entry(function_of(node.scope_id())).or_insert(statement.span.end);
                }
                AstKind::CallExpression(call)
                    if is_hook(call)
                        && first_return
                            .get(&function_of(node.scope_id()))
                            .is_some_and(|end| *end <= call.span.start) =>
                {
                    self.flaws.push(format!("`{}` is called after a `return`", call.callee_name().unwrap_or_default()));
                }
                AstKind::FunctionBody(body) => self.note_dead_code(&body.statements),
                AstKind::BlockStatement(block) => self.note_dead_code(&block.body),
                AstKind::ExpressionStatement(statement)
                    if let Expression::StringLiteral(text) = &statement.expression
                        && text.value.starts_with("use ") =>
                {
                    self.flaws.push(format!("{:?} does not come first", text.value.as_str()));
                }
                AstKind::ExportSpecifier(name) if !exported.insert(name.exported.name()) => {
                    self.flaws.push(format!("`{}` is exported twice", name.exported.name()));
                }
                _ => {}
            }
        }
        for symbol in scoping.symbol_ids() {
            let (span, flags) = (scoping.symbol_span(symbol), scoping.symbol_flags(symbol));
            let (name, scope) = (span.source_text(text), scoping.symbol_scope_id(symbol));
            if scope == scoping.root_scope_id() {
                self.declared.insert(name);
            }
            // The language lets a function or a `var` be declared again, but only one of them counts.
            let repeats = scoping.symbol_redeclarations(symbol).iter().skip(1);
            self.flaws.extend(repeats.map(|_| format!("`{name}` is declared twice")));

            let uses = || scoping.get_resolved_references(symbol).filter(|reference| reference.is_value());
            if flags.intersects(SymbolFlags::ConstVariable | SymbolFlags::Import) && uses().any(|used| used.is_write())
            {
                self.flaws.push(format!("`{name}` is a constant, and is assigned to"));
            }
            if flags.intersects(SymbolFlags::BlockScopedVariable | SymbolFlags::Class)
                && uses().any(|used| {
                    semantic.reference_span(used).start < span.start
                        && function_of(used.scope_id()) == function_of(scope)
                })
            {
                self.flaws.push(format!("`{name}` is used before it is declared"));
            }
        }
    }
}
