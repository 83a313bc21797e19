//! Statements that declare variables.

use neyuki_syntax::ast::{
    Attribute, Block, Declaration, FunctionStatement, Name, Statement, StatementKind,
};
use neyuki_syntax::{VariableId, VariableKind};

use super::value::Value;
use super::{Generator, last};
use crate::bytecode::{Capture, Op, Reg, Role};

impl<'a> Generator<'a, '_> {
    pub(super) fn local(&mut self, declaration: &Declaration<'a>) {
        let Declaration { names, values } = *declaration;
        let names_end = names.last().map_or(self.cursor, |declared| last(declared.name.span));
        self.cursor = match self.bare_locals {
            // Lua sets such variables to nil with the instruction that did so for those before.
            Some((end, at)) if values.is_empty() && end == self.pc() && !self.is_jumped_to() => at,
            _ => names_end,
        };
        if let ([only], [] | [_]) = (names, values) {
            let value = match values {
                [expr] => self.expression(expr),
                _ => self.nil(),
            };
            self.initialize(&only.name, value);
        } else {
            let first = self.push_adjusted(values, names.len());
            for (declared, register) in names.iter().zip(first.0..self.top().0) {
                self.initialize(&declared.name, Value::Register(Reg(register)));
            }
        }
        self.bare_locals = values.is_empty().then_some((self.pc(), self.cursor));
        for closed in names.iter().filter(|declared| declared.attribute == Attribute::Close) {
            self.mark_to_close(&closed.name);
        }
    }

    pub(super) fn global(&mut self, declaration: &Declaration<'a>) {
        self.local(declaration);
        let consts = declaration.names.iter().filter(|it| it.attribute == Attribute::Const);
        self.shared.const_globals.extend(consts.map(|declared| declared.name.symbol));
    }

    /// Gives a declared name its first value, and brings it into scope if it is a new local.
    pub(super) fn initialize(&mut self, name: &Name, value: Value) {
        if let Some(id) = self.new_local(name) {
            return self.declare_with(id, value);
        }
        let cursor = self.cursor;
        let place = self.name(name);
        self.cursor = cursor;
        self.store(place, value);
    }

    fn new_local(&self, name: &Name) -> Option<VariableId> {
        let id = name.variable()?;
        let exists = self.chunk.variables[id].is_forward || self.shared.homes[id.index()].is_global;
        (!exists).then_some(id)
    }

    fn declare_with(&mut self, id: VariableId, value: Value) {
        let dst = self.next_local();
        if self.chunk.variables[id].is_captured {
            let (pc, mark) = (self.pc(), self.top());
            let op = Op::NewCell { dst, src: self.source(value) };
            self.free_from(mark);
            // Where the value has an instruction of its own, Lua has no other.
            if self.pc() != pc || matches!(value, Value::Register(register) if register >= dst) {
                self.emit_trailing(op);
            } else {
                self.emit(op);
            }
        } else {
            self.move_to(value, dst);
        }
        self.declare_variable(id, self.pc().0);
    }

    /// `cell_from` is where its register starts to hold a cell, if it is captured.
    fn declare_variable(&mut self, id: VariableId, cell_from: u32) {
        let variable = &self.chunk.variables[id];
        let name = self.shared_text(variable.name);
        let role = Role::Variable { name, cell_from: variable.is_captured.then_some(cell_from) };
        self.shared.homes[id.index()].register = self.declare(role).0;
    }

    /// Declares parameters or loop variables, whose values the VM puts in the next registers.
    pub(super) fn declare_arrivals<'n>(&mut self, names: impl Iterator<Item = &'n Name> + Clone) {
        let variables = &self.chunk.variables;
        let ids = names.filter_map(Name::variable);
        let mut cell_from = self.pc().0;
        for id in ids.clone() {
            cell_from += u32::from(variables[id].is_captured);
            self.declare_variable(id, cell_from);
        }
        for id in ids.filter(|&id| variables[id].is_captured) {
            let dst = Reg(self.shared.homes[id.index()].register);
            let src = self.source(Value::Register(dst));
            self.emit_leading(Op::NewCell { dst, src });
        }
    }

    /// Brings into scope, as nil, the variables that `statement` uses ahead of their declaration.
    pub(super) fn declare_forward(&mut self, statement: &Statement<'a>) {
        let variables = &self.chunk.variables;
        for id in variables.forward_before(statement) {
            if !self.shared.homes[id.index()].is_global {
                self.declare_nil(id);
            }
        }
    }

    fn declare_nil(&mut self, id: VariableId) {
        let (dst, nil) = (self.next_local(), self.nil());
        let src = self.source(nil);
        let is_cell = self.chunk.variables[id].is_captured;
        self.emit_leading(if is_cell { Op::NewCell { dst, src } } else { Op::Move { dst, src } });
        self.declare_variable(id, self.pc().0);
    }

    fn mark_to_close(&mut self, name: &Name) {
        let Some(id) = name.variable() else { return };
        let mut src = Reg(self.shared.homes[id.index()].register);
        if self.chunk.variables[id].is_captured {
            // The VM closes a plain register, and the variable cannot change.
            self.free_temporaries();
            self.push_copy(Value::Cell(src));
            src = self.declare(Role::Internal);
        }
        self.emit(Op::MarkClose { src });
        self.frame.level.duties.close = src.0 + 1;
    }

    pub(super) fn function_statement(&mut self, statement: &FunctionStatement<'a>) {
        let FunctionStatement { name, path, function, modifiers, .. } = statement;
        let (first, fields) =
            (self.text(name.symbol), path.iter().map(|word| self.text(word.symbol)));
        let mut full_name =
            String::with_capacity(fields.clone().fold(first.len(), |sum, it| sum + 1 + it.len()));
        full_name.push_str(first);
        fields.for_each(|field| full_name.extend([".", field]));
        match self.new_local(name).filter(|_| statement.declares()) {
            Some(id) => self.local_function(id, statement, full_name),
            None => {
                let mut place = self.name(name);
                for word in *path {
                    let table = self.load(place);
                    self.free_temporaries();
                    place = self.field(table, *word, false);
                }
                let mut closure = self.closure(function, Some(full_name.into()));
                // Lua stores on the first line, unless the statement is `local function`.
                if self.is_lua() || !path.is_empty() || name.variable().is_none() {
                    closure = Value::Register(self.push(closure));
                    self.cursor = function.span.start;
                }
                self.store(place, closure);
            }
        }
        if modifiers.is_const && modifiers.is_global && path.is_empty() {
            self.shared.const_globals.insert(name.symbol);
        }
    }

    fn local_function(&mut self, id: VariableId, statement: &FunctionStatement<'a>, name: String) {
        let cell = self.next_local();
        self.shared.homes[id.index()].register = cell.0;
        let closure = self.closure(statement.function, Some(name.into()));
        let mut captures = self.children.last().into_iter().flat_map(|child| &child.0.upvalues);
        if captures.any(|upvalue| upvalue.from == Capture::Local(cell)) {
            self.declare_nil(id);
            let src = self.source(closure);
            self.emit(Op::SetCell { cell, src });
        } else {
            self.declare_with(id, closure);
        }
    }

    /// Makes globals of the variables that the statements of `block` themselves declare.
    pub(super) fn make_globals(&mut self, block: &Block<'a>) {
        for statement in block.statements {
            match statement.kind {
                StatementKind::Local(declaration) => {
                    declaration.names.iter().for_each(|declared| self.make_global(&declared.name));
                }
                StatementKind::Function(function) if function.path.is_empty() => {
                    self.make_global(&function.name);
                }
                StatementKind::Enum(enumeration) => self.make_global(&enumeration.name),
                _ => {}
            }
        }
    }

    /// A `<close>` variable and a local `_ENV` would lose their meaning as globals.
    fn make_global(&mut self, name: &Name) {
        if let Some(id) = name.variable()
            && self.chunk.variables[id].kind != VariableKind::Close
            && !(self.is_lua() && self.text(name.symbol) == "_ENV")
        {
            self.shared.homes[id.index()].is_global = true;
        }
    }
}
