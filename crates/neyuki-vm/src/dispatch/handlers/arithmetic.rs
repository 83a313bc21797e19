//! Operators that give a value.

use neyuki_compiler::bytecode::BinaryOp;
use neyuki_number::{floor_div, floor_mod};

use super::super::cache::Lineage;
use super::super::execute::{self, produce};
use super::super::feedback::note_metamethod;
use super::*;
use crate::{Metamethod, Outcome};

/// The numbers that a handler is specialised for.
pub trait Numbers {
    const HAS_INTEGERS: bool;
    const HAS_FLOATS: bool;
    const IS_MIXED: bool = Self::HAS_INTEGERS && Self::HAS_FLOATS;

    #[inline(always)]
    fn integers<A: Operand, B: Operand>(lhs: Value, rhs: Value) -> Option<(i64, i64)> {
        let is_known = |is_constant| is_constant && !Self::IS_MIXED;
        let bits = |value: Value, is_constant| {
            if is_known(is_constant) { u64::MAX } else { value.to_bits() }
        };
        // Small integers are the values whose top bits are all set, so one test serves both.
        let both = bits(lhs, A::IS_CONSTANT) & bits(rhs, B::IS_CONSTANT);
        (Self::HAS_INTEGERS && both >= crate::heap::bits::FIRST_INTEGER)
            .then(|| (lhs.unbiased(), rhs.unbiased()))
    }

    #[inline(always)]
    fn float<O: Operand>(value: Value) -> Option<f64> {
        match value {
            _ if Self::IS_MIXED => value.as_inline_number(),
            _ if !Self::HAS_FLOATS => None,
            _ if O::IS_CONSTANT => Some(f64::from_bits(value.to_bits())),
            _ => value.as_float(),
        }
    }
}

pub struct Integers;
pub struct Floats;
pub struct Mixed;

impl Numbers for Integers {
    const HAS_INTEGERS: bool = true;
    const HAS_FLOATS: bool = false;
}

impl Numbers for Floats {
    const HAS_INTEGERS: bool = false;
    const HAS_FLOATS: bool = true;
}

impl Numbers for Mixed {
    const HAS_INTEGERS: bool = true;
    const HAS_FLOATS: bool = true;
}

#[inline(always)]
unsafe fn operator(code: u8) -> BinaryOp {
    std::mem::transmute::<u8, BinaryOp>(code)
}

/// The result, where it is a float or a small integer and the same in both dialects.
#[inline(always)]
pub fn on_integers(op: BinaryOp, a: i64, b: i64) -> Option<Value> {
    Value::small_integer(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.checked_mul(b)?,
        BinaryOp::Div => return Some(Value::computed_float(a as f64 / b as f64)),
        BinaryOp::Mod if b != 0 => floor_mod(a, b),
        BinaryOp::FloorDiv if b != 0 => floor_div(a, b),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl if (0..63).contains(&b) => a.checked_mul(1 << b)?,
        BinaryOp::Shr if a >= 0 && (0..64).contains(&b) => a >> b,
        _ => return None,
    })
}

#[inline(always)]
fn on_floats(op: BinaryOp, a: f64, b: f64) -> Option<Value> {
    Some(Value::computed_float(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        _ => return None,
    }))
}

#[inline(always)]
pub unsafe fn arithmetic<const OP: u8, K: Numbers, A: Operand, B: Operand, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (lhs, rhs) = (A::get(pc, pc.b(), base, last), B::get(pc, pc.c(), base, last));
    let result = match K::integers::<A, B>(lhs, rhs) {
        Some((a, b)) => on_integers(operator(OP), a, b),
        None => K::float::<A>(lhs).and_then(|a| on_floats(operator(OP), a, K::float::<B>(rhs)?)),
    };
    match result {
        Some(result) => N::produce(pc, base, cx, result),
        None if K::IS_MIXED => arithmetic_rest::<K, A, B>(pc, base, cx, last),
        None => miss(pc, base, cx, last),
    }
}

/// Any operands. `y` is the operator.
#[inline(never)]
pub unsafe fn arithmetic_rest<K: Numbers, A: Operand, B: Operand>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    binary(cx, pc, base, A::get(pc, pc.b(), base, last), B::get(pc, pc.c(), base, last)).run(cx)
}

#[inline(never)]
unsafe fn binary(cx: Cx, pc: Pc, base: Base, lhs: Value, rhs: Value) -> Goto {
    let op = operator(pc.y.get() as u8);
    pc.note.update(|note| note | Seen::of(lhs, rhs));
    if let Some(result) =
        lhs.as_small_integer().zip(rhs.as_small_integer()).and_then(|(a, b)| on_integers(op, a, b))
    {
        return Goto::result(cx, pc, base, result);
    } else if let Some(metatable) = lhs.as_table().and_then(|table| table.metatable()) {
        let known = pc.operator_cache().and_then(|it| {
            it.used().find(|entry| {
                entry.slot == 0 && entry.lineage == Some(Lineage::Metatable(metatable.into()))
            })
        });
        if let Some(entry) = known {
            return produce(cx, pc, base, Ok(Outcome::call(entry.inherited, [lhs, rhs])));
        }
    }
    if let Some(metamethod) =
        Metamethod::of_operator(op).filter(|_| lhs.as_table().or(rhs.as_table()).is_some())
    {
        note_metamethod(cx, pc, base.proto(), metamethod, [lhs, rhs]);
    }
    let dialect = dialect(pc);
    match cx.wide_binary(dialect, op, lhs, rhs) {
        Some(result) => Goto::result(cx, pc, base, result),
        None => produce(cx, pc, base, cx.binary(dialect, op, lhs, rhs)),
    }
}

/// `%` or `//` by a constant above 1, whose reciprocal times 2^64, rounded down, is in `y`.
#[inline(always)]
pub unsafe fn divide_by_constant<const IS_MODULO: bool, A: Operand, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let Some(dividend) = A::get(pc, pc.b(), base, last).as_small_integer() else {
        return miss(pc, base, cx, last);
    };
    // Flooring division of a negative number mirrors that of its complement.
    let (divisor, sign) = (pc.constant().unbiased(), dividend >> 63);
    let magnitude = dividend ^ sign;
    // The estimate is the quotient, or one less.
    let estimate = ((magnitude as u64 as u128 * u128::from(pc.y.get())) >> 64) as i64;
    let excess = magnitude - estimate * divisor;
    let result = match IS_MODULO {
        true => {
            ((if excess >= divisor { excess - divisor } else { excess }) ^ sign) + (divisor & sign)
        }
        false => (estimate + i64::from(excess >= divisor)) ^ sign,
    };
    N::produce(pc, base, cx, Value::small_integer(result).unwrap_unchecked())
}

pub unsafe fn negate<A: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let operand = A::get(pc, pc.b(), base, last);
    let integer = || Value::small_integer(-operand.as_small_integer()?);
    match operand.as_float().map(|float| Value::computed_float(-float)).or_else(integer) {
        Some(result) => Dispatch::produce(pc, base, cx, result),
        None => miss(pc, base, cx, last),
    }
}

pub unsafe fn not<A: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    Dispatch::produce(pc, base, cx, (!A::get(pc, pc.b(), base, last).is_truthy()).into())
}

#[inline(always)]
pub unsafe fn length<A: Operand, N: Next>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let operand = A::get(pc, pc.b(), base, last);
    let length = match (operand.as_table(), operand.as_string()) {
        (Some(table), _) if table.lacks(Metamethod::Len) => table.raw_len(),
        (_, Some(string)) => string.len(),
        _ => return general(pc, base, cx, last),
    };
    N::produce(pc, base, cx, Value::from(length as u32))
}

pub unsafe fn concat(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    execute::concat(cx, pc, base, pc.b(), pc.c()).run(cx)
}
