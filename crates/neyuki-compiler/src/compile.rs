//! From source text or a tree to a program.

use std::sync::Arc;

use neyuki_messages::{Dialect, Message};
use neyuki_syntax::{Arena, Chunk, Span, SyntaxError};

use crate::Program;
use crate::generate::generate;

/// Compiles source text. `name` is what errors and tracebacks will call the chunk.
pub fn compile(source: &[u8], name: &str, dialect: Dialect) -> Result<Program, CompileError> {
    let arena = Arena::new();
    compile_chunk(&neyuki_syntax::parse(&arena, source, dialect), name, Options::default())
}

/// Compiles a tree that is already parsed, or gives its syntax errors.
pub fn compile_chunk(
    chunk: &Chunk<'_>,
    name: &str,
    options: Options,
) -> Result<Program, CompileError> {
    if !chunk.errors.is_empty() {
        return Err(CompileError { name: name.into(), diagnostics: chunk.errors.clone() });
    }
    let refusal = |message: Message, span: Span| {
        let (message, line) = (message.text(chunk.dialect), chunk.lines.line(span.start));
        let diagnostic = SyntaxError { message, span, line, is_unfinished: false };
        CompileError { name: name.into(), diagnostics: vec![diagnostic] }
    };
    let main = generate(chunk, options).map_err(|(message, span)| refusal(message, span))?;
    Program::new(name.into(), chunk.dialect, Arc::new(main))
        .map_err(|message| refusal(message, Span::default()))
}

/// Choices that change what a chunk means.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Makes the `local`, `const`, `function` and `enum` declarations of the outermost block store
    /// to globals, so that a REPL's next entry sees them.
    pub top_level_globals: bool,
}

/// Why a source text did not compile. It displays as `name:line: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.one_line(&self.name))]
pub struct CompileError {
    name: Box<str>,
    diagnostics: Vec<SyntaxError>,
}

impl CompileError {
    /// Every fault found, starting with the one that Lua would report. There is at least one.
    pub fn diagnostics(&self) -> &[SyntaxError] {
        &self.diagnostics
    }

    /// The first fault as Lua words it, `name:line: message`, with the chunk called `name`.
    pub fn one_line(&self, name: &str) -> String {
        let SyntaxError { line, message, .. } = &self.diagnostics[0];
        format!("{name}:{line}: {message}")
    }
}
