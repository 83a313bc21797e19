//! The formatter. It rewrites only the white space at the ends of lines, and blank lines.
//!
//! ```
//! use neyuki_syntax::Dialect;
//!
//! let tidy = neyuki_fmt::format(b"if ready then  \ngo( 1 )\n\n\nend", Dialect::Neyuki);
//! assert_eq!(tidy.unwrap(), b"if ready then\n    go( 1 )\n\nend\n");
//! ```
#![forbid(unsafe_code)]

mod indentation;
mod regions;

use std::iter;

use indentation::Indentation;
use neyuki_syntax::{Arena, Dialect, SyntaxError, TokenKind, line_break_length, parse, tokens};

const INDENT: usize = 4;
/// Two line breaks in a row leave one blank line.
const MAX_LINE_BREAKS: usize = 2;

/// The formatted text of `source`, which keeps its kind of line break.
///
/// # Errors
///
/// A text with syntax errors is not formatted, since its blocks would be guesses.
pub fn format(source: &[u8], dialect: Dialect) -> Result<Vec<u8>, Vec<SyntaxError>> {
    let arena = Arena::new();
    let chunk = parse(&arena, source, dialect);
    if !chunk.errors.is_empty() {
        return Err(chunk.errors);
    }
    let mut indentation = Indentation::new(regions::of(&chunk));
    let line_break = last_line_break(source);
    let mut out = Vec::with_capacity(source.len());
    let mut previous_end = 0;
    for token in tokens(source, dialect) {
        let gap = &source[previous_end..token.span.start as usize];
        let line_breaks = if out.is_empty() { 0 } else { count_line_breaks(gap) };
        if line_breaks > 0 || out.is_empty() {
            out.extend(iter::repeat_n(line_break, line_breaks).flatten());
            out.extend(iter::repeat_n(b' ', INDENT * indentation.start_line(token.span.start)));
        } else {
            out.extend_from_slice(gap);
        }
        let text = &source[token.span.range()];
        out.extend_from_slice(if token.kind == TokenKind::Comment {
            text.trim_ascii_end()
        } else {
            text
        });
        previous_end = token.span.end as usize;
    }
    if !out.is_empty() {
        out.extend_from_slice(line_break);
    }
    Ok(out)
}

/// The last line break decides, because it is one that a second run finds unchanged.
fn last_line_break(source: &[u8]) -> &'static [u8] {
    match source.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).map(|at| &source[..=at]) {
        Some([.., b'\r', b'\n']) => b"\r\n",
        Some([.., b'\r']) => b"\r",
        _ => b"\n",
    }
}

fn count_line_breaks(mut gap: &[u8]) -> usize {
    let mut count = 0;
    while !gap.is_empty() && count < MAX_LINE_BREAKS {
        let length = line_break_length(gap);
        count += usize::from(length > 0);
        gap = &gap[length.max(1)..];
    }
    count
}
