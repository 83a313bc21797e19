//! Floats in base 2 and 16: C's `%a`, and reading it back.

use std::iter::repeat_n;

use crate::write_integer;

/// The bits of a mantissa that come after its point.
pub(crate) const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;
const MIN_EXPONENT: i32 = f64::MIN_EXP - 1;

/// Splits a finite magnitude into `mantissa * 2^(exponent - FRACTION_BITS)`.
#[inline]
pub(crate) fn decompose(magnitude: f64) -> (u64, i32) {
    let fraction = magnitude.to_bits() & ((1 << FRACTION_BITS) - 1);
    match (magnitude.to_bits() >> FRACTION_BITS) as i32 {
        0 => (fraction, MIN_EXPONENT),
        biased => (fraction | 1 << FRACTION_BITS, biased - 1 + MIN_EXPONENT),
    }
}

/// `value / 2^shift`, rounded half to even. `value` must be below 2^126.
#[inline]
pub(crate) fn shift_to_nearest(value: u128, shift: u32) -> u128 {
    match shift {
        0 => value,
        1..128 => (value + (1 << (shift - 1)) - 1 + (value >> shift & 1)) >> shift,
        _ => 0,
    }
}

/// Appends a finite magnitude as `0x1.8p+1`, with `places` digits after the point or all it needs.
pub(crate) fn write(out: &mut Vec<u8>, magnitude: f64, places: Option<usize>, keep_point: bool) {
    let (mantissa, exponent) = if magnitude == 0.0 { (0, 0) } else { decompose(magnitude) };
    let needed = FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
    let places = places.unwrap_or(needed);
    let shown = places.min(FRACTION_DIGITS);
    let rounded = shift_to_nearest(mantissa.into(), 4 * (FRACTION_DIGITS - shown) as u32);
    let digit = |place: usize| b"0123456789abcdef"[(rounded >> (4 * place)) as usize & 15];
    out.extend_from_slice(&[b'0', b'x', digit(shown)]);
    if places > 0 || keep_point {
        out.push(b'.');
    }
    out.extend((0..shown).rev().map(digit).chain(repeat_n(b'0', places - shown)));
    out.extend_from_slice(if exponent < 0 { b"p" } else { b"p+" });
    write_integer(out, exponent.into());
}

/// Reads what follows the `0x` of a hexadecimal float, rounding correctly.
pub(crate) fn parse(text: &[u8]) -> Option<f64> {
    let mut parts = text.splitn(2, |byte| matches!(byte, b'p' | b'P'));
    let mut halves = parts.next()?.splitn(2, |&byte| byte == b'.');
    let (whole, fraction) = (halves.next()?, halves.next().unwrap_or_default());
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = parts.next().map_or(Some(0), parse_exponent)? - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for &byte in whole.iter().chain(fraction) {
        let digit = u64::from(char::from(byte).to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Far below the last place, all that counts is whether anything is there.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(compose(mantissa, exponent))
}

/// Saturates where no mantissa that fits in memory could bring the value back in range.
fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (negative, digits) = crate::parse::split_sign(text);
    digits.first()?;
    let magnitude = digits.iter().try_fold(0i64, |value, &byte| {
        Some((value * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 56))
    })?;
    Some(if negative { -magnitude } else { magnitude })
}

/// The float nearest to `mantissa * 2^exponent`.
fn compose(mantissa: u64, exponent: i64) -> f64 {
    let Some(top_bit) = mantissa.checked_ilog2() else { return 0.0 };
    let float_exponent = (exponent + i64::from(top_bit)).max(MIN_EXPONENT.into());
    if float_exponent >= f64::MAX_EXP.into() {
        return f64::INFINITY;
    }
    let shift = u32::try_from(float_exponent - exponent).unwrap_or(u32::MAX);
    let rounded = shift_to_nearest(u128::from(mantissa) << FRACTION_BITS, shift) as u64;
    // The mantissa's leading one, and any carry from rounding, add to the exponent field.
    f64::from_bits((((float_exponent - i64::from(MIN_EXPONENT)) as u64) << FRACTION_BITS) + rounded)
}
