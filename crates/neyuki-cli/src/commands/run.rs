//! `neyuki run`.

use std::path::Path;

use neyuki_check::Globals;
use neyuki_stdlib::Options;

use crate::arguments::Run;
use crate::exit::Result;
use crate::machine::Machine;
use crate::source::Source;

pub fn run(arguments: &Run) -> Result {
    let dialect = arguments.language.dialect;
    let source = match (&arguments.code, arguments.words.first()) {
        (Some(code), _) => Source::inline(code.as_encoded_bytes(), dialect.unwrap_or_default()),
        (None, Some(path)) => Source::read(Path::new(path), dialect)?,
        (None, None) => Source::read_stdin(None, dialect)?,
    };
    let program = source.compile(Some(&Globals::default()))?;
    let script = source.chunk_name.strip_prefix('@').map(Path::new);
    let library = Options {
        args: arguments.words.iter().skip(arguments.code.is_none().into()).cloned().collect(),
        script_folder: script.and_then(Path::parent).map(Into::into),
        ..Options::default()
    };
    Machine::new(&arguments.vm, library)?.run(&program, &source)
}
