//! Numbers from text: numerals in source, and strings at run time.

use dashu_int::IBig;
use neyuki_messages::Dialect;

use crate::{Number, hex_float};

/// Reads a whole numeral of source text, which has no sign.
#[inline]
pub fn parse_literal(text: &[u8], dialect: Dialect) -> Option<Number> {
    parse_short_integer(text).map(Number::from).or_else(|| any_literal(text, dialect))
}

/// Reads up to 18 decimal digits, which mean the same in source and strings, in both dialects.
#[inline(always)]
pub fn parse_short_integer(text: &[u8]) -> Option<i64> {
    (1..=18).contains(&text.len()).then_some(())?;
    text.iter().try_fold(0, |value, byte| {
        byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0'))
    })
}

fn any_literal(text: &[u8], dialect: Dialect) -> Option<Number> {
    if dialect.is_lua() {
        return lua_numeral(text, false);
    }
    let (base, body) = match text {
        [b'0', b'x' | b'X', body @ ..] => (16, body),
        [b'0', b'b' | b'B', body @ ..] => (2, body),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (10, text),
        _ => return None,
    };
    if !has_separator(body) {
        return plain_literal(body, base);
    }
    let marker = if base == 16 { b'p' } else { b'e' };
    let exponent = body.iter().position(|byte| byte.eq_ignore_ascii_case(&marker));
    let (mantissa, exponent) = body.split_at(exponent.unwrap_or(body.len()));
    let digits = mantissa.iter().filter(|&&byte| byte != b'_');
    plain_literal(&digits.chain(exponent).copied().collect::<Vec<_>>(), base)
}

/// Reads a string as `tonumber` does, which is also how Lua coerces one.
pub fn parse_text(text: &[u8], dialect: Dialect) -> Option<Number> {
    let (negative, text) = split_sign(trim(text));
    if dialect.is_lua() {
        return lua_numeral(text, negative);
    }
    match strip_hex_prefix(text) {
        Some(digits) => exact_integer(digits, 16, negative),
        None => exact_integer(text, 10, negative).or_else(|| signed(decimal_float(text), negative)),
    }
}

/// Reads an integer as `tonumber` does with a base. A base outside 2 to 36 reads nothing.
pub fn parse_text_in_base(text: &[u8], base: u32, dialect: Dialect) -> Option<Number> {
    let (negative, text) = split_sign(trim(text));
    match (base, dialect) {
        (..2 | 37.., _) => None,
        (_, Dialect::Lua) => wrapping_integer(text, base, negative),
        (16, Dialect::Neyuki) => {
            exact_integer(strip_hex_prefix(text).unwrap_or(text), 16, negative)
        }
        (_, Dialect::Neyuki) => exact_integer(text, base, negative),
    }
}

fn plain_literal(body: &[u8], base: u32) -> Option<Number> {
    let float = || match base {
        10 => decimal_float(body),
        16 => hex_float::parse(body),
        _ => None,
    };
    if has_separator(body) {
        return None;
    }
    exact_integer(body, base, false).or_else(|| float().map(Number::Float))
}

/// A numeral is too short for a search to be worth a call.
fn has_separator(text: &[u8]) -> bool {
    text.iter().fold(false, |found, byte| found | (*byte == b'_'))
}

/// Hexadecimal integers wrap around; decimal ones that do not fit become floats.
fn lua_numeral(text: &[u8], negative: bool) -> Option<Number> {
    match strip_hex_prefix(text) {
        Some(body) => wrapping_integer(body, 16, negative)
            .or_else(|| signed(hex_float::parse(body), negative)),
        None => small_integer(text, 10, negative)
            .filter(|&integer| i64::try_from(integer).is_ok())
            .map(Number::Int)
            .or_else(|| signed(decimal_float(text), negative)),
    }
}

/// Reads digits, any of which `_` may follow.
fn exact_integer(text: &[u8], base: u32, negative: bool) -> Option<Number> {
    if let Some(small) = small_integer(text, base, negative) {
        return Some(Number::Int(small));
    }
    digit(*text.first()?, base)?;
    if !text.iter().all(|&byte| byte == b'_' || digit(byte, base).is_some()) {
        return None;
    }
    let magnitude = IBig::from_str_radix(str::from_utf8(text).ok()?, base).ok()?;
    Some(Number::from(if negative { -magnitude } else { magnitude }))
}

/// Reads plain digits whose value fits 64 bits.
#[inline]
fn small_integer(text: &[u8], base: u32, negative: bool) -> Option<i128> {
    text.first()?;
    let magnitude = i128::from(text.iter().try_fold(0u64, |value, &byte| {
        value.checked_mul(base.into())?.checked_add(digit(byte, base)?)
    })?);
    Some(if negative { -magnitude } else { magnitude })
}

fn wrapping_integer(text: &[u8], base: u32, negative: bool) -> Option<Number> {
    text.first()?;
    let magnitude = text.iter().try_fold(0u64, |value, &byte| {
        Some(value.wrapping_mul(base.into()).wrapping_add(digit(byte, base)?))
    })? as i64;
    Some(Number::from(if negative { magnitude.wrapping_neg() } else { magnitude }))
}

fn decimal_float(text: &[u8]) -> Option<f64> {
    // The library would also take a second sign, `inf` and `nan`.
    matches!(text.first()?, b'0'..=b'9' | b'.').then(|| fast_float2::parse(text).ok())?
}

fn signed(magnitude: Option<f64>, negative: bool) -> Option<Number> {
    magnitude.map(|magnitude| Number::Float(if negative { -magnitude } else { magnitude }))
}

#[inline]
fn digit(byte: u8, base: u32) -> Option<u64> {
    char::from(byte).to_digit(base).map(u64::from)
}

fn strip_hex_prefix(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"0x").or_else(|| text.strip_prefix(b"0X"))
}

/// Whether `text` starts with a minus, and what follows its sign.
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Strips C's whitespace, which unlike Rust's includes the vertical tab.
fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t'..=b'\r', rest @ ..] | [rest @ .., b' ' | b'\t'..=b'\r'] = text {
        text = rest;
    }
    text
}
