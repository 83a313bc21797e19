//! Operations on 32-bit words.

use neyuki_messages::data;
use neyuki_vm::native::{Argument, Fault, Rest, Result};
use neyuki_vm::{Cx, Dialect, Number, Str, Value, native};

use crate::Module;

pub static MODULE: Module = Module {
    name: "bit",
    shared: &[
        &BAND, &BOR, &BXOR, &BNOT, &BTEST, &LSHIFT, &RSHIFT, &ARSHIFT, &ROL, &ROR, &TOBIT,
        &EXTRACT, &REPLACE, &TOHEX,
    ],
    neyuki: &[],
    lua: &[],
    complete: |cx, dialect, bit| cx.globals(dialect)?.set(cx, cx.name("bit32"), bit),
};

const MAX_HEX_DIGITS: u64 = 64;

/// A finite number, truncated and taken modulo 2^32.
#[derive(Clone, Copy)]
struct Word(u32);

impl<'gc> Argument<'gc> for Word {
    const ANNOTATION: &'static str = "number";
    const DESCRIPTION: Option<&'static str> = Some("a finite number");

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        let narrow_float = || value.as_float().filter(|float| float.abs() < i64::MAX as f64);
        let integer = value.as_small_integer().or_else(|| Some(narrow_float()? as i64))?;
        Some(Self(integer as u32))
    }

    fn coerce(_: Cx<'gc>, _: Dialect, value: Value<'gc>) -> Option<Self> {
        let integer = value.as_float().map_or_else(|| value.as_number(), Number::truncate)?;
        Some(Self(integer.low_bits()? as u32))
    }
}

#[inline(always)]
fn fold<'gc>(
    cx: Cx<'gc>,
    words: Rest<'gc>,
    start: u32,
    combine: impl Fn(u32, u32) -> u32,
) -> Result<'gc, u32> {
    words.check::<Word>(cx, "x").try_fold(start, |result, word| Ok(combine(result, word?.0)))
}

/// Returns the bits that are set in every argument.
///
/// ```nyk
/// assert(bit.band(0xFF0, 0x0FF) == 0x0F0)
/// ```
#[native(returns = "int")]
fn band<'gc>(cx: Cx<'gc>, words: Rest<'gc>) -> Result<'gc, u32> {
    fold(cx, words, u32::MAX, |a, b| a & b)
}

/// Returns the bits that are set in any argument.
///
/// ```nyk
/// assert(bit.bor(1, 2, 8) == 11)
/// ```
#[native(returns = "int")]
fn bor<'gc>(cx: Cx<'gc>, words: Rest<'gc>) -> Result<'gc, u32> {
    fold(cx, words, 0, |a, b| a | b)
}

/// Returns the bits that are set in an odd number of the arguments.
///
/// ```nyk
/// assert(bit.bxor(5, 1) == 4)
/// ```
#[native(returns = "int")]
fn bxor<'gc>(cx: Cx<'gc>, words: Rest<'gc>) -> Result<'gc, u32> {
    fold(cx, words, 0, |a, b| a ^ b)
}

/// Returns `x` with all 32 bits flipped.
///
/// ```nyk
/// assert(bit.bnot(0) == 0xFFFFFFFF)
/// ```
#[native(returns = "int")]
fn bnot(x: Word) -> u32 {
    !x.0
}

/// Returns whether some bit is set in every argument.
///
/// ```nyk
/// assert(bit.btest(6, 2) and not bit.btest(6, 1))
/// ```
#[native(returns = "boolean")]
fn btest<'gc>(cx: Cx<'gc>, words: Rest<'gc>) -> Result<'gc, bool> {
    Ok(band(cx, words)? != 0)
}

/// Shifts `x` left by `n` modulo 32.
///
/// ```nyk
/// assert(bit.lshift(1, 4) == 16 and bit.lshift(1, 32) == 1)
/// ```
#[native(returns = "int")]
fn lshift(x: Word, n: Word) -> u32 {
    x.0.wrapping_shl(n.0)
}

/// Shifts `x` right by `n` modulo 32, filling with zeros.
///
/// ```nyk
/// assert(bit.rshift(-1, 28) == 15)
/// ```
#[native(returns = "int")]
fn rshift(x: Word, n: Word) -> u32 {
    x.0.wrapping_shr(n.0)
}

/// Shifts `x` right by `n` modulo 32, filling with its top bit. The result is signed.
///
/// ```nyk
/// assert(bit.arshift(0x80000000, 28) == -8)
/// ```
#[native(returns = "int")]
fn arshift(x: Word, n: Word) -> i32 {
    tobit(x).wrapping_shr(n.0)
}

/// Rotates `x` left by `n` bits.
///
/// ```nyk
/// assert(bit.rol(0x80000001, 4) == 0x18)
/// ```
#[native(returns = "int")]
fn rol(x: Word, n: Word) -> u32 {
    x.0.rotate_left(n.0)
}

/// Rotates `x` right by `n` bits.
///
/// ```nyk
/// assert(bit.ror(1, 1) == 0x80000000)
/// ```
#[native(returns = "int")]
fn ror(x: Word, n: Word) -> u32 {
    x.0.rotate_right(n.0)
}

/// Returns the low 32 bits of `x` as a signed integer.
///
/// ```nyk
/// assert(bit.tobit(0xFFFFFFFE) == -2)
/// ```
#[native(returns = "int")]
fn tobit(x: Word) -> i32 {
    x.0.cast_signed()
}

/// Returns the `width` bits of `x` that start at bit `field`, from 0. `width` defaults to 1.
///
/// ```nyk
/// assert(bit.extract(0xABCD, 4, 8) == 0xBC)
/// ```
#[native(returns = "int", raises(data::bit_field))]
fn extract<'gc>(x: Word, field: Word, width: Option<Word>) -> Result<'gc, u32> {
    Ok((x.0 & field_mask(field, width)?) >> field.0)
}

/// Returns `x` with the `width` bits that start at bit `field` set to `v`. `width` defaults to 1.
///
/// ```nyk
/// assert(bit.replace(0xFF, 0, 2, 3) == 0xE3)
/// ```
#[native(returns = "int", raises(data::bit_field))]
fn replace<'gc>(x: Word, v: Word, field: Word, width: Option<Word>) -> Result<'gc, u32> {
    let mask = field_mask(field, width)?;
    Ok(x.0 & !mask | v.0 << field.0 & mask)
}

fn field_mask<'gc>(Word(field): Word, width: Option<Word>) -> Result<'gc, u32> {
    let width = width.map_or(1, |width| width.0);
    if width == 0 || field.saturating_add(width) > u32::BITS {
        return Err(data::bit_field().into());
    }
    Ok(u32::MAX >> (u32::BITS - width) << field)
}

/// Returns the low `n` hexadecimal digits of `x`: 8 by default, and at most 64. A negative `n`
/// gives upper case.
///
/// ```nyk
/// assert(bit.tohex(48879) == "0000beef" and bit.tohex(48879, -2) == "EF")
/// ```
#[native(returns = "string", raises(data::outside_range))]
fn tohex<'gc>(cx: Cx<'gc>, x: Word, n: Option<Word>) -> Result<'gc, Str<'gc>> {
    let n = n.map_or(8, tobit);
    if u64::from(n.unsigned_abs()) > MAX_HEX_DIGITS {
        let low = -MAX_HEX_DIGITS.cast_signed();
        return Err(Fault::argument(1, data::outside_range("n", low, MAX_HEX_DIGITS)));
    }
    let digits = if n < 0 { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    cx.fill_string(n.unsigned_abs() as usize, |text| {
        for (place, shift) in text.iter_mut().rev().zip((0..).step_by(4)) {
            *place = digits[x.0.unbounded_shr(shift) as usize & 0xF];
        }
    })
}
