//! Reporting errors, and finding a place to carry on after one.

use neyuki_messages::{Message, syntax};

use super::Parser;
use crate::TokenKind::{self, *};
use crate::error::{MAX_ERRORS, Problem};
use crate::{Span, Token};

impl Parser<'_, '_> {
    /// Blames the token at the cursor, and halts.
    #[cold]
    pub(super) fn fail(&mut self, problem: Message) {
        if self.halted_at.is_some() {
            return;
        }
        // After skipping text, a missing or spare `end` is more likely an echo than news.
        if self.problems.is_empty() || !self.token.kind.closes_block() {
            self.problems.push(Problem::near(problem, self.token, &self.lexer, self.source));
        }
        self.halted_at = Some(self.token);
        self.token.kind = EndOfInput;
    }

    #[cold]
    pub(super) fn fail_unclosed(&mut self, closer: TokenKind, opener: Token) {
        let line = self.lines.line(opener.span.start);
        if line == self.lines.line(self.token.span.end) {
            return self.fail(syntax::expected(closer.label()));
        }
        let opener = match opener.kind {
            Name => format!("'{}'", self.text(opener).escape_ascii()),
            kind => kind.label().to_owned(),
        };
        self.fail(syntax::unclosed(closer.label(), opener, line));
    }

    /// Reports a fault in `span` that leaves the parser in step with the source.
    #[cold]
    pub(super) fn complain(&mut self, message: Message, span: Span) {
        if self.halted_at.is_none() && self.problems.len() < MAX_ERRORS {
            let noticed_at = self.token.span.end;
            self.problems.push(Problem { message, span, noticed_at, is_unfinished: false });
        }
    }

    /// Leaves the halted state at the next line that, by its indentation, follows the statement
    /// at `start` or closes its block.
    #[cold]
    pub(super) fn recover(&mut self, start: u32) {
        let Some(token) = self.halted_at.filter(|_| self.problems.len() < MAX_ERRORS) else {
            return;
        };
        self.halted_at = None;
        self.token = token;
        let column = self.lines.position(start).column;
        while !self.at(EndOfInput) && !self.can_resume(start, column) {
            self.advance();
        }
    }

    fn can_resume(&self, start: u32, column: u32) -> bool {
        let Token { kind, span } = self.token;
        let is_past_error = self.problems.last().is_some_and(|last| last.span.start < span.start);
        let is_keyword_statement = matches!(
            kind,
            Local
                | Const
                | Global
                | Function
                | If
                | While
                | For
                | Repeat
                | Return
                | Break
                | Continue
        );
        if span.start <= start || !self.at_line_start() {
            return false;
        }
        let own_column = self.lines.position(span.start).column;
        if is_keyword_statement || kind == Name && is_past_error {
            own_column <= column
        } else {
            kind.closes_block() && own_column < column
        }
    }
}
