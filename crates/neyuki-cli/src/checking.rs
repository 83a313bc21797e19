//! What the static checker is told about the world outside a file.

use neyuki_check::{Globals, Scrutiny, check};
use neyuki_syntax::{Chunk, SourceFile};
use neyuki_vm::{Cx, Dialect};

/// Judges a file that `require` found, knowing the globals that have been made so far.
pub fn check_module(cx: Cx, chunk: &Chunk, path: &str) -> Result<(), String> {
    let entries = cx.existing_globals(Dialect::Neyuki).into_iter().flat_map(|it| it.entries(cx));
    let globals: Globals =
        entries.filter_map(|(name, _)| Some(name.as_string()?.to_text())).collect();
    match check(chunk, &globals, Scrutiny::Errors).first() {
        Some(error) => Err(SourceFile::new(path, chunk.source).render(error, false)),
        None => Ok(()),
    }
}
