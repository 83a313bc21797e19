//! Registers, cells, upvalues and closures.

use neyuki_compiler::bytecode::Capture;
use neyuki_gc::raw::{Object, SizeClass};

use super::*;
use crate::{Cell, Closure, Proto};

#[inline(always)]
pub unsafe fn copy<A: Operand, N: Next>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    N::produce(pc, base, cx, A::get(pc, pc.b(), base, last))
}

pub unsafe fn new_cell<A: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let Some(memory) = cx.collector.try_bump(Cell::CLASS) else {
        return general(pc, base, cx, last);
    };
    Dispatch::produce(
        pc,
        base,
        cx,
        Cell::initialise(memory, A::get(pc, pc.b(), base, last)).to_register(),
    )
}

#[inline(always)]
pub unsafe fn get_cell<N: Next>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match base.get(pc.b()).as_cell() {
        Some(cell) => N::produce(pc, base, cx, cell.get()),
        None => general(pc, base, cx, last),
    }
}

pub unsafe fn set_cell<V: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match base.get(pc.b()).as_cell() {
        Some(cell) if cell.try_set(cx, V::get(pc, pc.c(), base, last)) => {
            dispatch(pc.next(), base, cx, last)
        }
        _ => general(pc, base, cx, last),
    }
}

#[inline(always)]
pub(super) unsafe fn upvalue(base: Base, index: usize) -> Cell<'static> {
    base.closure().cell_slot(index).read()
}

#[inline(always)]
pub unsafe fn get_upvalue<N: Next>(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    N::produce(pc, base, cx, upvalue(base, pc.b()).get())
}

pub unsafe fn set_upvalue<V: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match upvalue(base, pc.b()).try_set(cx, V::get(pc, pc.c(), base, last)) {
        true => dispatch(pc.next(), base, cx, last),
        false => general(pc, base, cx, last),
    }
}

/// `x` is the prototype.
pub unsafe fn new_closure(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let address = std::ptr::with_exposed_provenance_mut::<u8>(pc.x.get() as usize);
    let proto =
        Proto(neyuki_gc::Gc::from_object(Object::new(std::ptr::NonNull::new_unchecked(address))));
    let captures = &proto.function().upvalues;
    let memory =
        SizeClass::of(Closure::size(captures.len())).and_then(|class| cx.collector.try_bump(class));
    let Some(memory) = memory else { return general(pc, base, cx, last) };
    let closure = Closure::initialise(memory, proto, captures.len());
    for (index, capture) in captures.iter().enumerate() {
        closure.cell_slot(index).write(match capture.from {
            Capture::Upvalue(outer) => upvalue(base, outer.0.into()),
            Capture::Local(register) => match base.get(register.0.into()).as_cell() {
                Some(cell) => cell,
                None => return general(pc, base, cx, last),
            },
        });
    }
    Dispatch::produce(pc, base, cx, closure.into())
}

/// Lua leaves every generic loop by a `Close`, which seldom has anything to do.
pub unsafe fn close(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match cx.running_thread().0.to_close.get() {
        Some(list) if list.raw_len() > 0 => general(pc, base, cx, last),
        _ => dispatch(pc.next(), base, cx, last),
    }
}
