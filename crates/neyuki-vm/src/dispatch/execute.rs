//! Runs any instruction, on any operands, from its bytecode.

use std::slice;

use neyuki_compiler::bytecode::{Capture, Count, KeyList, Op, Reg, Src, Test, Upvalue};
use neyuki_messages::runtime;

use super::call::{call_metamethod, invoke, return_values, tail_call};
use super::stack::{FIXED_HEADER, make_room};
use super::unwind::{self, throw, throw_at};
use super::{Base, Cx, Fault, Goto, Link, Pc, Position, Proto, Result, Table, Value, iteration};
use crate::limits::MAX_VALUES;
use crate::runtime::{Joined, NumericLoop, Outcome, is_text, loop_continues};
use crate::{Cell, Closure, Metamethod, Str};

/// An instruction about to run, with access to its operands.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub cx: Cx,
    pub pc: Pc,
    pub base: Base,
    pub proto: Proto,
}

/// The table and key of any instruction that indexes.
pub(super) struct Access {
    pub object: Value,
    pub key: Value,
    /// The key, if it is a constant that can be a field.
    pub name: Option<Str<'static>>,
    pub is_store: bool,
}

impl Operands {
    #[inline(always)]
    pub unsafe fn new(cx: Cx, pc: Pc, base: Base) -> Self {
        Self { cx, pc, base, proto: base.proto() }
    }

    #[inline(always)]
    pub unsafe fn register(self, register: Reg) -> Value {
        self.base.get(register.0.into())
    }

    #[inline(always)]
    pub unsafe fn get(self, src: Src) -> Value {
        match src {
            Src::Reg(register) => self.register(register),
            Src::Const(constant) => self.proto.constant(constant),
        }
    }

    unsafe fn upvalue(self, upvalue: Upvalue) -> Cell<'static> {
        self.base.closure().cell_slot(upvalue.0.into()).read()
    }

    unsafe fn cell(self, register: Reg) -> Result<Cell<'static>> {
        Ok(self.register(register).as_cell().ok_or_else(runtime::malformed_bytecode)?)
    }

    unsafe fn table(self, register: Reg) -> Result<Table> {
        let table = self.register(register);
        table.as_table().ok_or_else(|| Fault::operand(runtime::not_assignable, table))
    }

    /// The values from `first` on.
    unsafe fn list(self, first: usize, count: Count) -> &'static [Value] {
        let first = self.base.add(first);
        first.values(match count {
            Count::Fixed(count) => count.into(),
            Count::Open => first.until(self.cx.machine.top.get()),
        })
    }

    pub unsafe fn access(self, op: Op) -> Option<Access> {
        let globals = || self.cx.existing_globals(crate::Dialect::Neyuki).into();
        let (object, key, is_store) = match op {
            Op::GetGlobal { name, .. } => (globals(), Src::Const(name), false),
            Op::SetGlobal { name, .. } => (globals(), Src::Const(name), true),
            Op::GetEnv { env, name, .. } => (self.upvalue(env).get(), Src::Const(name), false),
            Op::SetEnv { env, name, .. } => (self.upvalue(env).get(), Src::Const(name), true),
            Op::GetMethod { object, name, .. } => (self.register(object), Src::Const(name), false),
            Op::GetIndex { table, key, .. } => (self.register(table), key, false),
            Op::SetIndex { table, key, .. } => (self.register(table), key, true),
            _ => return None,
        };
        let name = self.get(key).as_short_string().filter(|_| matches!(key, Src::Const(_)));
        Some(Access { object, key: self.get(key), name, is_store })
    }

    unsafe fn result(self, value: impl Into<Value>) -> Goto {
        Goto::result(self.cx, self.pc, self.base, value.into())
    }

    unsafe fn done(self) -> Goto {
        Goto::after(self.pc, self.base)
    }

    unsafe fn branch(self, is_taken: bool, to: neyuki_compiler::bytecode::Target) -> Goto {
        match is_taken {
            true if self.proto.has_traps() => super::trapped::jump(self, to),
            true => Goto { pc: self.proto.target(to), base: self.base },
            false => self.done(),
        }
    }
}

/// Ends an instruction whose result is that of an operation.
#[inline(always)]
pub(super) unsafe fn produce(
    cx: Cx,
    pc: Pc,
    base: Base,
    outcome: Result<Outcome<'static>>,
) -> Goto {
    match outcome {
        Ok(Outcome::Value(value)) => Goto::result(cx, pc, base, value),
        Ok(Outcome::Call(call)) => call_metamethod(cx, pc, base, Link::Result, &call, 0),
        Err(fault) => throw_at(cx, pc, base, fault),
    }
}

/// Ends an instruction that stores.
#[inline(always)]
pub(super) unsafe fn store(cx: Cx, pc: Pc, base: Base, outcome: Result<Outcome<'static>>) -> Goto {
    match outcome {
        Ok(Outcome::Value(_)) => Goto::after(pc, base),
        Ok(Outcome::Call(call)) => call_metamethod(cx, pc, base, Link::Metamethod, &call, 0),
        Err(fault) => throw_at(cx, pc, base, fault),
    }
}

#[inline(never)]
pub(super) unsafe fn execute(cx: Cx, pc: Pc, base: Base) -> Goto {
    let at = Operands::new(cx, pc, base);
    run(at, at.proto.op_at(pc)).unwrap_or_else(|fault| throw_at(cx, pc, base, fault))
}

/// An error leaves the stack where it was.
#[inline(always)]
unsafe fn run(at: Operands, op: Op) -> Result<Goto> {
    let Operands { cx, pc, base, proto } = at;
    let dialect = proto.dialect();
    Ok(match op {
        Op::Move { src, .. } => at.result(at.get(src)),
        Op::NewCell { src, .. } => at.result(Cell::new(cx, at.get(src)).to_register()),
        Op::GetCell { cell, .. } => at.result(at.cell(cell)?.get()),
        Op::GetUpvalue { upvalue, .. } => at.result(at.upvalue(upvalue).get()),
        Op::SetCell { cell, src } => set_variable(at, at.cell(cell)?, src),
        Op::SetUpvalue { upvalue, src } => set_variable(at, at.upvalue(upvalue), src),
        Op::GetGlobal { .. } | Op::GetEnv { .. } | Op::GetIndex { .. } | Op::GetMethod { .. } => {
            let Access { object, key, .. } = at.access(op).expect("these instructions index");
            let outcome = cx.index(dialect, object, key)?;
            if let Op::GetMethod { .. } = op {
                base.set(pc.a() + 2, object);
            }
            produce(cx, pc, base, Ok(outcome))
        }
        Op::SetGlobal { src, .. } | Op::SetEnv { src, .. } | Op::SetIndex { src, .. } => {
            let Access { object, key, name, .. } = at.access(op).expect("these instructions index");
            store(cx, pc, base, cx.assign_key(dialect, [object, key, at.get(src)], name.is_some()))
        }
        Op::NewRecord { first, keys, .. } => at.result(new_record(at, first, keys)?),
        Op::NewArray { first, count, capacity, .. } => {
            at.result(new_array(cx, at.list(first.0.into(), count), capacity)?)
        }
        Op::InitIndex { table, key, src } => {
            at.table(table)?.store(cx, at.get(key), at.get(src), matches!(key, Src::Const(_)))?;
            at.done()
        }
        Op::InitList { table, first, count, index } => {
            at.table(table)?.set_items(cx, index as usize, at.list(first.0.into(), count))?;
            at.done()
        }
        Op::Spread { dst, table, count } => {
            let (table, count) = (at.table(table)?, at.register(count).unbiased() as usize);
            give_list(at, dst, count, |_, index| table.get_index(cx, index as i64 + 1))
        }
        Op::Prepend { table, count } => {
            let (leading, first) = (at.table(table)?, base.add(usize::from(table.0) + 1));
            let mut values = Vec::new();
            leading.read_items(cx, 1, count as usize, &mut values)?;
            values.extend(first.values(first.until(cx.machine.top.get())));
            give_list(at, table, values.len(), |_, index| values[index])
        }
        Op::Binary { op, lhs, rhs, .. } => {
            produce(cx, pc, base, cx.binary(dialect, op, at.get(lhs), at.get(rhs)))
        }
        Op::Unary { op, src, .. } => produce(cx, pc, base, cx.unary(dialect, op, at.register(src))),
        Op::Not { src, .. } => at.result(!at.register(src).is_truthy()),
        Op::Length { src, .. } => produce(cx, pc, base, cx.length(dialect, at.register(src))),
        Op::Compare { comparison, lhs, rhs, .. } | Op::JumpCompare { comparison, lhs, rhs, .. } => {
            finish_with(at, op, cx.compare(dialect, comparison, at.get(lhs), at.get(rhs))?)?
        }
        Op::Concat { first, count, .. } => concat(cx, pc, base, first.0.into(), count.into()),
        Op::Stringify { src, .. } => match at.register(src) {
            text if is_text(text)
                && cx.metamethod(dialect, text, Metamethod::ToString).is_nil() =>
            {
                at.result(text)
            }
            value => finish_with(at, op, cx.tostring(dialect, value)?)?,
        },
        Op::Closure { child, .. } => {
            at.result(new_closure(at, proto.children()[child.0 as usize])?)
        }
        Op::Vararg { dst, count } => vararg(at, dst, count),
        Op::Jump { to } => at.branch(true, to),
        Op::JumpIf { test, expect, src, to } => {
            at.branch(passes(test, at.register(src)) == expect, to)
        }
        Op::Call { func, args, .. } => {
            let callee = base.add(usize::from(func.0) + 2);
            callee.set_link(pc);
            invoke(cx, callee, at.list(usize::from(func.0) + 2, args).len())
        }
        Op::TailCall { func, args } => {
            tail_call(cx, pc, base, at.list(usize::from(func.0) + 2, args).len())
        }
        Op::Return { first, count } => {
            return_values(cx, called_frame(base), at.list(first.0.into(), count))
        }
        Op::ReturnOne { src } => return_values(cx, called_frame(base), &[at.get(src)]),
        Op::ForPrep { state, exit } => {
            let state = base.add(state.0.into());
            let NumericLoop { index, limit, step } = numeric_loop(state).start(cx, dialect)?;
            state.copy_from([index, limit, step, index].as_ptr(), 4);
            at.branch(!loop_continues(index, limit, step), exit)
        }
        Op::ForLoop { state, body } => {
            let state = base.add(state.0.into());
            let next = numeric_loop(state).advance(cx, dialect)?;
            next.inspect(|next| [0, 3].into_iter().for_each(|register| state.set(register, *next)));
            at.branch(next.is_some(), body)
        }
        Op::IterPrep { state, call } => {
            iteration::prepare(at, state)?;
            at.branch(true, call)
        }
        Op::IterCall { state, vars } => iteration::fetch(at, state, vars.into())?,
        Op::IterLoop { state, body } => {
            let state = base.add(state.0.into());
            state.set(iteration::CONTROL, state.get(iteration::VARIABLES));
            at.branch(!state.get(iteration::CONTROL).is_nil(), body)
        }
        Op::MarkClose { src } => {
            unwind::mark_to_close(at, src)?;
            at.done()
        }
        Op::Close { from } => unwind::close_next(at, from).unwrap_or_else(|| at.done()),
    })
}

unsafe fn finish_with(at: Operands, op: Op, outcome: Outcome<'static>) -> Result<Goto> {
    match outcome {
        Outcome::Value(value) => finish(at, op, value, 0),
        Outcome::Call(call) => {
            Ok(call_metamethod(at.cx, at.pc, at.base, Link::Metamethod, &call, 0))
        }
    }
}

/// Ends an instruction, given the value of its operation or of its metamethod. `detail` is what
/// the instruction left in the metamethod's frame.
pub(super) unsafe fn finish(at: Operands, op: Op, value: Value, detail: u64) -> Result<Goto> {
    let text = || at.cx.tostring_result(at.proto.dialect(), value).map(Value::from);
    Ok(match op {
        Op::Compare { expect, .. } => at.result(value.is_truthy() == expect),
        Op::JumpCompare { expect, to, .. } => at.branch(value.is_truthy() == expect, to),
        Op::Stringify { .. } => at.result(text()?),
        Op::Concat { first, .. } => {
            let (index, remaining, is_tostring) =
                (detail as u16, (detail >> 16) as u16, detail >> 32 != 0);
            at.base.set(usize::from(first.0 + index), if is_tostring { text()? } else { value });
            match remaining {
                1 => at.result(at.register(first)),
                _ => concat(at.cx, at.pc, at.base, first.0.into(), remaining.into()),
            }
        }
        _ => at.done(),
    })
}

#[inline(never)]
pub(super) unsafe fn concat(cx: Cx, pc: Pc, base: Base, first: usize, count: usize) -> Goto {
    match cx.concat(base.proto().dialect(), slice::from_raw_parts_mut(base.add(first).0, count)) {
        Ok(Joined::Done(value)) => Goto::result(cx, pc, base, value),
        Ok(Joined::Pending { call, index, remaining, is_tostring }) => {
            let detail = index as u64 | (remaining as u64) << 16 | u64::from(is_tostring) << 32;
            call_metamethod(cx, pc, base, Link::Metamethod, &call, detail)
        }
        Err(fault) => throw_at(cx, pc, base, fault),
    }
}

#[inline(always)]
pub(super) fn passes(test: Test, value: Value) -> bool {
    match test {
        Test::Truthy => value.is_truthy(),
        Test::Nil => value.is_nil(),
        Test::Table => value.as_table().is_some(),
    }
}

unsafe fn set_variable(at: Operands, cell: Cell<'static>, src: Src) -> Goto {
    cell.set(at.cx, at.get(src));
    at.done()
}

unsafe fn numeric_loop(state: Base) -> NumericLoop<'static> {
    NumericLoop { index: state.get(0), limit: state.get(1), step: state.get(2) }
}

/// The frame that the caller made: for a variadic function, the one below its extra arguments.
#[inline(always)]
pub(super) unsafe fn called_frame(base: Base) -> Base {
    if base.link() == Link::Variadic.pc() { base.below() } else { base }
}

unsafe fn new_record(at: Operands, first: Reg, keys: KeyList) -> Result<Table> {
    let keys = &at.proto.function().key_lists[keys.0 as usize];
    let table = Table::with_shape(at.cx, crate::table::Shape::EMPTY, &[], keys.len());
    for (key, value) in keys.iter().zip(at.base.add(first.0.into()).values(keys.len())) {
        table.store(at.cx, at.proto.constant(*key), *value, true)?;
    }
    Ok(table)
}

pub(super) fn new_array(cx: Cx, items: &[Value], capacity: u32) -> Result<Table> {
    if items.len() >= capacity as usize {
        return Table::from_items(cx, items);
    }
    let table = Table::with_capacity(cx, capacity as usize, 0)?;
    table.set_items(cx, 1, items)?;
    Ok(table)
}

unsafe fn new_closure(at: Operands, child: Proto) -> Result<Closure<'static>> {
    Closure::capturing(at.cx, child, |index| match child.function().upvalues[index].from {
        Capture::Local(register) => at.cell(register),
        Capture::Upvalue(upvalue) => Ok(at.upvalue(upvalue)),
    })
}

/// The extra arguments of the variadic frame at `base`.
#[inline(always)]
pub(super) unsafe fn varargs(base: Base, params: usize) -> &'static [Value] {
    let first = base.below().add(params);
    first.values(first.until(base.sub(FIXED_HEADER)))
}

unsafe fn vararg(at: Operands, dst: Reg, count: Count) -> Goto {
    let params = at.proto.0.params;
    let argument =
        |base: Base, index: usize| varargs(base, params).get(index).copied().unwrap_or_default();
    let Count::Fixed(count) = count else {
        return give_list(at, dst, varargs(at.base, params).len(), argument);
    };
    (0..usize::from(count))
        .for_each(|index| at.base.set(usize::from(dst.0) + index, argument(at.base, index)));
    at.done()
}

/// Ends an instruction that gives an open list of `count` values. `value` gets the frame's base.
unsafe fn give_list(
    at: Operands,
    dst: Reg,
    count: usize,
    value: impl Fn(Base, usize) -> Value,
) -> Goto {
    if count > MAX_VALUES {
        return throw_at(at.cx, at.pc, at.base, runtime::stack_overflow().into());
    }
    match make_room(at.cx, Position::script(at.cx, at.pc, at.base), count) {
        Ok(Position { base, .. }) => {
            let first = base.add(dst.0.into());
            (0..count).for_each(|index| first.set(index, value(base, index)));
            at.cx.spend(count / 8);
            at.cx.machine.top.set(first.add(count));
            Goto::after(at.pc, base)
        }
        Err(fault) => throw(at.cx, fault),
    }
}
