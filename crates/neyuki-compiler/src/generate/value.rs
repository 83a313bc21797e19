//! The result of an expression, before its consumer has said where it should go.

use super::Generator;
use super::pool::Literal;
use crate::bytecode::{Const, Count, Op, Reg, Src, Upvalue};

/// A value that may rest in free registers, so it must be consumed before anything else is
/// compiled. Only variables, constants and what [`Generator::hold`] gives may wait.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub(super) enum Value {
    /// In a variable's register, a temporary, or the first free register.
    Register(Reg),
    /// In the cell that a register holds.
    Cell(Reg),
    Upvalue(Upvalue),
    Constant(Const),
    /// What the pending instruction will give, emitted near an offset: see [`Generator::emit_near`].
    Loaded(u32),
    /// What the pending instruction will give, emitted at an offset.
    Computed(u32),
}

impl<'a> Generator<'a, '_> {
    /// Makes `op` the pending instruction, for a [`Value::Loaded`].
    #[inline]
    pub(super) fn loaded(&mut self, op: Op, at: u32) -> Value {
        self.pending = op;
        Value::Loaded(at)
    }

    /// Makes `op` the pending instruction, for a [`Value::Computed`].
    #[inline]
    pub(super) fn computed(&mut self, op: Op, at: u32) -> Value {
        self.pending = op;
        Value::Computed(at)
    }

    pub(super) fn unlisted(&mut self, literal: impl Into<Literal<'a>>) -> Value {
        Value::Constant(self.pool.unlisted(literal))
    }

    pub(super) fn nil(&mut self) -> Value {
        self.unlisted(Literal::Nil)
    }

    pub(super) fn move_to(&mut self, value: Value, dst: Reg) {
        match value {
            Value::Register(src) if src == dst => {}
            Value::Register(src) => self.emit(Op::Move { dst, src: Src::Reg(src) }),
            Value::Constant(constant) => self.emit(Op::Move { dst, src: Src::Const(constant) }),
            Value::Cell(cell) => self.emit(Op::GetCell { dst, cell }),
            Value::Upvalue(upvalue) => self.emit(Op::GetUpvalue { dst, upvalue }),
            Value::Loaded(at) => {
                let at = self.near(at);
                self.emit_pending(dst, at);
            }
            Value::Computed(at) if let Op::Call { func, args, results } = self.pending => {
                self.emit_at(Op::Call { func, args, results }, at);
                self.move_to(Value::Register(func), dst);
            }
            Value::Computed(at) => self.emit_pending(dst, at),
        }
    }

    #[inline]
    fn emit_pending(&mut self, dst: Reg, at: u32) {
        self.emit_at(self.pending, at);
        if let Some(destination) = self.code.last_mut().and_then(Op::destination_mut) {
            *destination = dst;
        }
    }

    /// Puts `value` in the next register and takes that.
    pub(super) fn push(&mut self, value: Value) -> Reg {
        let dst = self.reserve();
        self.move_to(value, dst);
        dst
    }

    /// As [`push`](Self::push), for a variable or constant that Lua 5.4 would use where it is.
    pub(super) fn push_copy(&mut self, value: Value) -> Reg {
        let dst = self.reserve();
        match value {
            Value::Register(src) if src != dst => {
                self.emit_leading(Op::Move { dst, src: Src::Reg(src) });
            }
            Value::Constant(src) => self.emit_leading(Op::Move { dst, src: Src::Const(src) }),
            Value::Cell(cell) => self.emit_leading(Op::GetCell { dst, cell }),
            _ => self.move_to(value, dst),
        }
        dst
    }

    /// Puts all the results of a call or `...` in the next registers, adjusted to `count`.
    pub(super) fn push_results(&mut self, value: Value, count: Count) {
        let dst = self.top();
        match (value, self.pending) {
            (Value::Computed(at), Op::Call { func, args, .. }) => {
                self.emit_at(Op::Call { func, args, results: count }, at);
            }
            (Value::Computed(at), Op::Vararg { .. }) => self.emit_at(Op::Vararg { dst, count }, at),
            _ => unreachable!("only a call or `...` has several results"),
        }
        self.frame.cover(dst, 1);
    }

    /// Makes `value` an operand, taking a register if it needs one.
    #[inline]
    pub(super) fn source(&mut self, value: Value) -> Src {
        match value {
            Value::Constant(constant) => Src::Const(constant),
            _ => Src::Reg(self.register(value)),
        }
    }

    /// Puts `value` in some register, taking one if it is in none.
    #[inline]
    pub(super) fn register(&mut self, value: Value) -> Reg {
        match value {
            Value::Register(register) if register < self.top() => register,
            Value::Cell(_) => self.push_copy(value),
            _ => self.push(value),
        }
    }

    /// Lets an operand wait while others are compiled.
    ///
    /// Lua reads a local when the operation runs. Neyuki reads it at its place, so a copy is needed
    /// if a call comes between; the copy of a constant is there to be a stack slot.
    #[inline(always)]
    pub(super) fn hold(&mut self, value: Value, call_follows: impl FnOnce() -> bool) -> Value {
        let is_in_place = match value {
            Value::Register(register) => register < self.next_local(),
            Value::Constant(_) => true,
            Value::Cell(_) => self.is_lua(),
            _ => false,
        };
        if !is_in_place {
            Value::Register(self.register(value))
        } else if !self.is_lua() && call_follows() {
            Value::Register(self.push_copy(value))
        } else {
            value
        }
    }
}
