//! What the command writes to standard error. Colour follows the terminal and `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::AnsiColor;
use neyuki_compiler::is_bytecode;
use neyuki_syntax::{Diagnostic, Position, Severity, SourceFile, read_source};
use neyuki_vm::{TraceEntry, Traceback, chunk_label};

use crate::source::Source;

const RUNTIME_ERROR_CODE: &str = "E0200";

/// Writes a line. If standard error is gone there is nobody left to tell, so this cannot fail.
pub fn line(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Reports a failure that has no place in a script.
pub fn error(message: impl Display) {
    titled("error", message);
}

/// Reports findings about `file`.
pub fn diagnostics(file: &SourceFile, diagnostics: &[Diagnostic]) {
    let has_colour = has_colour();
    for diagnostic in diagnostics {
        line(format_args!("{}\n", file.render(diagnostic, has_colour)));
    }
}

/// Reports an uncaught error. `entry` is the script that was run, which may not be in a file.
pub fn runtime_error(message: &str, traceback: &Traceback, entry: &Source) {
    let culprit = traceback.entries.iter().find(|frame| frame.chunk.is_some());
    if let Some(snippet) = culprit.and_then(|frame| snippet(message, frame, entry)) {
        line(snippet);
    } else {
        titled(&format!("{}[{RUNTIME_ERROR_CODE}]", Severity::RuntimeError.label()), message);
        if let Some(frame) = culprit.filter(|frame| frame.line > 0) {
            line(format_args!(" --> {}:{}", place(frame), frame.column));
        }
    }
    backtrace(traceback);
}

/// The message over the line that `frame` is at, if its text is to be had.
fn snippet(message: &str, frame: &TraceEntry, entry: &Source) -> Option<String> {
    let chunk_name = frame.chunk.as_deref()?;
    let read;
    let text = if chunk_name == entry.chunk_name && !is_bytecode(&entry.bytes) {
        &entry.bytes
    } else {
        read = read_source(chunk_name.strip_prefix('@')?).ok()?;
        &read
    };
    let file = SourceFile::new(&chunk_name[1..], text);
    let diagnostic = Diagnostic {
        severity: Severity::RuntimeError,
        code: RUNTIME_ERROR_CODE,
        message: message.into(),
        span: file.span_at(Position { line: frame.line, column: frame.column })?,
        help: None,
    };
    Some(file.render(&diagnostic, has_colour()))
}

/// Lists the calls that were in progress.
pub fn backtrace(traceback: &Traceback) {
    if !traceback.entries.is_empty() {
        line("stack backtrace:");
    }
    let mut next_level = 0;
    for frame in &traceback.entries {
        if frame.level > next_level {
            line(format_args!("      ... {} more calls", frame.level - next_level));
        }
        line(format_args!("{:>4}: {} at {}", frame.level, frame.name, place(frame)));
        next_level = frame.level + 1;
    }
}

fn place(frame: &TraceEntry) -> String {
    let Some(chunk) = &frame.chunk else { return "[native]".into() };
    // Lua's labels cut a long path short, which would keep an editor from finding the file.
    let label = chunk.strip_prefix('@').map_or(chunk_label(chunk, frame.dialect), str::to_owned);
    if frame.line == 0 { label } else { format!("{label}:{}", frame.line) }
}

fn titled(title: &str, message: impl Display) {
    let style =
        if has_colour() { AnsiColor::BrightRed.on_default().bold() } else { <_>::default() };
    line(format_args!("{style}{title}{style:#}: {message}"));
}

fn has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}
