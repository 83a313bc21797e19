//! A script's text, from reading it to compiling it.

use std::io;
use std::path::Path;

use neyuki_check::{Globals, Scrutiny, check};
use neyuki_compiler::{Options, Program, compile_chunk, is_bytecode};
use neyuki_messages::command;
use neyuki_syntax::{Arena, Diagnostic, SourceFile, decode_source, parse, read_source};
use neyuki_vm::Dialect;

use crate::exit::{Exit, Result};
use crate::report;

/// Source text or bytecode, with where it came from.
pub struct Source {
    /// The chunk's name: `@path` for a file, and `=name` for anything else.
    pub chunk_name: String,
    pub bytes: Vec<u8>,
    pub dialect: Dialect,
}

impl Source {
    /// Reads the file at `path`, or standard input if that is `-`.
    pub fn read(path: &Path, dialect: Option<Dialect>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::read_stdin(None, dialect);
        }
        Self::decoded(read_source(path), format!("@{}", path.display()), dialect)
    }

    /// Reads standard input, as if it were the file `label`.
    pub fn read_stdin(label: Option<&Path>, dialect: Option<Dialect>) -> Result<Self> {
        let chunk_name = label.map_or("=stdin".into(), |path| format!("@{}", path.display()));
        Self::decoded(decode_source(io::stdin().lock()), chunk_name, dialect)
    }

    /// Code that was typed on the command line.
    pub fn inline(code: &[u8], dialect: Dialect) -> Self {
        Self { chunk_name: "=(command line)".into(), bytes: code.into(), dialect }
    }

    fn decoded(
        bytes: io::Result<Vec<u8>>,
        chunk_name: String,
        dialect: Option<Dialect>,
    ) -> Result<Self> {
        let label = &chunk_name[1..];
        let bytes = bytes.map_err(|error| command::cannot_read(label, error))?;
        let dialect = dialect.or(Dialect::of_path(label)).unwrap_or_else(|| by_shebang(&bytes));
        Ok(Self { chunk_name, bytes, dialect })
    }

    /// The file that this was read from.
    pub fn path(&self) -> Option<&Path> {
        self.chunk_name.strip_prefix('@').map(Path::new)
    }

    /// The name that reports use.
    pub fn label(&self) -> &str {
        &self.chunk_name[1..]
    }

    /// The program, if the checker finds no error against `globals`. Otherwise reports why not.
    pub fn compile(&self, globals: Option<&Globals>) -> Result<Program> {
        if is_bytecode(&self.bytes) {
            return Program::from_bytes(&self.bytes)
                .map_err(|reason| command::cannot_read(self.label(), reason).into());
        }
        let arena = Arena::new();
        let chunk = parse(&arena, &self.bytes, self.dialect);
        let mut errors = globals.map_or(Vec::new(), |known| check(&chunk, known, Scrutiny::Errors));
        if errors.is_empty() {
            match compile_chunk(&chunk, &self.chunk_name, Options::default()) {
                Ok(program) => return Ok(program),
                Err(error) => errors.extend(error.diagnostics().iter().map(Diagnostic::from)),
            }
        }
        report::diagnostics(&self.file(), &errors);
        Err(Exit::Reported)
    }

    /// The text, indexed for diagnostics.
    pub fn file(&self) -> SourceFile<'_> {
        SourceFile::new(self.label(), &self.bytes)
    }
}

/// Lua if a `#!` line names a program such as `lua` or `lua5.4`, or `neyuki lua`.
fn by_shebang(source: &[u8]) -> Dialect {
    let line = source.strip_prefix(b"#!").and_then(|rest| rest.split(|&b| b == b'\n').next());
    let mut words = line.unwrap_or_default().split(u8::is_ascii_whitespace);
    let names_lua = |word: &[u8]| {
        word.rsplit(|byte| b"/=".contains(byte)).next().is_some_and(|name| name.starts_with(b"lua"))
    };
    if words.any(names_lua) { Dialect::Lua } else { Dialect::Neyuki }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shebang_names_the_dialect() {
        for line in ["#!/usr/bin/lua5.4", "#!/usr/bin/env lua\r\n", "#!/bin/neyuki --dialect=lua"] {
            assert_eq!(by_shebang(line.as_bytes()), Dialect::Lua, "{line}");
        }
        for line in ["#!/home/lua/bin/neyuki", "#!/bin/neyuki\nlua = 1", "-- lua", ""] {
            assert_eq!(by_shebang(line.as_bytes()), Dialect::Neyuki, "{line}");
        }
    }
}
