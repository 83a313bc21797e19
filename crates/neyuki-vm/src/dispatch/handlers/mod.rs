//! The fast paths. Each handler covers the operands that its form promises, and otherwise jumps
//! to [`miss`], which widens the form, or to [`general`], which does not.

mod arithmetic;
mod calls;
mod comparisons;
mod fields;
mod intrinsics;
mod items;
mod loops;
mod variables;

pub(super) use arithmetic::*;
pub(super) use calls::*;
pub(super) use comparisons::*;
pub(super) use fields::*;
pub(crate) use intrinsics::native_entry;
pub(super) use intrinsics::{protect, selected};
pub(super) use items::*;
pub(super) use loops::*;
pub(super) use variables::*;

use neyuki_compiler::bytecode::Op;

use super::execute::{Operands, execute};
use super::feedback::{Seen, observe};
use super::{Base, Cx, Exit, Form, Goto, Pc, Value, dispatch, safepoint};
use crate::Dialect;

/// Where an operand comes from.
pub(super) trait Operand {
    /// Whether its type was checked when the handler was picked.
    const IS_CONSTANT: bool = false;

    unsafe fn get(pc: Pc, register: usize, base: Base, last: Value) -> Value;
}

pub(super) struct Register;
/// The previous instruction's result, which saves waiting for its store.
pub(super) struct Last;
/// The constant in `x`.
pub(super) struct Constant;
/// The constant in `y`.
pub(super) struct StoredConstant;

impl Operand for Register {
    #[inline(always)]
    unsafe fn get(_: Pc, register: usize, base: Base, _: Value) -> Value {
        base.get(register)
    }
}

impl Operand for Last {
    #[inline(always)]
    unsafe fn get(_: Pc, _: usize, _: Base, last: Value) -> Value {
        last
    }
}

impl Operand for Constant {
    const IS_CONSTANT: bool = true;

    #[inline(always)]
    unsafe fn get(pc: Pc, _: usize, _: Base, _: Value) -> Value {
        pc.constant()
    }
}

impl Operand for StoredConstant {
    #[inline(always)]
    unsafe fn get(pc: Pc, _: usize, _: Base, _: Value) -> Value {
        Value::from_bits(pc.y.get())
    }
}

/// How a handler reaches the instruction that follows it.
pub(super) trait Next {
    unsafe fn run(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit;

    /// Ends the instruction at `pc`, whose result is `value`.
    #[inline(always)]
    unsafe fn produce(pc: Pc, base: Base, cx: Cx, value: Value) -> Exit {
        base.set(pc.a(), value);
        Self::run(pc.next(), base, cx, value)
    }
}

/// By its handler.
pub(super) struct Dispatch;

impl Next for Dispatch {
    #[inline(always)]
    unsafe fn run(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
        dispatch(pc, base, cx, last)
    }
}

/// The dialect of an instruction that is no call.
#[inline(always)]
fn dialect(pc: Pc) -> Dialect {
    if pc.note.get() & Seen::LUA == 0 { Dialect::Neyuki } else { Dialect::Lua }
}

#[cold]
#[inline(never)]
pub(super) unsafe fn miss(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    widen(cx, pc, base).run_from_driver(cx)
}

/// Runs an instruction that builds data without decoding it, which is left for its second run.
pub(super) unsafe fn run_once(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    #[inline(never)]
    unsafe fn run(cx: Cx, pc: Pc, base: Base) -> Goto {
        let at = Operands::new(cx, pc, base);
        let index = at.proto.index_of(pc);
        at.proto.set_handler(index, miss);
        match at.proto.function().code[index] {
            Op::Move { dst, src } => {
                pc.a.set(dst.0);
                return Goto::result(cx, pc, base, at.get(src));
            }
            Op::NewRecord { dst, .. } | Op::NewArray { dst, .. } | Op::Closure { dst, .. } => {
                pc.a.set(dst.0)
            }
            _ => {}
        }
        execute(cx, pc, base)
    }
    run(cx, pc, base).run(cx)
}

#[inline(never)]
unsafe fn widen(cx: Cx, pc: Pc, base: Base) -> Goto {
    let is_first_run = pc.form.get() == Form::Unseen;
    observe(Operands::new(cx, pc, base));
    if is_first_run { Goto::resume(cx, pc, base) } else { execute(cx, pc, base) }
}

#[cold]
#[inline(never)]
pub(super) unsafe fn general(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    execute(cx, pc, base).run(cx)
}

#[cold]
#[inline(never)]
pub(super) unsafe fn poll(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    safepoint::poll(cx, pc, base).run_from_driver(cx)
}
