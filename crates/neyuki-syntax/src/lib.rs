#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod error;
mod lexer;
mod names;
mod parser;
mod resolution;
mod resolver;
mod source;
mod span;
mod token;
mod types;
mod visit;
mod window;

pub use bumpalo::Bump as Arena;
pub use diagnostic::{Diagnostic, Severity, SourceFile};
pub use error::SyntaxError;
pub use lexer::tokens;
pub use names::{Names, Symbol};
pub use neyuki_messages::Dialect;
pub use resolution::{Binding, GlobalKind, LabelId, Variable, VariableId, VariableKind, Variables};
pub use resolver::NEYUKI_GLOBALS;
pub use source::{decode_source, read_source};
pub use span::{LineIndex, Position, Span, line_break_length};
pub use token::{Token, TokenKind};
pub use types::parse_type;
pub use visit::Visitor;

use crate::resolver::Resolved;

/// Parses `source` and resolves its names. There is always a tree, even if there are errors.
pub fn parse<'a>(arena: &'a Arena, source: &'a [u8], dialect: Dialect) -> Chunk<'a> {
    if source.len() >= u32::MAX as usize {
        let message = neyuki_messages::syntax::source_too_large().text(dialect);
        let error = SyntaxError { message, span: Span::default(), line: 1, is_unfinished: false };
        return Chunk { errors: vec![error], ..parse(arena, b"", dialect) };
    }
    let lines = LineIndex::new(source);
    let mut parsed = parser::parse(arena, source, dialect, &lines);
    let Resolved { variables, unknown_globals, mut problems } =
        resolver::resolve(&mut parsed, source, dialect, &lines);
    // Past the first place where the parser lost its way, scopes and loops are guesses.
    if let Some(first) = parsed.problems.first() {
        problems.retain(|problem| problem.noticed_at < first.noticed_at);
    }
    problems.sort_by_key(|problem| problem.noticed_at);
    problems.append(&mut parsed.problems);
    let errors = problems.into_iter().map(|problem| problem.into_error(dialect, &lines)).collect();
    Chunk {
        source,
        dialect,
        block: parsed.block,
        names: parsed.names,
        variables,
        declared_globals: parsed.globals,
        unknown_globals,
        has_annotations: parsed.has_annotations,
        lines,
        errors,
    }
}

/// A parsed and resolved source text.
#[derive(Debug)]
pub struct Chunk<'a> {
    /// The text.
    pub source: &'a [u8],
    /// Its dialect.
    pub dialect: Dialect,
    /// The body of the main function.
    pub block: ast::Block<'a>,
    /// The text of each [`Symbol`].
    pub names: Names,
    /// The local variables.
    pub variables: Variables,
    /// The names that `global` statements declare, anywhere in the text.
    pub declared_globals: Vec<Symbol>,
    /// The words that some name binds to a global of [`GlobalKind::Unknown`], perhaps among others.
    pub unknown_globals: Vec<Symbol>,
    /// Whether the text has a type annotation.
    pub has_annotations: bool,
    /// The line of each offset.
    pub lines: LineIndex,
    /// The syntax errors, the one that Lua would report first. Only a chunk with none may run.
    pub errors: Vec<SyntaxError>,
}

impl<'a> Chunk<'a> {
    /// What the source has in `span`.
    #[inline]
    pub fn text(&self, span: Span) -> &'a [u8] {
        &self.source[span.range()]
    }
}
