//! Both kinds of `for`. A loop's state starts at register `b`, and `y` is where it jumps.

use super::super::iteration::{self, CONTROL, CURSOR, SUBJECT, VARIABLES};
use super::super::unwind::throw_at;
use super::super::{Form, tick};
use super::*;
use crate::Metamethod;
use crate::heap::bits;

pub unsafe fn prepare_count(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let state = base.add(pc.b());
    let (index, limit, step) = (state.get(0), state.get(1), state.get(2));
    if index.to_bits() & limit.to_bits() & step.to_bits() < bits::FIRST_INTEGER
        || step.unbiased() == 0
    {
        return prepare_any_count(pc, base, cx, last);
    }
    state.set(3, index);
    let is_empty = if step.unbiased() > 0 {
        index.to_bits() > limit.to_bits()
    } else {
        index.to_bits() < limit.to_bits()
    };
    Branch::<true>::deliver(pc, base, cx, last, is_empty)
}

#[cold]
#[inline(never)]
unsafe fn prepare_any_count(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    pc.note.update(|note| note | Seen::OTHER);
    general(pc, base, cx, last)
}

#[inline(always)]
unsafe fn repeat(pc: Pc, base: Base, cx: Cx, index: Value, goes_on: bool) -> Exit {
    base.set(pc.b(), index);
    base.set(pc.b() + 3, index);
    Branch::<true>::deliver(pc, base, cx, index, goes_on)
}

#[inline(always)]
pub unsafe fn count<const IS_UPWARD: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if tick(cx) {
        return poll(pc, base, cx, last);
    }
    let state = base.add(pc.b());
    let (index, limit, step) = (state.get(0).to_bits(), state.get(1).to_bits(), state.get(2));
    let next = index.wrapping_add_signed(step.unbiased());
    if index & limit & step.to_bits() & next < bits::FIRST_INTEGER
        || (step.unbiased() > 0) != IS_UPWARD
    {
        return miss(pc, base, cx, last);
    }
    repeat(
        pc,
        base,
        cx,
        Value::from_bits(next),
        if IS_UPWARD { next <= limit } else { next >= limit },
    )
}

pub unsafe fn count_any(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if tick(cx) {
        return poll(pc, base, cx, last);
    }
    let state = base.add(pc.b());
    let (index, limit, step) = (state.get(0), state.get(1), state.get(2));
    let next = match (
        index.as_small_integer(),
        step.as_small_integer(),
        index.as_float(),
        step.as_float(),
    ) {
        (Some(index), Some(step), ..) => Value::small_integer(index + step),
        (.., Some(index), Some(step)) => Some(Value::computed_float(index + step)),
        _ => None,
    };
    // Rounding a wide limit cannot change how a small index compares with it.
    let limit = limit.as_inline_number().or_else(|| Some(limit.as_integer()? as f64));
    match (next, next.and_then(Value::as_inline_number), limit, step.as_inline_number()) {
        (Some(next), Some(at), Some(limit), Some(step)) => {
            repeat(pc, base, cx, next, if step > 0.0 { at <= limit } else { at >= limit })
        }
        _ => general(pc, base, cx, last),
    }
}

pub unsafe fn prepare_iteration<const IS_LUA: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    match iteration::try_prepare(base.add(pc.b()), IS_LUA) {
        true => dispatch(pc.target(), base, cx, last),
        false => general(pc, base, cx, last),
    }
}

/// The state of the loop whose `IterCall` is at `pc`.
#[inline(always)]
fn state_of(pc: Pc, base: Base) -> Base {
    base.add(pc.a()).sub(VARIABLES)
}

/// Does the work of `IterCall` and `IterLoop` for `ipairs`.
#[inline(always)]
pub unsafe fn next_index<N: Next>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if tick(cx) {
        return poll(pc, base, cx, last);
    }
    let state = state_of(pc, base);
    let table = state.get(SUBJECT).as_table().filter(|_| state.get(CURSOR).is(Value::TRUE));
    let Some(table) = table else { return miss(pc, base, cx, last) };
    let index = (state.get(CONTROL).unbiased() as usize).wrapping_add(1);
    match table.item(index) {
        Some(item) if !item.is_nil() => {
            let key = Value::from(index as u32);
            state.set(CONTROL, key);
            state.set(VARIABLES, key);
            state.set(VARIABLES + 1, item);
            N::run(pc.target(), base, cx, item)
        }
        _ if index == table.raw_len() + 1 && table.lacks(Metamethod::Index) => {
            dispatch(pc.next().next(), base, cx, last)
        }
        _ => general(pc, base, cx, last),
    }
}

/// Does the work of `IterCall` and `IterLoop` for a walk of a table.
pub unsafe fn next_entry(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if tick(cx) { poll(pc, base, cx, last) } else { walk(cx, pc, base).run(cx) }
}

#[inline(never)]
unsafe fn walk(cx: Cx, pc: Pc, base: Base) -> Goto {
    let state = state_of(pc, base);
    let has_advanced = iteration::advance(cx, state, pc.c());
    // Both forms have this handler, and differ only for the compiler.
    if pc.form.get() == Form::SortedItems && state.get(CURSOR).as_sorted_keys().is_some() {
        pc.form.set(Form::SortedKeys);
    }
    match has_advanced {
        Ok(true) if state.get(VARIABLES).is_nil() => Goto::after(pc.next(), base),
        Ok(true) => {
            state.set(CONTROL, state.get(VARIABLES));
            Goto { pc: pc.target(), base }
        }
        Ok(false) => widen(cx, pc, base),
        Err(fault) => throw_at(cx, pc, base, fault),
    }
}

pub unsafe fn call_iterator<const IS_KNOWN: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let state = state_of(pc, base);
    if !state.get(CURSOR).is_nil() {
        return miss(pc, base, cx, last);
    }
    iteration::set_up_call(state);
    if IS_KNOWN {
        call_closure::<false, true>(pc, base, cx, last)
    } else {
        call_any::<false>(pc, base, cx, last)
    }
}

pub unsafe fn iterate_any(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match state_of(pc, base).get(CURSOR) {
        cursor if cursor.is_nil() => call_iterator::<false>(pc, base, cx, last),
        _ if pc.c() > 2 => general(pc, base, cx, last),
        _ => next_entry(pc, base, cx, last),
    }
}

pub unsafe fn iterate_again(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if tick(cx) {
        return poll(pc, base, cx, last);
    }
    let state = base.add(pc.b());
    state.set(CONTROL, state.get(VARIABLES));
    Branch::<false>::deliver(pc, base, cx, last, state.get(CONTROL).is_nil())
}
