//! Numbers as `tostring` shows them.

use std::ops::Range;

use neyuki_messages::Dialect;

use crate::decimal::Decimal;
use crate::{FloatFormat, Notation, Number, float_to_integer};

/// Lua's `%.14g`.
const LUA_FORMAT: FloatFormat =
    FloatFormat { notation: Notation::General, precision: Some(14), alternate: false };

/// Where the shortest text of a float with a fraction comes with no exponent to expand.
const PLAIN_FRACTIONS: Range<f64> = 1e-4..1e15;

/// Appends the text of `number`.
pub fn write_number(out: &mut Vec<u8>, number: &Number, dialect: Dialect) {
    match number {
        Number::Int(wide) => match i64::try_from(*wide) {
            Ok(integer) => write_integer(out, integer),
            Err(_) => out.extend_from_slice(itoa::Buffer::new().format(*wide).as_bytes()),
        },
        Number::Big(big) => out.extend_from_slice(big.as_ibig().to_string().as_bytes()),
        Number::Float(float) => write_float(out, *float, dialect),
    }
}

/// Appends `integer` in decimal.
#[inline]
pub fn write_integer(out: &mut Vec<u8>, integer: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
}

/// Appends the text of `float`. Neyuki has the shortest digits that read back, with no exponent;
/// Lua has 14 digits, and `.0` where they would look like an integer.
pub fn write_float(out: &mut Vec<u8>, float: f64, dialect: Dialect) {
    if float.is_nan() && !dialect.is_lua() {
        return out.extend_from_slice(b"NaN");
    }
    if float.is_sign_negative() {
        out.push(b'-');
    }
    let (start, magnitude) = (out.len(), float.abs());
    match float_to_integer(magnitude) {
        Some(whole @ ..100_000_000_000_000) => write_integer(out, whole),
        _ if dialect.is_lua() || !float.is_finite() => LUA_FORMAT.write_magnitude(out, magnitude),
        None if PLAIN_FRACTIONS.contains(&magnitude) => {
            out.extend_from_slice(zmij::Buffer::new().format_finite(magnitude).as_bytes());
        }
        _ => Decimal::shortest(magnitude).write_positional(out, 0),
    }
    if dialect.is_lua() && out[start..].iter().all(u8::is_ascii_digit) {
        out.extend_from_slice(b".0");
    }
}
