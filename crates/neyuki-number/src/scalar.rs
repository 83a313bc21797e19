//! Operations on machine numbers, shared by [`binary`](crate::binary) and the VM's fast paths.

use neyuki_messages::Dialect;

/// `a // b`, wrapping for `i64::MIN // -1`. `b` must not be zero.
#[inline]
pub fn floor_div(a: i64, b: i64) -> i64 {
    let rounded_up = a.wrapping_rem(b) != 0 && (a ^ b) < 0;
    a.wrapping_div(b) - i64::from(rounded_up)
}

/// `a % b`, with the sign of `b`, which must not be zero.
#[inline]
pub fn floor_mod(a: i64, b: i64) -> i64 {
    let remainder = a.wrapping_rem(b);
    if remainder != 0 && (remainder ^ b) < 0 { remainder + b } else { remainder }
}

/// Lua's `a << count`: 64 bits wide, filling with zeros, and to the right for a negative count.
#[inline]
pub fn wrapping_shift(a: i64, count: i64) -> i64 {
    match count {
        0..64 => a << count,
        -63..0 => (a as u64 >> -count) as i64,
        _ => 0,
    }
}

/// `a // b` on floats. Neyuki's refusal of a zero divisor is left to the caller.
#[inline]
pub fn float_floor_div(a: f64, b: f64) -> f64 {
    (a / b).floor()
}

/// `a % b` on floats. Neyuki's refusal of a zero divisor is left to the caller.
#[inline]
pub fn float_mod(a: f64, b: f64, dialect: Dialect) -> f64 {
    if !dialect.is_lua() {
        return a - float_floor_div(a, b) * b;
    }
    // C's `fmod` loops over the bits of the quotient. One that a float holds needs no loop: it is
    // at most one too large, and a fused multiplication leaves an exact remainder.
    let quotient = a / b;
    let remainder = match a > 0.0 && b > 0.0 && b.is_finite() && quotient < (1_u64 << 52) as f64 {
        true => (-(quotient as i64 as f64)).mul_add(b, a),
        false => a % b,
    };
    let signs_differ = if remainder > 0.0 { b < 0.0 } else { remainder < 0.0 && b > 0.0 };
    if signs_differ { remainder + b } else { remainder }
}

/// `base ^ exponent` on floats.
#[inline]
pub fn float_pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { base.powf(exponent) }
}

/// The 64-bit integer that equals `float`, if there is one.
#[inline]
pub fn float_to_integer(float: f64) -> Option<i64> {
    let integer = float as i64;
    // 2^63 saturates to `i64::MAX`, which no float equals but which rounds back to 2^63.
    (integer as f64 == float && integer != i64::MAX).then_some(integer)
}
