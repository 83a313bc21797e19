//! Variables and fields: the things that can be read and assigned.

use neyuki_messages::compiler as errors;
use neyuki_syntax::ast::{Expr, ExprKind, Name, Suffix, SuffixKind, Word};
use neyuki_syntax::{Binding, Symbol, VariableId, VariableKind};

use super::call::has_call;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Const, Op, Reg, Src, Upvalue};

/// Somewhere to read or store, with any table and key computed and held.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Reg),
    Cell(Reg),
    Upvalue(Upvalue),
    Global {
        name: Const,
        at: u32,
    },
    /// A global of Lua, whose `_ENV` is an upvalue.
    Environment {
        env: Upvalue,
        name: Const,
        at: u32,
    },
    Field {
        table: Value,
        key: Value,
        at: u32,
    },
}

impl<'a> Generator<'a, '_> {
    /// Evaluates the table and key of an assignment's target.
    pub(super) fn target(&mut self, target: &Expr<'a>, call_follows: bool) -> Place {
        match &target.kind {
            ExprKind::Name(mention) => {
                let name = mention.at(target.span);
                self.refuse_const(&name);
                self.name(&name)
            }
            ExprKind::Suffixed(suffixed) if let [path @ .., member] = suffixed.suffixes => {
                let table = self.suffixed(&suffixed.base, path);
                self.member(table, member, call_follows)
            }
            _ => unreachable!("the parser admits only names, fields and indices as targets"),
        }
    }

    /// What the variable `name` holds.
    #[inline]
    pub(super) fn read(&mut self, name: &Name) -> Value {
        let place = self.name(name);
        self.load(place)
    }

    #[inline(always)]
    pub(super) fn name(&mut self, name: &Name) -> Place {
        let at = name.span.start;
        self.cursor = last(name.span);
        match name.binding() {
            Binding::Variable(id) if !self.shared.homes[id.index()].is_global => {
                self.variable(id, at)
            }
            Binding::Environment(env) => self.lua_global(env, name.symbol, at),
            _ if self.is_lua() => self.lua_global(VariableId::ENVIRONMENT, name.symbol, at),
            _ => Place::Global { name: self.listed_word(name.symbol, at), at },
        }
    }

    #[inline]
    fn lua_global(&mut self, env: VariableId, name: Symbol, at: u32) -> Place {
        let name = self.listed_word(name, at);
        match self.variable(env, at) {
            Place::Upvalue(env) => Place::Environment { env, name, at },
            local => Place::Field { table: self.load(local), key: Value::Constant(name), at },
        }
    }

    #[inline(always)]
    pub(super) fn variable(&mut self, id: VariableId, at: u32) -> Place {
        let variable = &self.chunk.variables[id];
        let register = Reg(self.shared.homes[id.index()].register);
        if Some(variable.function) != self.id || variable.kind == VariableKind::Environment {
            Place::Upvalue(self.upvalue(id, at))
        } else if variable.is_captured {
            Place::Cell(register)
        } else {
            Place::Register(register)
        }
    }

    /// The field or index `suffix` of `table`.
    pub(super) fn member(
        &mut self,
        table: Value,
        suffix: &Suffix<'a>,
        call_follows: bool,
    ) -> Place {
        let key = match suffix.kind {
            SuffixKind::Field(word) => return self.field(table, word, call_follows),
            SuffixKind::Index(key) => key,
            _ => unreachable!("a call is no member"),
        };
        let mut table = self.hold_table(table, || call_follows || has_call(key));
        self.cursor = suffix.span.start;
        let value = self.expression(key);
        let held = self.hold(value, || call_follows);
        self.cursor = last(suffix.span);
        // Lua has an instruction for an upvalue's field, and loads the upvalue for any other key.
        if matches!(table, Value::Upvalue(_)) && !matches!(key.kind, ExprKind::String(_)) {
            table = Value::Register(self.push(table));
        }
        Place::Field { table, key: held, at: suffix.span.start }
    }

    #[inline(always)]
    pub(super) fn field(&mut self, table: Value, word: Word, call_follows: bool) -> Place {
        let table = self.hold_table(table, || call_follows);
        self.cursor = last(word.span);
        Place::Field { table, key: Value::Constant(self.word(word)), at: word.span.start }
    }

    pub(super) fn word(&mut self, word: Word) -> Const {
        self.listed_word(word.symbol, word.span.start)
    }

    #[inline(always)]
    fn hold_table(&mut self, table: Value, call_follows: impl FnOnce() -> bool) -> Value {
        match table {
            Value::Upvalue(_) if self.is_lua() => table,
            Value::Upvalue(_) => Value::Register(self.table_register(table)),
            _ => self.hold(table, call_follows),
        }
    }

    fn table_register(&mut self, table: Value) -> Reg {
        let Value::Upvalue(upvalue) = table else { return self.register(table) };
        let dst = self.reserve();
        self.emit_leading(Op::GetUpvalue { dst, upvalue });
        dst
    }

    /// What `place` holds. The registers that `place` has taken stay taken.
    #[inline(always)]
    pub(super) fn load(&mut self, place: Place) -> Value {
        let dst = UNDECIDED;
        match place {
            Place::Register(register) => Value::Register(register),
            Place::Cell(cell) => Value::Cell(cell),
            Place::Upvalue(upvalue) => Value::Upvalue(upvalue),
            Place::Global { name, at } => self.loaded(Op::GetGlobal { dst, name }, at),
            Place::Environment { env, name, at } => self.loaded(Op::GetEnv { dst, env, name }, at),
            Place::Field { table, key, at } => {
                let (table, key) = match (table, key) {
                    (Value::Register(table), Value::Constant(key)) if table < self.top() => {
                        (table, Src::Const(key))
                    }
                    _ => self.field_operands(table, key),
                };
                self.loaded(Op::GetIndex { dst, table, key }, at)
            }
        }
    }

    /// The operands for reading a field, in registers that are left free.
    #[inline(never)]
    fn field_operands(&mut self, table: Value, key: Value) -> (Reg, Src) {
        let mark = self.top();
        let operands = (self.table_register(table), self.source(key));
        self.free_from(mark);
        operands
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let mark = self.top();
        let src = match place {
            Place::Register(dst) => return self.move_to(value, dst),
            _ => self.source(value),
        };
        match place {
            Place::Register(_) => {}
            // Lua computes straight into the variable, with no instruction for the store.
            Place::Cell(cell)
                if matches!((value, self.pending), (Value::Computed(_), Op::Binary { .. })) =>
            {
                self.emit_trailing(Op::SetCell { cell, src });
            }
            Place::Cell(cell) => self.emit(Op::SetCell { cell, src }),
            Place::Upvalue(upvalue) => self.emit(Op::SetUpvalue { upvalue, src }),
            Place::Global { name, at } => self.emit_near(Op::SetGlobal { name, src }, at),
            Place::Environment { env, name, at } => {
                self.emit_near(Op::SetEnv { env, name, src }, at);
            }
            Place::Field { table, key, at } => {
                let (table, key) = (self.table_register(table), self.source(key));
                self.emit_near(Op::SetIndex { table, key, src }, at);
            }
        }
        self.free_from(mark);
    }

    /// The checker passes over unreachable statements, so a store in one is no error here either.
    fn refuse_const(&mut self, name: &Name) {
        let is_const = match name.variable() {
            Some(id) => self.chunk.variables[id].const_from.is_some_and(|at| at <= name.span.start),
            None => self.shared.const_globals.contains(&name.symbol),
        };
        if is_const && !self.shared.is_unreachable {
            self.fail(errors::const_assigned(self.text(name.symbol)), name.span);
        }
    }
}
