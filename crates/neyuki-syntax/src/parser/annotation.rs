//! Finds where a type annotation ends. What it says is for `types` to read.

use neyuki_messages::syntax;

use super::Parser;
use crate::ast::{MAX_NESTING, Type};
use crate::{Span, Token, TokenKind as T, types};

impl<'a> Parser<'a, '_> {
    /// Parses `: type`, if that is what follows.
    #[inline]
    pub(super) fn annotation(&mut self) -> Option<&'a Type<'a>> {
        if self.is_lua || !self.at(T::Colon) {
            return None;
        }
        self.has_annotations = true;
        let span = self.skip_annotation();
        let parsed = types::parse_span(self.arena.0, self.source, span);
        if parsed.is_none() {
            self.complain(syntax::too_deep(MAX_NESTING), span);
        }
        Some(self.arena.alloc(parsed?))
    }

    fn skip_annotation(&mut self) -> Span {
        let mut previous = self.advance();
        let start = self.token.span.start;
        let mut depth = 0_u32;
        while !(depth == 0 && self.ends_annotation(previous)) {
            match self.token.kind {
                T::EndOfInput | T::Malformed => {
                    self.fail(syntax::expected("type"));
                    break;
                }
                kind if kind.opens_bracket() => depth += 1,
                kind if kind.closes_bracket() => depth = depth.saturating_sub(1),
                _ => {}
            }
            previous = self.advance();
        }
        self.span_from(start)
    }

    /// Whether an annotation with no open bracket ends before the token at the cursor.
    fn ends_annotation(&self, previous: Token) -> bool {
        let is_boundary = match self.token.kind {
            T::EndOfInput => previous.kind != T::Colon,
            T::Assign | T::Comma | T::CloseParen | T::Semicolon => true,
            T::Nil | T::True | T::False | T::Function => false,
            T::Name => {
                previous.kind.is_word()
                    || matches!(self.text(previous), [.., b')' | b']' | b'}' | b'?'])
            }
            kind => kind.is_word(),
        };
        is_boundary
            || self.at_line_start() && !matches!(previous.kind, T::Colon | T::Pipe | T::Arrow)
    }
}
