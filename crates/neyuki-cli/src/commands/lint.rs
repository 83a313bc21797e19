//! `neyuki lint`.

use neyuki_check::{Scrutiny, check};
use neyuki_syntax::{Arena, Diagnostic, Severity, SourceFile, parse};
use serde_json::{Value, json};

use crate::arguments::Lint;
use crate::checking::KnownGlobals;
use crate::exit::{self, Exit, Result};
use crate::source::Source;
use crate::{files, report};

pub fn lint(arguments: &Lint) -> Result {
    let mut linter = Linter {
        known: KnownGlobals::with_definitions(&arguments.definitions)?,
        json: arguments.json.then(Vec::new),
        names_files: false,
    };
    let dialect = arguments.language.dialect;
    let verdict = if arguments.stdin {
        let label = arguments.paths.first().map(|path| path.as_path());
        linter.lint(&Source::read_stdin(label, dialect)?)
    } else {
        let paths = files::sources(&arguments.paths, usize::MAX)?;
        linter.names_files = paths.len() > 1 || paths != arguments.paths;
        exit::each(paths, |path| linter.lint(&Source::read(&path, dialect)?))
    };
    if let Some(findings) = linter.json {
        files::print(format!("{}\n", Value::Array(findings)))?;
    }
    verdict
}

struct Linter {
    known: KnownGlobals,
    /// The findings so far, if they are to be printed as JSON.
    json: Option<Vec<Value>>,
    /// Whether each JSON finding must say which file it is about.
    names_files: bool,
}

impl Linter {
    fn lint(&mut self, source: &Source) -> Result {
        let arena = Arena::new();
        let chunk = parse(&arena, &source.bytes, source.dialect);
        let findings = check(&chunk, self.known.of(source.dialect), Scrutiny::Lints);
        let file = source.file();
        if let Some(json) = &mut self.json {
            let name = self.names_files.then(|| source.label());
            json.extend(findings.iter().map(|finding| to_json(finding, &file, name)));
        } else if findings.is_empty() {
            files::print(format!("No issues found in '{}'.\n", source.label()))?;
        } else {
            report::diagnostics(&file, &findings);
        }
        let has_errors = findings.iter().any(|finding| finding.severity == Severity::Error);
        if has_errors { Err(Exit::Reported) } else { Ok(()) }
    }
}

fn to_json(finding: &Diagnostic, file: &SourceFile, name: Option<&str>) -> Value {
    let (start, end) = (file.locate(finding.span.start), file.locate(finding.span.end));
    let mut object = json!({
        "severity": finding.severity.label(),
        "code": finding.code,
        "message": finding.message,
        "line": start.line,
        "column": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    });
    for (key, text) in [("help", finding.help.as_deref()), ("file", name)] {
        if let Some(text) = text {
            object[key] = text.into();
        }
    }
    object
}
