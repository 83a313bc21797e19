//! `neyuki fmt`.

use std::path::Path;

use neyuki_syntax::Diagnostic;

use crate::arguments::Fmt;
use crate::exit::{self, Exit, Result};
use crate::source::Source;
use crate::{files, report};

pub fn fmt(arguments: &Fmt) -> Result {
    exit::each(files::sources(&arguments.paths, usize::MAX)?, |path| format(&path, arguments))
}

fn format(path: &Path, arguments: &Fmt) -> Result {
    let source = Source::read(path, arguments.language.dialect)?;
    let formatted = neyuki_fmt::format(&source.bytes, source.dialect).map_err(|errors| {
        let errors: Vec<_> = errors.iter().map(Diagnostic::from).collect();
        report::diagnostics(&source.file(), &errors);
        Exit::Reported
    })?;
    if source.path().is_none() && !arguments.check {
        files::print(formatted)
    } else if formatted == source.bytes {
        Ok(())
    } else if arguments.check {
        files::print(format!("Diff in {}\n", source.label()))?;
        Err(Exit::Reported)
    } else {
        files::write(path, &formatted)?;
        files::print(format!("Formatted {}\n", source.label()))
    }
}
