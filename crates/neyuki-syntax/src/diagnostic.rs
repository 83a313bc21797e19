//! Reports about source text, and how they look in a terminal.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::{LineIndex, Position, Span, SyntaxError};

/// How many bytes of a long line are shown on each side of where a diagnostic starts.
const CONTEXT_BYTES: usize = 200;

/// Something to tell the author of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// Its code, such as `E0001`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The text at fault.
    pub span: Span,
    /// What might mend it.
    pub help: Option<String>,
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program may not run.
    Error,
    /// The program may run, but looks mistaken.
    Warning,
    /// The program failed while it ran.
    RuntimeError,
}

impl Severity {
    /// The words that open a report.
    pub fn label(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::RuntimeError => "runtime error",
        }
    }
}

impl From<&SyntaxError> for Diagnostic {
    fn from(error: &SyntaxError) -> Self {
        let message = error.message.clone();
        Self { severity: Severity::Error, code: "E0050", message, span: error.span, help: None }
    }
}

/// A named text that diagnostics point into.
///
/// ```
/// use neyuki_syntax::{Arena, Diagnostic, Dialect, SourceFile, parse};
///
/// let source = b"local = 1";
/// let error = Diagnostic::from(&parse(&Arena::new(), source, Dialect::Lua).errors[0]);
/// let report = SourceFile::new("demo.lua", source).render(&error, false);
/// assert!(report.starts_with("error[E0050]: <name> expected near '='\n --> demo.lua:1:7"));
/// ```
#[derive(Debug)]
pub struct SourceFile<'a> {
    name: &'a str,
    text: &'a [u8],
    lines: LineIndex,
}

impl<'a> SourceFile<'a> {
    /// Indexes `text`, which reports will call `name`.
    pub fn new(name: &'a str, text: &'a [u8]) -> Self {
        Self { name, text, lines: LineIndex::new(text) }
    }

    /// The line and column of `offset` as people count them: the column in characters.
    pub fn locate(&self, offset: u32) -> Position {
        let Position { line, column } = self.lines.position(offset);
        let before = self.text.get(Span::new(offset + 1 - column, offset).range());
        let characters = String::from_utf8_lossy(before.unwrap_or_default()).chars().count();
        Position { line, column: characters as u32 + 1 }
    }

    /// The empty span at `position`, whose column counts bytes, if the text has that line.
    pub fn span_at(&self, position: Position) -> Option<Span> {
        let start = self.lines.line_start(position.line)?;
        let length = line_length(&self.text[start as usize..]) as u32;
        let offset = start + position.column.saturating_sub(1).min(length);
        Some(Span::new(offset, offset))
    }

    /// The report for `diagnostic`: its message, location, first line underlined, and help.
    pub fn render(&self, diagnostic: &Diagnostic, has_colour: bool) -> String {
        let level = match diagnostic.severity {
            Severity::Warning => Level::WARNING,
            severity => Level::ERROR.with_name(severity.label()),
        };
        let start = diagnostic.span.start.min(self.text.len() as u32);
        let Position { line, column } = self.locate(start);
        let (excerpt, marked, is_from_line_start) = self.excerpt(Span { start, ..diagnostic.span });
        let mut group = annotate_snippets::Group::with_title(
            level.primary_title(&diagnostic.message).id(diagnostic.code),
        );
        let mut snippet = Snippet::source(&excerpt).line_start(line as usize).fold(false);
        if is_from_line_start {
            snippet = snippet.path(self.name);
        } else {
            let origin = Origin::path(self.name).line(line as usize).char_column(column as usize);
            group = group.element(origin);
        }
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
        group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }

    /// The text around the start of `span`, where `span` lies in it, and whether it starts a line.
    fn excerpt(&self, span: Span) -> (String, std::ops::Range<usize>, bool) {
        let start = span.start as usize;
        let line_start = start + 1 - self.lines.position(span.start).column as usize;
        let from = line_start.max(start.saturating_sub(CONTEXT_BYTES));
        let to = start + line_length(&self.text[start..self.text.len().min(start + CONTEXT_BYTES)]);
        let end = (span.end as usize).clamp(start, to);
        let [before, marked, after] = [from..start, start..end, end..to]
            .map(|part| String::from_utf8_lossy(&self.text[part]));
        let range = before.len()..before.len() + marked.len();
        ([before, marked, after].concat(), range, from == line_start)
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}
