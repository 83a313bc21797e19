//! Comparisons and jumps.

use neyuki_compiler::bytecode::{Comparison, Test};

use super::super::execute::passes;
use super::super::tick;
use super::*;
use crate::{Metamethod, Str};

/// What becomes of a comparison's answer.
pub trait Verdict {
    unsafe fn deliver(pc: Pc, base: Base, cx: Cx, last: Value, holds: bool) -> Exit;
}

/// Jumps if the answer is `EXPECT`.
pub struct Branch<const EXPECT: bool>;
/// Gives whether the answer is `EXPECT`.
pub struct Produce<const EXPECT: bool>;

impl<const EXPECT: bool> Verdict for Branch<EXPECT> {
    #[inline(always)]
    unsafe fn deliver(pc: Pc, base: Base, cx: Cx, last: Value, holds: bool) -> Exit {
        if holds == EXPECT {
            // A conditional move here would leave the whole prediction to the indirect jump.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            return dispatch(pc.target(), base, cx, last);
        }
        dispatch(pc.next(), base, cx, last)
    }
}

impl<const EXPECT: bool> Verdict for Produce<EXPECT> {
    #[inline(always)]
    unsafe fn deliver(pc: Pc, base: Base, cx: Cx, _: Value, holds: bool) -> Exit {
        Dispatch::produce(pc, base, cx, (holds == EXPECT).into())
    }
}

#[inline(always)]
fn relate<T: PartialOrd>(relation: u8, a: T, b: T) -> bool {
    match relation {
        _ if relation == Comparison::Equal as u8 => a == b,
        _ if relation == Comparison::Less as u8 => a < b,
        _ => a <= b,
    }
}

#[inline(always)]
pub unsafe fn compare<const RELATION: u8, K: Numbers, A: Operand, B: Operand, O: Verdict>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (lhs, rhs) = (A::get(pc, pc.b(), base, last), B::get(pc, pc.c(), base, last));
    let is_equality = RELATION == Comparison::Equal as u8;
    let holds =
        if K::IS_MIXED && is_equality && lhs.is_identified_by_bits() && rhs.is_identified_by_bits()
        {
            let may_overload =
                |value: Value| value.as_table().is_some_and(|table| !table.lacks(Metamethod::Eq));
            if !lhs.is(rhs) && (may_overload(lhs) || may_overload(rhs)) {
                return general(pc, base, cx, last);
            }
            lhs.is(rhs)
        } else if K::integers::<A, B>(lhs, rhs).is_some() {
            relate(RELATION, lhs.to_bits(), rhs.to_bits())
        } else if let (Some(a), Some(b)) = (K::float::<A>(lhs), K::float::<B>(rhs)) {
            relate(RELATION, a, b)
        } else if K::IS_MIXED {
            return compare_rest::<RELATION, A, B, O>(pc, base, cx, last);
        } else {
            return miss(pc, base, cx, last);
        };
    O::deliver(pc, base, cx, last, holds)
}

#[inline(never)]
unsafe fn compare_rest<const RELATION: u8, A: Operand, B: Operand, O: Verdict>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (lhs, rhs) = (A::get(pc, pc.b(), base, last), B::get(pc, pc.c(), base, last));
    pc.note.update(|note| note | Seen::of(lhs, rhs));
    match (lhs.as_string(), rhs.as_string()) {
        (Some(a), Some(b)) => O::deliver(pc, base, cx, last, relate(RELATION, order(a, b), 0)),
        _ => general(pc, base, cx, last),
    }
}

#[inline(never)]
fn order(a: Str<'static>, b: Str<'static>) -> i8 {
    a.as_bytes().cmp(b.as_bytes()) as i8
}

/// Equality with a constant that nothing else can equal, such as a short string.
#[inline(always)]
pub unsafe fn identical<A: Operand, O: Verdict>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    O::deliver(pc, base, cx, last, A::get(pc, pc.b(), base, last).is(pc.constant()))
}

#[inline(always)]
pub unsafe fn jump_if<A: Operand, const TEST: u8, const EXPECT: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let holds = passes(std::mem::transmute::<u8, Test>(TEST), A::get(pc, pc.b(), base, last));
    Branch::<EXPECT>::deliver(pc, base, cx, last, holds)
}

#[inline(always)]
pub unsafe fn jump<const IS_BACKWARD: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if IS_BACKWARD && tick(cx) {
        poll(pc, base, cx, last)
    } else {
        dispatch(pc.target(), base, cx, last)
    }
}
