//! What the static checker is told about the world outside a file.

use std::path::PathBuf;

use neyuki_check::{Arity, Globals, Scrutiny, check};
use neyuki_stdlib::Place;
use neyuki_syntax::{Arena, Chunk, SourceFile, parse};
use neyuki_vm::native::{NativeInfo, Presence};
use neyuki_vm::{Cx, Dialect};

use crate::exit::Result;
use crate::machine;
use crate::source::Source;

/// Judges a file that `require` found, knowing the globals that have been made so far.
pub fn check_module(cx: Cx, chunk: &Chunk, path: &str) -> std::result::Result<(), String> {
    let entries = cx.existing_globals(Dialect::Neyuki).into_iter().flat_map(|it| it.entries(cx));
    let globals: Globals =
        entries.filter_map(|(name, _)| Some(name.as_string()?.to_text())).collect();
    match check(chunk, &globals, Scrutiny::Errors).first() {
        Some(error) => Err(SourceFile::new(path, chunk.source).render(error, false)),
        None => Ok(()),
    }
}

/// The globals and library signatures of each dialect.
pub struct KnownGlobals([Globals; 2]);

impl KnownGlobals {
    /// The standard ones, and those that the files at `paths` declare.
    pub fn with_definitions(paths: &[PathBuf]) -> Result<Self> {
        let mut known = [Dialect::Neyuki, Dialect::Lua].map(library_globals);
        for path in paths {
            let source = Source::read(path, Some(Dialect::Neyuki))?;
            source.compile(None)?;
            let arena = Arena::new();
            let chunk = parse(&arena, &source.bytes, source.dialect);
            known.iter_mut().for_each(|globals| globals.add_definitions(&chunk));
        }
        Ok(Self(known))
    }

    pub fn of(&self, dialect: Dialect) -> &Globals {
        &self.0[dialect as usize]
    }
}

fn library_globals(dialect: Dialect) -> Globals {
    let mut names = Vec::new();
    let mut signatures = Vec::new();
    for listing in machine::listings().filter(|listing| listing.place(dialect) == Place::Global) {
        let module = listing.module;
        for info in module.functions(dialect) {
            let (name, path) = match module.name {
                "" => (info.name, info.name.into()),
                table => (table, format!("{table}.{}", info.name)),
            };
            names.push(name);
            signatures.push((path, arity(info, dialect)));
        }
    }
    let mut globals: Globals = names.into_iter().collect();
    signatures.into_iter().for_each(|(path, arity)| globals.set_arity(path, arity));
    globals
}

fn arity(info: &NativeInfo, dialect: Dialect) -> Arity {
    let parameters = (info.parameters)();
    let count = |presence| parameters.iter().filter(|it| it.presence == presence).count();
    // A declaration that both dialects share leaves out what only Lua may pass, such as `lax`.
    let limit = (count(Presence::Rest) == 0 && !dialect.is_lua()).then_some(parameters.len());
    Arity { required: count(Presence::Required), limit }
}
