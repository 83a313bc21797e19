//! From source text or a tree to a program.

use neyuki_messages::Dialect;
use neyuki_syntax::{Arena, Chunk, SyntaxError};

use crate::Program;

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
    Program::generate(chunk, name, options).map_err(|(message, span)| {
        let (message, line) = (message.text(chunk.dialect), chunk.lines.line(span.start));
        let diagnostic = SyntaxError { message, span, line, is_unfinished: false };
        CompileError { name: name.into(), diagnostics: vec![diagnostic] }
    })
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
