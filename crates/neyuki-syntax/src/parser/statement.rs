//! Blocks, control flow and assignments.

use std::cell::Cell;

use neyuki_messages::syntax;

use super::Parser;
use super::operator::compound_operator;
use crate::ast::*;
use crate::{Span, TokenKind as T};

impl<'a> Parser<'a, '_> {
    pub(super) fn main_block(&mut self) -> Block<'a> {
        let statements = self.list(|parser| {
            loop {
                if let Some(statement) = parser.next_statement() {
                    return Some(statement);
                }
                if parser.at(T::EndOfInput) {
                    return None;
                }
                parser.reject_trailing_text();
            }
        });
        Block { statements, span: Span::new(0, self.source.len() as u32) }
    }

    fn reject_trailing_text(&mut self) {
        let start = self.token.span.start;
        self.fail(syntax::expected(T::EndOfInput.label()));
        self.context.has_returned = false;
        self.recover(start);
    }

    pub(super) fn block(&mut self) -> Block<'a> {
        self.block_or_arm(false)
    }

    pub(super) fn block_or_arm(&mut self, in_arm: bool) -> Block<'a> {
        let start = self.previous_end;
        let statements = self.enclosed(|parser| {
            parser.context.in_arm = in_arm;
            parser.list(Self::next_statement)
        });
        Block { statements, span: Span::new(start, self.token.span.start) }
    }

    fn next_statement(&mut self) -> Option<Statement<'a>> {
        if self.context.has_returned {
            return None;
        }
        while self.eat(T::Semicolon) {}
        if self.token.kind.closes_block() || self.context.in_arm && self.at_arm() {
            return None;
        }
        let start = self.token.span.start;
        let kind = self.statement();
        let span = self.span_from(start);
        if self.halted_at.is_some() {
            self.recover(start);
        }
        Some(Statement { kind, span })
    }

    fn statement(&mut self) -> StatementKind<'a> {
        match self.token.kind {
            T::Local | T::Const | T::Global => self.declaration(),
            T::Function if self.is_lua || self.peek().kind != T::OpenParen => {
                self.function_statement(Modifiers::default())
            }
            T::If => self.if_statement(),
            T::While => self.while_loop(),
            T::For => self.for_loop(),
            T::Repeat => self.repeat_loop(),
            T::Do => self.do_block(),
            T::Return => self.return_statement(),
            T::Break => self.keyword_statement(StatementKind::Break),
            T::Continue => self.keyword_statement(StatementKind::Continue),
            T::Goto => StatementKind::Goto(self.label()),
            T::DoubleColon => self.label_statement(),
            T::Name if !self.is_lua => self.statement_at_name(),
            _ => self.expression_statement(),
        }
    }

    /// Tells Neyuki's contextual keywords from variables of the same name.
    fn statement_at_name(&mut self) -> StatementKind<'a> {
        match self.text(self.token) {
            b"goto" if self.peek().kind == T::Name => StatementKind::Goto(self.label()),
            b"enum" if self.peek().kind == T::Name => self.enum_statement(),
            b"match" => self.match_statement().unwrap_or_else(|| self.expression_statement()),
            _ => self.expression_statement(),
        }
    }

    fn keyword_statement(&mut self, kind: StatementKind<'a>) -> StatementKind<'a> {
        self.advance();
        kind
    }

    /// Parses `goto` or `::`, and the name after it.
    fn label(&mut self) -> &'a Label {
        self.advance();
        let name = self.word_if(self.at(T::Name));
        self.arena.alloc(Label { name, id: Cell::default(), ends_block: Cell::new(false) })
    }

    fn label_statement(&mut self) -> StatementKind<'a> {
        let label = self.label();
        self.has_labels = true;
        self.expect(T::DoubleColon);
        StatementKind::Label(label)
    }

    fn do_block(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let block = self.block();
        self.close(T::End, opener);
        StatementKind::Do(self.arena.alloc(block))
    }

    fn if_statement(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let first = self.conditional(T::Then);
        let branches = self.list_while(
            first,
            |parser| parser.eat(T::ElseIf),
            |parser| parser.conditional(T::Then),
        );
        let otherwise = self.eat(T::Else).then(|| self.block());
        self.close(T::End, opener);
        StatementKind::If(self.arena.alloc(If { branches, otherwise }))
    }

    fn conditional(&mut self, keyword: T) -> Conditional<'a> {
        let condition = self.expression();
        self.expect(keyword);
        Conditional { condition, block: self.block() }
    }

    fn while_loop(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let body = self.conditional(T::Do);
        self.close(T::End, opener);
        StatementKind::While(self.arena.alloc(body))
    }

    fn repeat_loop(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let block = self.block();
        self.close(T::Until, opener);
        StatementKind::Repeat(self.arena.alloc(Conditional { condition: self.expression(), block }))
    }

    fn for_loop(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let name = self.name();
        let kind =
            if self.eat(T::Assign) { self.numeric_for(name) } else { self.generic_for(name) };
        self.close(T::End, opener);
        kind
    }

    fn numeric_for(&mut self, name: Name) -> StatementKind<'a> {
        let start = self.expression();
        self.expect(T::Comma);
        let limit = self.expression();
        let step = self.eat(T::Comma).then(|| self.expression());
        self.expect(T::Do);
        let block = self.block();
        StatementKind::NumericFor(self.arena.alloc(NumericFor { name, start, limit, step, block }))
    }

    fn generic_for(&mut self, first: Name) -> StatementKind<'a> {
        if !self.at(T::Comma) && !self.at(T::In) {
            self.fail(syntax::expected("'=' or 'in'"));
        }
        let names = self.comma_list(first, Self::name);
        self.expect(T::In);
        let values = self.expressions();
        self.expect(T::Do);
        let block = self.block();
        StatementKind::GenericFor(self.arena.alloc(GenericFor { names, values, block }))
    }

    fn return_statement(&mut self) -> StatementKind<'a> {
        self.advance();
        let values = if self.at_return_values() { self.expressions() } else { &[] };
        if self.is_lua {
            self.eat(T::Semicolon);
            self.context.has_returned = true;
        }
        StatementKind::Return(self.arena.alloc(values))
    }

    fn at_return_values(&self) -> bool {
        if self.is_lua {
            return !self.token.kind.closes_block() && !self.at(T::Semicolon);
        }
        let at_next_arm = self.context.in_arm
            && (self.is_contextual(self.token, "case")
                || self.is_contextual(self.token, "default") && self.peek().kind == T::Colon);
        self.token.kind.starts_expression() && !at_next_arm
    }

    fn expression_statement(&mut self) -> StatementKind<'a> {
        let first = if self.is_lua { self.suffixed() } else { self.expression() };
        match self.token.kind {
            T::Assign | T::Comma => self.assignment(first),
            T::CompoundAssign | T::Increment | T::Decrement => self.update(first),
            _ => {
                if self.is_lua && !first.is_call() {
                    self.fail(syntax::not_a_statement());
                }
                StatementKind::Expression(self.arena.alloc(first))
            }
        }
    }

    fn assignment(&mut self, first: Expr<'a>) -> StatementKind<'a> {
        self.require_target(&first);
        let targets = self.comma_list(first, |parser| {
            let target = parser.suffixed();
            parser.require_target(&target);
            target
        });
        self.expect(T::Assign);
        StatementKind::Assign(self.arena.alloc(Assignment { targets, values: self.expressions() }))
    }

    fn update(&mut self, target: Expr<'a>) -> StatementKind<'a> {
        self.require_target(&target);
        let operator = self.advance();
        let change = match compound_operator(self.text(operator)) {
            Some(operator) => Change::Apply(operator, self.expression()),
            None if operator.kind == T::Increment => Change::Increment,
            None => Change::Decrement,
        };
        let operator_at = operator.span.start;
        StatementKind::Update(self.arena.alloc(Update { target, operator_at, change }))
    }

    fn require_target(&mut self, target: &Expr<'a>) {
        if !matches!(target.kind, ExprKind::Name(_) | ExprKind::Suffixed(_)) || target.is_call() {
            self.fail(syntax::not_a_statement());
        }
    }
}
