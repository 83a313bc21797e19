//! Expressions.

use std::{mem, slice};

use neyuki_messages::syntax;

use super::Parser;
use super::operator::{LOOSEST, Precedence, UNARY, binary_operator, unary_operator};
use crate::ast::*;
use crate::{Span, TokenKind as T};

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Expr<'a> {
        self.tighter_than(LOOSEST)
    }

    pub(super) fn expressions(&mut self) -> &'a [Expr<'a>] {
        let first = self.expression();
        self.comma_list(first, Self::expression)
    }

    /// Parses an expression whose operators all bind more tightly than `floor`.
    fn tighter_than(&mut self, floor: Precedence) -> Expr<'a> {
        let outer_deepest = mem::replace(&mut self.deepest, self.context.depth);
        let mut expression = self.operand();
        while let Some((_, precedence)) = binary_operator(self.token.kind)
            && precedence > floor
        {
            expression = self.chain(expression, precedence);
        }
        self.deepest = self.deepest.max(outer_deepest);
        expression
    }

    fn chain(&mut self, first: Expr<'a>, precedence: Precedence) -> Expr<'a> {
        let first_deepest = self.deepest + 1;
        self.context.depth += 1;
        let links = self.list(|parser| {
            let (operator, _) =
                binary_operator(parser.token.kind).filter(|found| found.1 == precedence)?;
            let operator_at = parser.advance().span.start;
            parser.reach(first_deepest);
            Some(Link { operator, operator_at, operand: parser.tighter_than(precedence) })
        });
        self.context.depth -= 1;
        let span = self.span_from(first.span.start);
        Expr { kind: ExprKind::Binary(self.arena.alloc(Chain { first, links })), span }
    }

    #[inline]
    fn operand(&mut self) -> Expr<'a> {
        let token = self.token;
        let kind = match token.kind {
            T::Name | T::OpenParen => return self.suffixed(),
            T::Number => ExprKind::Number(self.text(token)),
            T::String => ExprKind::String(self.lexer.string_value(self.arena.0)),
            T::Nil => ExprKind::Nil,
            T::True => ExprKind::Boolean(true),
            T::False => ExprKind::Boolean(false),
            T::Ellipsis if self.context.is_variadic => ExprKind::Varargs,
            _ => return self.compound_operand(),
        };
        self.advance();
        Expr { kind, span: token.span }
    }

    fn compound_operand(&mut self) -> Expr<'a> {
        let token = self.token;
        let kind = match (token.kind, unary_operator(token.kind)) {
            (_, Some(operator)) => {
                self.advance();
                let operand = self.nested(|parser| parser.tighter_than(UNARY));
                ExprKind::Unary(operator, self.arena.alloc(operand))
            }
            (T::OpenBrace, _) => ExprKind::Table(self.table()),
            (T::Function, _) => {
                self.advance();
                ExprKind::Function(self.function(token, self.token.span, false))
            }
            (T::Template | T::TemplateHead, _) => ExprKind::Interpolated(self.template()),
            (T::Ellipsis, _) => {
                self.fail(syntax::varargs_unavailable());
                ExprKind::Error
            }
            _ => return self.primary(),
        };
        Expr { kind, span: self.span_from(token.span.start) }
    }

    fn template(&mut self) -> &'a [Expr<'a>] {
        let mut parts = Vec::new();
        loop {
            let text = self.lexer.string_value(self.arena.0);
            let token = self.advance();
            if !text.is_empty() {
                parts.push(Expr { kind: ExprKind::String(text), span: token.span });
            }
            if !matches!(token.kind, T::TemplateHead | T::TemplateMiddle) {
                return self.arena.slice(parts.into_iter());
            }
            let hole = self.enclosed(Self::expression);
            parts.push(Expr {
                span: hole.span,
                kind: ExprKind::Parenthesized(self.arena.alloc(hole)),
            });
            if !self.at(T::TemplateMiddle) && !self.at(T::TemplateTail) {
                self.fail(syntax::expected(T::TemplateTail.label()));
            }
        }
    }

    fn table(&mut self) -> &'a [Field<'a>] {
        self.bracketed(T::CloseBrace, |parser| {
            parser.items(T::CloseBrace, &[T::Comma, T::Semicolon], Self::field)
        })
    }

    fn field(&mut self) -> Field<'a> {
        let key = if self.at(T::OpenBracket) {
            Key::Computed(self.index())
        } else if self.at_word() && self.lexer.is_before_assign() {
            Key::Named(self.word())
        } else {
            return Field { key: Key::Positional, value: self.expression() };
        };
        self.expect(T::Assign);
        Field { key, value: self.expression() }
    }

    fn index(&mut self) -> &'a Expr<'a> {
        self.advance();
        let key = self.enclosed(Self::expression);
        self.expect(T::CloseBracket);
        self.arena.alloc(key)
    }

    #[inline]
    fn primary(&mut self) -> Expr<'a> {
        let start = self.token.span.start;
        let kind = match self.token.kind {
            T::Name => ExprKind::Name(self.name()),
            T::OpenParen => {
                let inner = self.bracketed(T::CloseParen, Self::expression);
                ExprKind::Parenthesized(self.arena.alloc(inner))
            }
            _ => {
                self.fail(syntax::unexpected_symbol());
                ExprKind::Error
            }
        };
        Expr { kind, span: self.span_from(start) }
    }

    pub(super) fn suffixed(&mut self) -> Expr<'a> {
        let base = self.primary();
        let suffixes = self.list(Self::suffix);
        let Some(last) = suffixes.last() else { return base };
        let span = Span::new(base.span.start, last.span.end);
        Expr { kind: ExprKind::Suffixed(self.arena.alloc(Suffixed { base, suffixes })), span }
    }

    #[inline]
    pub(super) fn suffix(&mut self) -> Option<Suffix<'a>> {
        while !self.is_lua && self.at(T::OpenBracket) && self.at_note() {
            self.skip_note();
        }
        let start = self.token.span.start;
        let kind = match self.token.kind {
            T::Dot => {
                self.advance();
                SuffixKind::Field(self.word())
            }
            T::OpenBracket => SuffixKind::Index(self.index()),
            T::Colon if !self.context.in_case_header || self.at_method_in_header() => {
                SuffixKind::Method(self.method_call())
            }
            _ if self.at_arguments() => SuffixKind::Call(self.arguments()),
            _ => return None,
        };
        Some(Suffix { kind, span: self.span_from(start) })
    }

    fn method_call(&mut self) -> &'a MethodCall<'a> {
        self.advance();
        let name = self.word();
        let open_at = self.token.span.start;
        if !self.at_arguments() {
            self.fail(syntax::arguments_expected());
        }
        self.arena.alloc(MethodCall { name, arguments: self.arguments(), open_at })
    }

    #[inline]
    fn at_arguments(&self) -> bool {
        self.at(T::OpenParen)
            || (self.at(T::OpenBrace) || self.token.kind.starts_string())
                && (self.is_lua || !self.at_line_start())
    }

    fn arguments(&mut self) -> &'a [Expr<'a>] {
        if !self.at(T::OpenParen) {
            return slice::from_ref(self.arena.alloc(self.operand()));
        }
        self.bracketed(T::CloseParen, |parser| {
            if parser.at(T::CloseParen) { &[] } else { parser.expressions() }
        })
    }

    /// Whether the `[` at the cursor opens a citation note such as `[cite: 3, 4]`.
    fn at_note(&self) -> bool {
        if !self.lexer.may_continue_with(b'c') {
            return false;
        }
        let mut ahead = self.lexer.fork();
        self.is_contextual(ahead.token(), "cite")
            && ahead.token().kind == T::Colon
            && ahead.token().kind == T::Number
    }

    fn skip_note(&mut self) {
        for kind in [T::OpenBracket, T::Name, T::Colon, T::Number] {
            self.expect(kind);
        }
        while self.eat(T::Comma) {
            self.expect(T::Number);
        }
        self.expect(T::CloseBracket);
    }
}
