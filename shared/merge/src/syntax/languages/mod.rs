//! Each language's parser, and what it says about its nodes.

mod classes;
mod json;
mod lists;
mod markdown;
mod markup;
mod script;
mod style;
mod tag;

use std::{collections::BTreeSet, ops::Range};

use oxc_span::SourceType;
use raffia::Syntax;

use self::{
    lists::{IDENTIFYING, element, is_pipeline, labelled},
    markup::Dialect,
};
use super::{checks, tree::Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Json,
    Css,
    Scss,
    Html,
    Vue,
    Svelte,
    Astro,
    Markdown,
    Mdx,
}

pub(super) enum Unreadable {
    Invalid(String),
    TooDeep,
}

type Read<T> = Result<T, Unreadable>;

pub(super) struct Parsed<'s> {
    pub root: Node<'s>,
    /// Each is a sentence with no position in it, so that versions can be compared.
    pub flaws: Vec<String>,
    pub declared: BTreeSet<&'s str>,
    pub template_names: BTreeSet<String>,
}

/// How a file is tied to others.
#[derive(Default)]
pub(crate) struct Links {
    pub imports: BTreeSet<Import>,
    pub exports: BTreeSet<String>,
    /// The modules of its `export * from`.
    pub passes_on: Vec<String>,
    /// Its exports are only known once it runs.
    pub is_common_js: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub specifier: String,
    /// `None` for the module as a whole.
    pub name: Option<String>,
}

/// Gathers what the parsers of one file's parts find out.
#[derive(Default)]
struct Reader<'s> {
    source: &'s str,
    flaws: Vec<String>,
    links: Links,
    /// Names that the top level of a script declares.
    declared: BTreeSet<&'s str>,
    /// Names that a script or a style sheet takes from outside itself.
    used: BTreeSet<String>,
    /// The words of a template's expressions, any of which may be such a name.
    template_names: BTreeSet<String>,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "json" | "jsonc" | "webmanifest" => Self::Json,
            "css" => Self::Css,
            "scss" => Self::Scss,
            "html" | "htm" => Self::Html,
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "astro" => Self::Astro,
            "md" | "markdown" => Self::Markdown,
            "mdx" => Self::Mdx,
            _ => return None,
        })
    }

    pub fn is_script(self) -> bool {
        self.source_type().is_some()
    }

    pub fn can_import(self) -> bool {
        !matches!(self, Self::Json | Self::Markdown)
    }

    fn source_type(self) -> Option<SourceType> {
        match self {
            Self::JavaScript => Some(SourceType::unambiguous().with_jsx(true)),
            Self::TypeScript => Some(SourceType::ts()),
            Self::Tsx => Some(SourceType::tsx()),
            _ => None,
        }
    }

    pub(super) fn parse(self, source: &str) -> Read<Parsed<'_>> {
        let mut reader = Reader { source, ..Reader::default() };
        let root = reader.read(self, 0..source.len())?.into_root();
        let Reader { mut flaws, declared, used, template_names, .. } = reader;
        let undefined = used.union(&template_names).filter(|name| !declared.contains(name.as_str()));
        flaws.extend(undefined.map(|name| format!("`{name}` is not defined")));
        flaws.extend(checks::repeated_names(&root));
        flaws.extend(checks::page_flaws(&root));
        Ok(Parsed { root, flaws, declared, template_names })
    }

    pub(super) fn links(self, source: &str) -> Option<Links> {
        let mut reader = Reader { source, ..Reader::default() };
        match self.source_type() {
            Some(source_type) => reader.analyse_script(source_type, 0..source.len(), |_| Ok(())).ok()?,
            None => drop(reader.read(self, 0..source.len()).ok()?),
        }
        Some(reader.links)
    }
}

impl<'s> Reader<'s> {
    /// Reads the whole file, or a part that is in a language of its own.
    fn read(&mut self, language: Language, span: Range<usize>) -> Read<Node<'s>> {
        let span = super::build::trim(self.source, span);
        match language {
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.script(language.source_type().unwrap_or_default(), span)
            }
            Language::Json => self.json(span),
            Language::Css => self.style(Syntax::Css, span),
            Language::Scss => self.style(Syntax::Scss, span),
            Language::Html => self.markup(Dialect::Html),
            Language::Vue => self.markup(Dialect::Vue),
            Language::Svelte => self.markup(Dialect::Svelte),
            Language::Astro => self.markup(Dialect::Astro),
            Language::Markdown | Language::Mdx => self.markdown(language == Language::Mdx),
        }
    }

    fn import(&mut self, specifier: &str, name: Option<&str>) {
        self.links.imports.insert(Import { specifier: specifier.to_owned(), name: name.map(str::to_owned) });
    }
}

fn descend(depth: usize) -> Read<usize> {
    if depth < super::bounds::DEPTH { Ok(depth + 1) } else { Err(Unreadable::TooDeep) }
}
