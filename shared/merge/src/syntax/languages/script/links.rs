//! What a script imports and exports.

use oxc_ast::{
    AstKind,
    ast::{Expression, ImportDeclarationSpecifier},
};
use oxc_semantic::AstNodes;
use oxc_syntax::module_record::ModuleRecord;

use crate::syntax::languages::Reader;

impl Reader<'_> {
    pub(super) fn note_links(&mut self, nodes: &AstNodes, record: &ModuleRecord) {
        for specifier in record.requested_modules.keys() {
            self.import(specifier, None);
        }
        self.links.exports.extend(record.exported_bindings.keys().map(|name| name.to_string()));
        for node in nodes.iter() {
            match node.kind() {
                AstKind::ImportDeclaration(import) => {
                    for specifier in import.specifiers.iter().flatten() {
                        let name = match specifier {
                            ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().as_str(),
                            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default",
                            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => continue,
                        };
                        self.import(&import.source.value, Some(name));
                    }
                }
                AstKind::ExportFromDeclaration(export) => {
                    for specifier in &export.specifiers {
                        self.import(&export.source.value, Some(&specifier.local.name()));
                    }
                }
                AstKind::ExportAllDeclaration(export) if export.exported.is_none() => {
                    self.links.passes_on.push(export.source.value.to_string());
                }
                AstKind::ExportDefaultDeclaration(_) => drop(self.links.exports.insert("default".to_owned())),
                AstKind::IdentifierReference(global) if global.name == "module" || global.name == "exports" => {
                    self.links.is_common_js |= !record.has_module_syntax;
                }
                AstKind::ImportExpression(import) => {
                    if let Expression::StringLiteral(specifier) = &import.source {
                        self.import(&specifier.value, None);
                    }
                }
                AstKind::CallExpression(call) => {
                    call.common_js_require().into_iter().for_each(|specifier| self.import(&specifier.value, None));
                }
                _ => {}
            }
        }
    }
}
