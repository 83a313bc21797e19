//! The operators: chooses between exact, wrapping and float arithmetic.

use neyuki_messages::{Dialect, Message, number as errors};

use crate::scalar::{
    float_floor_div, float_mod, float_pow, float_to_integer, floor_div, floor_mod, wrapping_shift,
};
use crate::{BinaryOp, Number, UnaryOp, exact};

/// What an operation's result depends on, besides its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// The dialect of the chunk in which the operation is written.
    pub dialect: Dialect,
    /// The largest integer result allowed, in bits. Results that fit an `i128` always are.
    pub max_bits: usize,
}

impl Rules {
    /// The rules of `dialect`, with integers of up to 2^20 bits.
    #[inline]
    pub const fn new(dialect: Dialect) -> Self {
        Self { dialect, max_bits: 1 << 20 }
    }

    /// Refuses an integer of `bits` bits if that passes the limit.
    pub fn allow_bits(self, bits: usize) -> Result<(), Message> {
        if bits > self.max_bits { Err(errors::integer_too_large(self.max_bits)) } else { Ok(()) }
    }
}

/// Computes `a op b`.
#[inline]
pub fn binary(op: BinaryOp, a: &Number, b: &Number, rules: Rules) -> Result<Number, Message> {
    match (a, b) {
        _ if rules.dialect.is_lua() => lua_binary(op, a, b),
        (Number::Float(_), _) | (_, Number::Float(_)) => with_float(op, a, b, rules),
        _ => exact::binary(op, a, b, rules),
    }
}

/// The usual cases of [`binary`] on two integers, all in registers. `None` leaves the case to it.
#[inline(always)]
pub fn integer_binary(op: BinaryOp, a: i128, b: i128, dialect: Dialect) -> Option<i128> {
    if !dialect.is_lua() {
        return exact::in_128_bits(op, a, b);
    }
    let (a, b) = narrow(a, b)?;
    wrapping(op, a, b).map(i128::from)
}

/// Computes `op a`.
pub fn unary(op: UnaryOp, a: &Number, rules: Rules) -> Result<Number, Message> {
    match (op, a) {
        (UnaryOp::Neg, Number::Float(float)) => Ok(Number::Float(-float)),
        (UnaryOp::Neg, _) => binary(BinaryOp::Sub, &Number::Int(0), a, rules),
        (UnaryOp::BitNot, _) => binary(BinaryOp::BitXor, &Number::Int(-1), a, rules),
    }
}

/// A Neyuki operation with at least one float operand.
fn with_float(op: BinaryOp, a: &Number, b: &Number, rules: Rules) -> Result<Number, Message> {
    if op.is_bitwise() {
        return exact::binary(op, &truncated(a)?, &truncated(b)?, rules);
    }
    let b = b.to_f64();
    if b == 0.0 {
        refuse_zero_divisor(op)?;
    }
    Ok(on_floats(op, a.to_f64(), b, Dialect::Neyuki))
}

fn truncated(operand: &Number) -> Result<Number, Message> {
    match operand {
        Number::Float(float) => Number::truncate(*float).ok_or_else(no_integer),
        integer => Ok(integer.clone()),
    }
}

fn lua_binary(op: BinaryOp, a: &Number, b: &Number) -> Result<Number, Message> {
    let integers = match (a, b) {
        _ if op.is_bitwise() => Some((lua_bits(a)?, lua_bits(b)?)),
        (Number::Int(a), Number::Int(b)) => narrow(*a, *b),
        _ => None,
    };
    if let Some((_, 0)) = integers {
        refuse_zero_divisor(op)?;
    }
    let wrapped = integers.and_then(|(a, b)| wrapping(op, a, b));
    Ok(wrapped.map_or_else(|| on_floats(op, a.to_f64(), b.to_f64(), Dialect::Lua), Number::from))
}

/// Both operands, if both fit 64 bits.
#[inline(always)]
pub(crate) fn narrow(a: i128, b: i128) -> Option<(i64, i64)> {
    Some((a.try_into().ok()?, b.try_into().ok()?))
}

fn lua_bits(operand: &Number) -> Result<i64, Message> {
    let bits = operand.low_bits().map(|bits| bits as i64);
    bits.or_else(|| float_to_integer(operand.to_f64())).ok_or_else(no_integer)
}

/// Lua's operators on integers. Gives `None` for a float result or a zero divisor.
#[inline(always)]
fn wrapping(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::FloorDiv if b != 0 => floor_div(a, b),
        BinaryOp::Mod if b != 0 => floor_mod(a, b),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl | BinaryOp::LogicalShl => wrapping_shift(a, b),
        BinaryOp::Shr | BinaryOp::LogicalShr => wrapping_shift(a, b.wrapping_neg()),
        BinaryOp::Div | BinaryOp::Pow | BinaryOp::FloorDiv | BinaryOp::Mod => return None,
    })
}

/// Applies an operator that is not bitwise.
pub(crate) fn on_floats(op: BinaryOp, a: f64, b: f64, dialect: Dialect) -> Number {
    Number::Float(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::FloorDiv => float_floor_div(a, b),
        BinaryOp::Mod => float_mod(a, b, dialect),
        BinaryOp::Pow => float_pow(a, b),
        _ => unreachable!("bitwise operands are made integers first"),
    })
}

/// Given a right operand of zero, fails if `op` cannot take one.
pub(crate) fn refuse_zero_divisor(op: BinaryOp) -> Result<(), Message> {
    match op {
        BinaryOp::FloorDiv => Err(errors::division_by_zero()),
        BinaryOp::Mod => Err(errors::modulo_by_zero()),
        _ => Ok(()),
    }
}

fn no_integer() -> Message {
    errors::no_integer_representation("")
}
