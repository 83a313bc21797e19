//! Neyuki's `match` statement.

use neyuki_messages::syntax;

use super::{Parser, unresolved};
use crate::ast::*;
use crate::{Span, Token, TokenKind as T};

impl<'a> Parser<'a, '_> {
    /// Parses the statement at the word `match`, unless that is a variable here.
    pub(super) fn match_statement(&mut self) -> Option<StatementKind<'a>> {
        let opener = self.token;
        let subject = match self.peek().kind {
            T::OpenParen => self.parenthesized_subject()?,
            next if next.starts_expression() => {
                self.advance();
                self.expression()
            }
            _ => return None,
        };
        let arms = self.list(|parser| if parser.at_arm() { Some(parser.arm()) } else { None });
        self.close(T::End, opener);
        Some(StatementKind::Match(self.arena.alloc(Match { subject, arms })))
    }

    /// Tries `match (...)` as a statement, and backs up if no arm follows. The verdict is
    /// remembered, or nested calls would take exponential time.
    fn parenthesized_subject(&mut self) -> Option<Expr<'a>> {
        let token = self.token;
        if self.calls_of_match.contains(&token.span.start) {
            return None;
        }
        let lexer = self.lexer.fork();
        let (function_count, problem_count) = (self.function_count, self.problems.len());
        self.advance();
        let subject = self.expression();
        if self.at_arm() {
            return Some(subject);
        }
        self.calls_of_match.insert(token.span.start);
        self.problems.truncate(problem_count);
        (self.lexer, self.token, self.function_count) = (lexer, token, function_count);
        self.previous_end = token.span.start;
        self.halted_at = None;
        None
    }

    pub(super) fn at_arm(&self) -> bool {
        self.opens_arm(self.token)
    }

    fn opens_arm(&self, token: Token) -> bool {
        self.is_contextual(token, "case") || self.is_contextual(token, "default")
    }

    fn arm(&mut self) -> Arm<'a> {
        let keyword = self.advance();
        let is_case = self.is_contextual(keyword, "case");
        self.context.in_case_header = true;
        let pattern = is_case.then(|| self.pattern());
        let guard = if is_case && self.eat(T::If) { Some(self.expression()) } else { None };
        self.context.in_case_header = false;
        self.expect(T::Colon);
        let header = self.span_from(keyword.span.start);
        Arm { pattern, guard, header, block: self.block_or_arm(true) }
    }

    fn pattern(&mut self) -> Pattern<'a> {
        if self.token.kind.starts_literal() {
            return Pattern::Literal(self.expression());
        }
        if !(self.at(T::Name) || self.at_word() && self.peek().kind == T::OpenParen) {
            self.fail(syntax::expected("pattern"));
        }
        let first = self.word();
        match (self.eat(T::Dot).then(|| self.word()), self.at(T::OpenParen)) {
            (None, false) => Pattern::Bind(unresolved(first)),
            (Some(member), false) => Pattern::Member(unresolved(first), member),
            (None, true) => self.variant_pattern(None, first),
            (Some(variant), true) => self.variant_pattern(Some(first), variant),
        }
    }

    fn variant_pattern(&mut self, enumeration: Option<Word>, variant: Word) -> Pattern<'a> {
        let fields = self.bracketed(T::CloseParen, |parser| {
            if parser.at(T::CloseParen) {
                return &[][..];
            }
            let first = parser.pattern();
            parser.comma_list(first, Self::pattern)
        });
        Pattern::Variant { enumeration, variant, fields }
    }

    /// Whether the `:` at the cursor starts a method call rather than ends a `case` header.
    pub(super) fn at_method_in_header(&self) -> bool {
        let mut ahead = self.lexer.fork();
        let method = ahead.token();
        let mut token = ahead.token();
        if !method.kind.is_word()
            || method.span.start != self.token.span.end
            || token.kind != T::OpenParen
        {
            return false;
        }
        let mut depth = 0;
        let mut scanned_to = method.span.end;
        while !self.has_line_break(Span::new(scanned_to, token.span.start)) {
            match token.kind {
                T::Colon if depth == 0 => return true,
                T::EndOfInput => break,
                kind if depth == 0 && (kind == T::End || self.opens_arm(token)) => break,
                kind => depth += i64::from(kind.opens_bracket()) - i64::from(kind.closes_bracket()),
            }
            scanned_to = token.span.start;
            token = ahead.token();
        }
        false
    }
}
