//! Neyuki's arithmetic on two integers: in 128 bits where the result fits, else at full size.

use dashu_int::ops::{BitTest, DivRem, EstimatedLog2};
use dashu_int::{IBig, Sign};
use neyuki_messages::{Dialect, Message, number as errors};

use crate::arithmetic::{narrow, on_floats, refuse_zero_divisor};
use crate::{BinaryOp, Number, Rules, floor_div, floor_mod};

/// Computes `a op b`, where neither is a float.
#[inline]
pub(crate) fn binary(
    op: BinaryOp,
    a: &Number,
    b: &Number,
    rules: Rules,
) -> Result<Number, Message> {
    if let (Number::Int(a), Number::Int(b)) = (a, b)
        && let Some(result) = in_128_bits(op, *a, *b)
    {
        return Ok(Number::Int(result));
    }
    at_full_size(op, a, b, rules)
}

/// Gives `None` for anything but an integer result that fits, errors included.
#[inline(always)]
pub(crate) fn in_128_bits(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => match narrow(a, b) {
            Some((a, b)) => Some(i128::from(a) * i128::from(b)),
            None => a.checked_mul(b),
        },
        BinaryOp::FloorDiv => match narrow(a, b) {
            Some((a, b @ 1..)) => Some(floor_div(a, b).into()),
            _ => (b > 0).then(|| a.div_euclid(b)),
        },
        BinaryOp::Mod if b > 0 && b & (b - 1) == 0 => Some(a & (b - 1)),
        BinaryOp::Mod => match narrow(a, b) {
            Some((a, b @ 1..)) => Some(floor_mod(a, b).into()),
            _ => (b > 0).then(|| a.rem_euclid(b)),
        },
        BinaryOp::Div => None,
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        BinaryOp::Shl => a.checked_shl(b.try_into().ok()?).filter(|shifted| shifted >> b == a),
        BinaryOp::Shr => a.checked_shr(b.try_into().ok()?),
        BinaryOp::LogicalShl | BinaryOp::LogicalShr => Some(logical_shift(op, a as u64, b).into()),
    }
}

#[inline]
fn logical_shift(op: BinaryOp, bits: u64, count: i128) -> u64 {
    match count {
        0..64 if op == BinaryOp::LogicalShl => bits << count,
        0..64 => bits >> count,
        _ => 0,
    }
}

#[inline(never)]
fn at_full_size(
    op: BinaryOp,
    left: &Number,
    right: &Number,
    rules: Rules,
) -> Result<Number, Message> {
    let as_floats = || Ok(on_floats(op, left.to_f64(), right.to_f64(), Dialect::Neyuki));
    let (Some(a), Some(b)) = (left.to_ibig(), right.to_ibig()) else { return as_floats() };
    let (a, b) = (&*a, &*b);
    if b.is_zero() {
        refuse_zero_divisor(op)?;
    }
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => multiply(a, b, rules)?,
        BinaryOp::Div => return as_floats(),
        BinaryOp::FloorDiv => quotient(a, b),
        BinaryOp::Mod => modulo(a, b),
        BinaryOp::Pow if b.sign() == Sign::Negative => return as_floats(),
        BinaryOp::Pow => power(a, b, rules)?,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl | BinaryOp::Shr => shift(op, a, b, rules)?,
        BinaryOp::LogicalShl | BinaryOp::LogicalShr => {
            logical_shift(op, a & u64::MAX, b.try_into().unwrap_or(-1)).into()
        }
    };
    let result = Number::from(result);
    if let Number::Big(big) = &result {
        rules.allow_bits(big.bits())?;
    }
    Ok(result)
}

fn multiply(a: &IBig, b: &IBig, rules: Rules) -> Result<IBig, Message> {
    if a.is_zero() || b.is_zero() {
        return Ok(IBig::ZERO);
    }
    rules.allow_bits(a.bit_len() + b.bit_len() - 1)?;
    Ok(a * b)
}

fn quotient(a: &IBig, b: &IBig) -> IBig {
    let (quotient, remainder) = a.div_rem(b);
    if rounded_up(&remainder, b) { quotient - IBig::ONE } else { quotient }
}

fn modulo(a: &IBig, b: &IBig) -> IBig {
    let remainder = a % b;
    if rounded_up(&remainder, b) { remainder + b } else { remainder }
}

/// Whether the truncating division that left `remainder` came out above the floor.
fn rounded_up(remainder: &IBig, divisor: &IBig) -> bool {
    !remainder.is_zero() && remainder.sign() != divisor.sign()
}

fn power(base: &IBig, exponent: &IBig, rules: Rules) -> Result<IBig, Message> {
    if exponent.is_zero() {
        return Ok(IBig::ONE);
    }
    if (IBig::NEG_ONE..=IBig::ONE).contains(base) {
        return Ok(if exponent.bit(0) { base.clone() } else { base * base });
    }
    let exponent = usize::try_from(exponent).unwrap_or(usize::MAX);
    let (least_log2, _) = base.log2_bounds();
    rules.allow_bits((f64::from(least_log2) * exponent as f64) as usize)?;
    Ok(base.pow(exponent))
}

fn shift(op: BinaryOp, a: &IBig, count: &IBig, rules: Rules) -> Result<IBig, Message> {
    let count = i64::try_from(count).map_err(|_| errors::shift_too_large())?;
    let distance = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
    let leftward = (op == BinaryOp::Shl) == (count >= 0);
    if !leftward || a.is_zero() {
        return Ok(a >> distance.min(a.bit_len() + 1));
    }
    rules.allow_bits(a.bit_len().saturating_add(distance))?;
    Ok(a << distance)
}
