//! Syntax errors, and the way they quote the token at fault.

use neyuki_messages::{Message, syntax};

use crate::lexer::{Lexer, first_character};
use crate::{Arena, Dialect, LineIndex, Span, Token, TokenKind};

/// Past this many errors, the rest are unlikely to help.
pub(crate) const MAX_ERRORS: usize = 20;

/// A reason why a text is no program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// What is wrong, without a position. Lua's wording puts `chunk:line: ` before it.
    pub message: String,
    /// The text at fault.
    pub span: Span,
    /// The line that Lua would name.
    pub line: u32,
    /// Whether more input could mend it.
    pub is_unfinished: bool,
}

/// An error, with the place at which a single pass over the source would notice it.
pub(crate) struct Problem {
    pub(crate) message: Message,
    pub(crate) span: Span,
    pub(crate) noticed_at: u32,
    pub(crate) is_unfinished: bool,
}

impl Problem {
    /// Blames `token`, which `lexer` has just read. A malformed token has its own complaint.
    pub(crate) fn near(problem: Message, token: Token, lexer: &Lexer<'_>, source: &[u8]) -> Self {
        let text = &source[token.span.range()];
        let (problem, near, noticed_at) = match (token.kind, &lexer.fault) {
            (TokenKind::Malformed, Some(fault)) => {
                (fault.problem.clone(), fault.near.as_deref().map(quote), fault.at)
            }
            (TokenKind::EndOfInput, _) => (problem, None, token.span.end),
            (TokenKind::Stray, _) => (problem, Some(quote_stray(text[0])), token.span.end),
            (TokenKind::String, _) => (problem, Some(quote_string(text)), token.span.end),
            _ => (problem, Some(quote(text)), token.span.end),
        };
        let dialect = lexer.dialect();
        let is_unfinished = near.is_none();
        let near = near.as_deref().unwrap_or(TokenKind::EndOfInput.label());
        let mut message = syntax::near(problem.text(dialect), near);
        if let Some(character) = first_character(text).filter(|first| !first.is_ascii()) {
            message = syntax::foreign_character(message, character, describe(character));
        }
        Self { message, span: token.span, noticed_at, is_unfinished }
    }

    pub(crate) fn into_error(self, dialect: Dialect, lines: &LineIndex) -> SyntaxError {
        SyntaxError {
            message: self.message.text(dialect),
            span: self.span,
            line: lines.line(if dialect.is_lua() { self.noticed_at } else { self.span.start }),
            is_unfinished: self.is_unfinished,
        }
    }
}

fn quote(text: &[u8]) -> String {
    let before_nul = text.split(|&byte| byte == 0).next().unwrap_or_default();
    format!("'{}'", String::from_utf8_lossy(before_nul))
}

fn quote_stray(byte: u8) -> String {
    if byte.is_ascii_graphic() { quote(&[byte]) } else { format!("'<\\{byte}>'") }
}

/// Lua shows a string's value between its delimiters.
fn quote_string(text: &[u8]) -> String {
    let mut lexer = Lexer::starting_at(text, Dialect::Lua, 0);
    if lexer.token().kind != TokenKind::String {
        return quote(text);
    }
    let delimiter = match text {
        [b'[', rest @ ..] => 2 + rest.iter().take_while(|&&byte| byte == b'=').count(),
        _ => 1,
    };
    let arena = Arena::new();
    let parts = [&text[..delimiter], lexer.string_value(&arena), &text[text.len() - delimiter..]];
    quote(&parts.concat())
}

/// Names the characters that word processors and web pages slip into code.
fn describe(character: char) -> String {
    let name = match character {
        '\u{2018}'..='\u{201F}' => " typographic quote",
        '\u{A0}' | '\u{2007}' | '\u{202F}' => " no-break space",
        '\u{200B}' | '\u{FEFF}' => " zero-width space",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => " typographic dash",
        _ => "",
    };
    format!("U+{:04X}{name}", u32::from(character))
}
