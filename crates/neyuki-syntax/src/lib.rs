//! The front end of Neyuki and Lua 5.4: source text in, a resolved syntax tree out.
#![forbid(unsafe_code)]

pub mod ast;
#[allow(dead_code)]
mod names;
mod resolution;
mod span;

pub use bumpalo::Bump as Arena;
pub use names::{Names, Symbol};
pub use neyuki_messages::Dialect;
pub use resolution::{Binding, GlobalKind, LabelId, Variable, VariableId, VariableKind, Variables};
pub use span::{LineIndex, Position, Span, line_break_length};

/// A parsed and resolved source text, as `parse(&arena, source, dialect)` returns it.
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
    /// The line of each offset.
    pub lines: LineIndex,
    /// The syntax errors, the one that Lua would report first. Only a chunk with none may run.
    pub errors: Vec<SyntaxError>,
}

/// A reason why a text is no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// What is wrong, without a position. Lua's wording puts `chunk:line: ` before it.
    pub message: String,
    /// The text at fault.
    pub span: Span,
    /// The line that Lua would name.
    pub line: u32,
    /// Whether more input could mend it.
    pub is_unfinished: bool,
}
