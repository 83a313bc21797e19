//! The walk over the tree, in source order.

use std::mem;

use super::{FunctionState, Resolver};
use crate::ast::*;
use crate::{Binding, GlobalKind, VariableKind};

impl<'a> Resolver<'a> {
    pub(super) fn block(&mut self, block: &Block<'a>) {
        self.block_until(block, None);
    }

    /// Walks `block`, and then `condition` within its scope.
    fn block_until(&mut self, block: &Block<'a>, condition: Option<&'a Expr<'a>>) {
        self.open_scope();
        let labels = self.enter_labels(block, condition.is_some());
        if !self.dialect.is_lua() {
            self.announce_functions(block);
        }
        let scope = self.scopes.len() - 1;
        for statement in block.statements {
            self.scopes[scope].statement_at = statement.span.start;
            self.statement(statement);
        }
        self.expressions(condition);
        self.leave_labels(labels);
        self.close_scope();
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        match statement.kind {
            StatementKind::Local(declaration) => self.local(declaration),
            StatementKind::Global(declaration) => {
                declaration.names.iter().for_each(|declared| bind_global(&declared.name));
                self.expressions(declaration.values);
            }
            StatementKind::Function(function) => self.function_statement(function),
            StatementKind::Assign(assignment) => {
                assignment.targets.iter().for_each(|target| self.target(target));
                self.expressions(assignment.values);
            }
            StatementKind::Update(update) => self.update(update),
            StatementKind::Expression(expression) => self.expression(expression),
            StatementKind::Do(block) => self.block(block),
            StatementKind::If(branching) => self.if_statement(branching),
            StatementKind::While(body) => {
                self.expression(&body.condition);
                self.loop_body(&[], &body.block, None);
            }
            StatementKind::Repeat(body) => self.loop_body(&[], &body.block, Some(&body.condition)),
            StatementKind::NumericFor(counted) => {
                self.expressions([&counted.start, &counted.limit].into_iter().chain(&counted.step));
                self.loop_body(std::slice::from_ref(&counted.name), &counted.block, None);
            }
            StatementKind::GenericFor(iterating) => {
                self.expressions(iterating.values);
                self.loop_body(iterating.names, &iterating.block, None);
            }
            StatementKind::Enum(enumeration) => {
                self.declare(&enumeration.name, VariableKind::Enum);
            }
            StatementKind::Match(matching) => self.match_statement(matching),
            StatementKind::Return(values) => self.expressions(*values),
            StatementKind::Break => self.require_loop("break", statement.span),
            StatementKind::Continue => self.require_loop("continue", statement.span),
            StatementKind::Goto(label) => self.goto(label, statement.span),
            StatementKind::Label(label) => self.label(label, statement.span),
        }
    }

    fn local(&mut self, declaration: &'a Declaration<'a>) {
        let first_upcoming = self.upcoming.len();
        if !self.dialect.is_lua() {
            for declared in declaration.names {
                self.announce(&declared.name, local_kind(declared));
            }
        }
        self.expressions(declaration.values);
        self.forget_upcoming(first_upcoming);
        for declared in declaration.names {
            self.declare(&declared.name, local_kind(declared));
        }
    }

    fn function_statement(&mut self, statement: &'a FunctionStatement<'a>) {
        let FunctionStatement { name, modifiers, path, function, .. } = statement;
        if !path.is_empty() {
            self.read(name.symbol, &name.binding);
        } else if modifiers.is_global {
            bind_global(name);
        } else if !self.dialect.is_lua() {
            self.bind_function_name(statement);
        } else if modifiers.is_local {
            self.declare(name, VariableKind::Function);
            statement.declares.set(true);
        } else {
            self.write(name.symbol, &name.binding, name.span, function.span.end);
        }
        self.function(function);
    }

    #[inline(never)]
    fn function(&mut self, function: &'a Function<'a>) {
        let inner = FunctionState { id: function.id, in_loop: false };
        let outer = mem::replace(&mut self.function, inner);
        self.open_scope();
        for parameter in function.parameters {
            self.declare(&parameter.name, VariableKind::Parameter);
        }
        self.block(&function.body);
        self.close_scope();
        self.report_dangling(function.span);
        self.function = outer;
    }

    fn target(&mut self, target: &'a Expr<'a>) {
        match &target.kind {
            ExprKind::Name(name) => {
                self.write(name.symbol, &name.binding, target.span, target.span.end)
            }
            _ => self.expression(target),
        }
    }

    fn update(&mut self, update: &'a Update<'a>) {
        self.expression(&update.target);
        if let ExprKind::Name(_) = update.target.kind {
            self.target(&update.target);
        }
        if let Change::Apply(_, value) = &update.change {
            self.expression(value);
        }
    }

    fn if_statement(&mut self, statement: &'a If<'a>) {
        for branch in statement.branches {
            self.expression(&branch.condition);
            self.block(&branch.block);
        }
        if let Some(block) = &statement.otherwise {
            self.block(block);
        }
    }

    fn loop_body(&mut self, names: &[Name], block: &Block<'a>, condition: Option<&'a Expr<'a>>) {
        let was_in_loop = mem::replace(&mut self.function.in_loop, true);
        self.open_scope();
        for name in names {
            self.declare(name, VariableKind::Loop);
        }
        self.block_until(block, condition);
        self.close_scope();
        self.function.in_loop = was_in_loop;
    }

    fn match_statement(&mut self, statement: &'a Match<'a>) {
        self.expression(&statement.subject);
        for arm in statement.arms {
            self.open_scope();
            let mut bound = Vec::new();
            if let Some(pattern) = &arm.pattern {
                self.pattern(pattern, &mut bound);
            }
            for name in bound {
                self.declare(name, VariableKind::Pattern);
            }
            self.expressions(&arm.guard);
            self.block(&arm.block);
            self.close_scope();
        }
    }

    /// Resolves what `pattern` reads, and lists the names that only its guard and arm will see.
    fn pattern(&mut self, pattern: &'a Pattern<'a>, bound: &mut Vec<&'a Name>) {
        match pattern {
            Pattern::Literal(value) => self.expression(value),
            Pattern::Bind(name) => bound.push(name),
            Pattern::Member(name, _) => self.read(name.symbol, &name.binding),
            Pattern::Variant { fields, .. } => {
                for field in *fields {
                    self.pattern(field, bound);
                }
            }
        }
    }

    #[inline]
    fn expressions(&mut self, expressions: impl IntoIterator<Item = &'a Expr<'a>>) {
        for expression in expressions {
            self.expression(expression);
        }
    }

    #[inline(always)]
    fn expression(&mut self, expression: &'a Expr<'a>) {
        match &expression.kind {
            ExprKind::Name(name) => self.read(name.symbol, &name.binding),
            ExprKind::Nil | ExprKind::Boolean(_) | ExprKind::Number | ExprKind::String(_) => {}
            _ => self.compound_expression(expression),
        }
    }

    #[inline(never)]
    fn compound_expression(&mut self, expression: &'a Expr<'a>) {
        match &expression.kind {
            ExprKind::Function(function) => self.function(function),
            _ => expression.for_each_operand(
                #[inline(always)]
                |operand| self.expression(operand),
            ),
        }
    }
}

fn local_kind(declared: &Declared<'_>) -> VariableKind {
    match declared.attribute {
        Attribute::None => VariableKind::Local,
        Attribute::Const => VariableKind::Const,
        Attribute::Close => VariableKind::Close,
    }
}

fn bind_global(name: &Name) {
    name.binding.set(Binding::Global(GlobalKind::Known));
}
