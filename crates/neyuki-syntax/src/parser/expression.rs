//! Expressions.

use std::{mem, slice};

use neyuki_messages::syntax;

use super::operator::{LOOSEST, Precedence, UNARY, binary_operator, unary_operator};
use super::{Parser, mention};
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
        // Most expressions are one token, which is then written once, in the place where it stays.
        let span = self.token.span;
        if self.at(T::Name) {
            let symbol = self.symbol();
            if !self.token.kind.may_start_suffix() && self.precedence() <= floor {
                return mention(symbol, span);
            }
            self.operation(floor, |parser| parser.with_any_suffixes(mention(symbol, span)))
        } else if self.at(T::Number) {
            self.advance();
            if self.precedence() <= floor {
                return Expr { kind: ExprKind::Number, span };
            }
            self.operation(floor, |_| Expr { kind: ExprKind::Number, span })
        } else {
            self.operation(floor, Self::operand)
        }
    }

    /// Parses the `first` operand, and the operators after it that are tighter than `floor`.
    #[inline(never)]
    fn operation(
        &mut self,
        floor: Precedence,
        first: impl FnOnce(&mut Self) -> Expr<'a>,
    ) -> Expr<'a> {
        let outer_deepest = mem::replace(&mut self.deepest, self.context.depth);
        let mut expression = first(self);
        while self.precedence() > floor {
            expression = self.chain(expression, self.precedence());
        }
        self.deepest = self.deepest.max(outer_deepest);
        expression
    }

    /// That of the binary operator at the cursor; the loosest if there is none.
    #[inline]
    fn precedence(&self) -> Precedence {
        binary_operator(self.token.kind).map_or(LOOSEST, |(_, precedence)| precedence)
    }

    #[inline(never)]
    fn chain(&mut self, first: Expr<'a>, precedence: Precedence) -> Expr<'a> {
        let first_deepest = self.deepest + 1;
        self.context.depth += 1;
        let link = self.link(first_deepest);
        let links = self.list_while(
            link,
            |parser| parser.precedence() == precedence,
            |parser| parser.link(first_deepest),
        );
        self.context.depth -= 1;
        let span = self.span_from(first.span.start);
        Expr { kind: ExprKind::Binary(self.arena.alloc(Chain { first, links })), span }
    }

    /// Parses the binary operator at the cursor, which pushes what precedes it down to `depth`.
    #[inline(always)]
    fn link(&mut self, depth: u32) -> Link<'a> {
        let token = self.advance();
        let (operator, precedence) = binary_operator(token.kind).expect("the caller has seen one");
        self.reach(depth);
        Link { operator, operator_at: token.span.start, operand: self.tighter_than(precedence) }
    }

    /// Any operand but a name or a numeral.
    #[inline(always)]
    fn operand(&mut self) -> Expr<'a> {
        let token = self.token;
        let kind = match token.kind {
            T::OpenParen => return self.suffixed(),
            T::String => ExprKind::String(self.arena.alloc(self.lexer.string_value(self.arena.0))),
            T::Nil => ExprKind::Nil,
            T::True => ExprKind::Boolean(true),
            T::False => ExprKind::Boolean(false),
            T::Ellipsis if self.context.is_variadic => ExprKind::Varargs,
            _ => return self.compound_operand(),
        };
        self.advance();
        Expr { kind, span: token.span }
    }

    #[inline(never)]
    fn compound_operand(&mut self) -> Expr<'a> {
        let token = self.token;
        let kind = match (token.kind, unary_operator(token.kind)) {
            (_, Some(operator)) => {
                self.advance();
                let operand = self.nested(|parser| parser.tighter_than(UNARY));
                ExprKind::Unary(operator, self.arena.alloc(operand))
            }
            (T::OpenBrace, _) => ExprKind::Table(self.arena.alloc(self.table())),
            (T::Function, _) => {
                self.advance();
                ExprKind::Function(self.function(token, self.token.span, false))
            }
            (T::Template | T::TemplateHead, _) => {
                ExprKind::Interpolated(self.arena.alloc(self.template()))
            }
            (T::Ellipsis, _) => {
                self.fail(syntax::varargs_unavailable());
                ExprKind::Error
            }
            _ => return self.parenthesized(),
        };
        Expr { kind, span: self.span_from(token.span.start) }
    }

    fn template(&mut self) -> &'a [Expr<'a>] {
        let mut parts = Vec::new();
        loop {
            let text = self.lexer.string_value(self.arena.0);
            let token = self.advance();
            if !text.is_empty() {
                parts.push(Expr {
                    kind: ExprKind::String(self.arena.alloc(text)),
                    span: token.span,
                });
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

    fn parenthesized(&mut self) -> Expr<'a> {
        let start = self.token.span.start;
        let kind = if self.at(T::OpenParen) {
            let inner = self.bracketed(T::CloseParen, Self::expression);
            ExprKind::Parenthesized(self.arena.alloc(inner))
        } else {
            self.fail(syntax::unexpected_symbol());
            ExprKind::Error
        };
        Expr { kind, span: self.span_from(start) }
    }

    #[inline(always)]
    pub(super) fn suffixed(&mut self) -> Expr<'a> {
        let span = self.token.span;
        let base =
            if self.at(T::Name) { mention(self.symbol(), span) } else { self.parenthesized() };
        self.with_any_suffixes(base)
    }

    #[inline(always)]
    fn with_any_suffixes(&mut self, base: Expr<'a>) -> Expr<'a> {
        if self.token.kind.may_start_suffix() { self.with_suffixes(base) } else { base }
    }

    #[inline(never)]
    fn with_suffixes(&mut self, base: Expr<'a>) -> Expr<'a> {
        let suffixes =
            self.list(
                |parser| if parser.token.kind.may_start_suffix() { parser.suffix() } else { None },
            );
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
            return self.literal_argument();
        }
        self.bracketed(T::CloseParen, |parser| {
            if parser.at(T::CloseParen) { &[] } else { parser.expressions() }
        })
    }

    #[inline(never)]
    fn literal_argument(&mut self) -> &'a [Expr<'a>] {
        slice::from_ref(self.arena.alloc(self.operand()))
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
