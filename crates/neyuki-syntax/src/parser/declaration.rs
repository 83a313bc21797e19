//! Declarations of variables, functions and enums.

use std::cell::Cell;
use std::slice;

use neyuki_messages::syntax;

use super::{Parser, mention, unresolved};
use crate::ast::*;
use crate::{Span, Token, TokenKind as T};

impl<'a> Parser<'a, '_> {
    /// Parses a statement that opens with `local`, `const` or `global`.
    pub(super) fn declaration(&mut self) -> StatementKind<'a> {
        let modifiers = self.modifiers();
        if self.at(T::Function) {
            return self.function_statement(modifiers);
        }
        let name = self.name();
        if !self.is_lua && self.at(T::Dot) {
            return self.field_declaration(name);
        }
        let mut has_close = false;
        let first = self.declared(name, modifiers, &mut has_close);
        let names = self.comma_list(first, |parser| {
            let name = parser.name();
            parser.declared(name, modifiers, &mut has_close)
        });
        let values = if self.eat(T::Assign) { self.expressions() } else { &[] };
        let declaration = self.arena.alloc(Declaration { names, values });
        if modifiers.is_global {
            self.globals.extend(names.iter().map(|declared| declared.name.symbol));
            StatementKind::Global(declaration)
        } else {
            StatementKind::Local(declaration)
        }
    }

    fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        loop {
            match self.token.kind {
                T::Local if !(self.is_lua && modifiers.is_local) => modifiers.is_local = true,
                T::Const => modifiers.is_const = true,
                T::Global => modifiers.is_global = true,
                _ => return modifiers,
            }
            self.advance();
        }
    }

    fn declared(&mut self, name: Name, modifiers: Modifiers, has_close: &mut bool) -> Declared<'a> {
        let attribute = if modifiers.is_const {
            Attribute::Const
        } else if self.is_lua && self.eat(T::Less) {
            self.attribute(has_close)
        } else {
            Attribute::None
        };
        Declared { name, attribute, annotation: self.annotation() }
    }

    fn attribute(&mut self, has_close: &mut bool) -> Attribute {
        let word = self.word();
        self.expect(T::Greater);
        match self.names.text(word.symbol) {
            "const" => Attribute::Const,
            "close" => {
                if std::mem::replace(has_close, true) {
                    self.complain(syntax::multiple_close(), word.span);
                }
                Attribute::Close
            }
            other => {
                self.complain(syntax::unknown_attribute(other), word.span);
                Attribute::None
            }
        }
    }

    /// Parses the rest of `const a.b = v`, which is a plain assignment.
    fn field_declaration(&mut self, name: Name) -> StatementKind<'a> {
        let start = name.span.start;
        let base = mention(name.symbol, name.span);
        let suffixes = self.list(|parser| if parser.at(T::Dot) { parser.suffix() } else { None });
        let kind = ExprKind::Suffixed(self.arena.alloc(Suffixed { base, suffixes }));
        let targets = slice::from_ref(self.arena.alloc(Expr { kind, span: self.span_from(start) }));
        self.expect(T::Assign);
        let values = slice::from_ref(self.arena.alloc(self.expression()));
        StatementKind::Assign(self.arena.alloc(Assignment { targets, values }))
    }

    pub(super) fn function_statement(&mut self, modifiers: Modifiers) -> StatementKind<'a> {
        let keyword = self.advance();
        let name = self.name();
        let allows_path = !(self.is_lua && modifiers.is_local);
        let mut is_method = false;
        let path = self.list(|parser| {
            if is_method || !allows_path {
                return None;
            }
            is_method = parser.eat(T::Colon);
            (is_method || parser.eat(T::Dot)).then(|| parser.word())
        });
        if modifiers.is_global && path.is_empty() {
            self.globals.push(name.symbol);
        }
        // Lua counts a local function from its parameters, as it does a function expression.
        let opened_at = if allows_path { keyword.span } else { self.token.span };
        let function = self.function(keyword, opened_at, is_method);
        let declares = Cell::new(false);
        let statement = FunctionStatement { modifiers, name, path, function, declares };
        StatementKind::Function(self.arena.alloc(statement))
    }

    /// Parses from the parameters through `end`. A missing `end` names the line of `opened_at`.
    pub(super) fn function(
        &mut self,
        keyword: Token,
        opened_at: Span,
        is_method: bool,
    ) -> &'a Function<'a> {
        let id = FunctionId(self.function_count);
        self.function_count += 1;
        let open_at = self.token.span.start;
        let (parameters, is_variadic) = self.parameters(is_method);
        let returns = self.annotation();
        let outer = std::mem::replace(&mut self.context.is_variadic, is_variadic);
        let body = self.block();
        self.context.is_variadic = outer;
        self.close(T::End, Token { kind: T::Function, span: opened_at });
        let span = self.span_from(keyword.span.start);
        self.arena.alloc(Function {
            id,
            parameters,
            is_method,
            is_variadic,
            returns,
            body,
            span,
            open_at,
        })
    }

    fn parameters(&mut self, is_method: bool) -> (&'a [Declared<'a>], bool) {
        let open_at = self.token.span.start;
        self.expect(T::OpenParen);
        let mut receiver = is_method.then(|| {
            let word =
                Word { symbol: self.names.intern(b"self"), span: Span::new(open_at, open_at) };
            Declared { name: unresolved(word), attribute: Attribute::None, annotation: None }
        });
        let mut is_variadic = false;
        let mut has_more = !self.at(T::CloseParen);
        let parameters = self.list(|parser| {
            if receiver.is_some() || !has_more {
                return receiver.take();
            }
            let parameter = parser.parameter();
            is_variadic = parameter.is_none();
            has_more = !is_variadic && parser.eat(T::Comma);
            parameter
        });
        self.expect(T::CloseParen);
        (parameters, is_variadic)
    }

    /// Parses one parameter; `None` stands for `...`.
    fn parameter(&mut self) -> Option<Declared<'a>> {
        if self.eat(T::Ellipsis) {
            self.annotation();
            return None;
        }
        if !self.at(T::Name) {
            self.fail(syntax::expected("<name> or '...'"));
        }
        Some(Declared {
            name: self.name(),
            attribute: Attribute::None,
            annotation: self.annotation(),
        })
    }

    pub(super) fn enum_statement(&mut self) -> StatementKind<'a> {
        let opener = self.advance();
        let name = self.name();
        let variants = self.list(|parser| {
            while parser.eat(T::Comma) || parser.eat(T::Semicolon) {}
            (parser.at_word() && !parser.at(T::End)).then(|| parser.variant())
        });
        self.close(T::End, opener);
        StatementKind::Enum(self.arena.alloc(Enum { name, variants }))
    }

    fn variant(&mut self) -> Variant<'a> {
        let name = self.word();
        if !self.at(T::OpenParen) {
            return Variant { name, fields: &[] };
        }
        let fields = self.bracketed(T::CloseParen, |parser| {
            parser.items(T::CloseParen, &[T::Comma], Self::word)
        });
        Variant { name, fields }
    }
}
