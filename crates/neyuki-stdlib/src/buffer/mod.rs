//! Mutable bytes. Offsets start at 0, and an access that fails changes nothing.

mod numbers;
mod text;

use std::ops::Range;

use neyuki_messages::data;
use neyuki_vm::native::{Argument, Result};
use neyuki_vm::{Buffer, Cx, Dialect, Number, Value, native};

use self::numbers::*;
use self::text::*;
use crate::Module;

#[rustfmt::skip]
pub static MODULE: Module = Module {
    name: "buffer",
    shared: &[
        &CREATE, &LEN, &RESIZE, &SLICE, &COPY, &FILL, &EQUAL,
        &FROMSTRING, &TOSTRING, &FROMHEX, &TOHEX, &FROMBASE64, &TOBASE64, &READSTRING, &WRITESTRING,
        &READI8, &READU8, &READI16, &READU16, &READI32, &READU32, &READI64, &READU64,
        &WRITEI8, &WRITEU8, &WRITEI16, &WRITEU16, &WRITEI32, &WRITEU32, &WRITEI64, &WRITEU64,
        &READF32, &READF64, &WRITEF32, &WRITEF64, &READBITS, &WRITEBITS,
    ],
    neyuki: &[],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

const MAX_SIZE: usize = 1 << 30;
const BYTES_PER_STEP: usize = 64;

/// An offset, count or size. One too large for the machine is out of bounds like any other.
#[derive(Clone, Copy, Default)]
struct Size(usize);

impl<'gc> Argument<'gc> for Size {
    const ANNOTATION: &'static str = "int";
    const DESCRIPTION: Option<&'static str> = Some("a non-negative integer");

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        value.as_small_integer()?.try_into().ok().map(Self)
    }

    fn coerce(_: Cx<'gc>, _: Dialect, value: Value<'gc>) -> Option<Self> {
        let size = whole_number(value)?.to_f64();
        (size >= 0.0).then_some(Self(size as usize))
    }
}

/// The low 64 bits of an integer of any size.
#[derive(Clone, Copy)]
struct LowBits(u64);

impl<'gc> Argument<'gc> for LowBits {
    const ANNOTATION: &'static str = "int";

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        Some(Self(value.as_small_integer()?.cast_unsigned()))
    }

    fn coerce(_: Cx<'gc>, _: Dialect, value: Value<'gc>) -> Option<Self> {
        Some(Self(whole_number(value)?.low_bits()? as u64))
    }
}

fn whole_number(value: Value) -> Option<Number> {
    match value.as_float() {
        Some(float) => Number::truncate(float).filter(|_| float.fract() == 0.0),
        None => value.as_number(),
    }
}

/// The `count` bytes at `offset` among `size`, or all the rest.
#[inline(always)]
fn span<'gc>(size: usize, Size(offset): Size, count: Option<Size>) -> Result<'gc, Range<usize>> {
    let count = count.map_or(size.saturating_sub(offset), |count| count.0);
    match offset.checked_add(count) {
        Some(end) if end <= size => Ok(offset..end),
        _ => Err(data::out_of_bounds(count, offset, size).into()),
    }
}

/// Checks a buffer's size, and pays for touching that many bytes.
fn admit<'gc>(cx: Cx<'gc>, size: usize) -> Result<'gc, ()> {
    if size > MAX_SIZE {
        return Err(data::buffer_too_large().into());
    }
    cx.charge(size / BYTES_PER_STEP)
}

/// An empty vector with room for a buffer of `size` bytes.
fn storage<'gc>(cx: Cx<'gc>, size: usize) -> Result<'gc, Vec<u8>> {
    admit(cx, size)?;
    let mut bytes = Vec::new();
    cx.reserve(&mut bytes, size)?;
    Ok(bytes)
}

fn copy_of<'gc>(cx: Cx<'gc>, content: &[u8]) -> Result<'gc, Buffer<'gc>> {
    let mut bytes = storage(cx, content.len())?;
    bytes.extend_from_slice(content);
    Ok(Buffer::new(cx, bytes))
}

/// Returns a buffer of `size` zero bytes, at most 1 GiB.
///
/// ```nyk
/// assert(buffer.tohex(buffer.create(2)) == "0000")
/// ```
#[native(returns = "buffer", raises(data::buffer_too_large))]
fn create<'gc>(cx: Cx<'gc>, size: Size) -> Result<'gc, Buffer<'gc>> {
    let mut bytes = storage(cx, size.0)?;
    bytes.resize(size.0, 0);
    Ok(Buffer::new(cx, bytes))
}

/// Returns the size of `b` in bytes, as `#b` does.
///
/// ```nyk
/// assert(buffer.len(buffer.create(3)) == 3)
/// ```
#[native(returns = "int")]
fn len<'gc>(b: Buffer<'gc>) -> i64 {
    b.bytes().len() as i64
}

/// Cuts `b` or extends it with zeros, and returns it.
///
/// ```nyk
/// assert(buffer.tostring(buffer.resize(buffer.fromstring("abc"), 2)) == "ab")
/// ```
#[native(returns = "buffer", raises(data::buffer_too_large))]
fn resize<'gc>(cx: Cx<'gc>, b: Buffer<'gc>, size: Size) -> Result<'gc, Buffer<'gc>> {
    admit(cx, size.0)?;
    b.resize(cx, size.0).map(|()| b)
}

/// Returns a copy of `count` bytes of `b` from `offset`, by default all the rest.
///
/// ```nyk
/// assert(buffer.tostring(buffer.slice(buffer.fromstring("abcd"), 1, 2)) == "bc")
/// ```
#[native(returns = "buffer", raises(data::out_of_bounds))]
fn slice<'gc>(
    cx: Cx<'gc>,
    b: Buffer<'gc>,
    offset: Option<Size>,
    count: Option<Size>,
) -> Result<'gc, Buffer<'gc>> {
    let bytes = b.bytes();
    copy_of(cx, &bytes[span(bytes.len(), offset.unwrap_or_default(), count)?])
}

/// Copies `count` bytes of `source`, by default all the rest, into `target`. They may overlap.
///
/// ```nyk
/// local b = buffer.fromstring("abcd")
/// buffer.copy(b, 1, b, 0, 3)
/// assert(buffer.tostring(b) == "aabc")
/// ```
#[native(raises(data::out_of_bounds))]
fn copy<'gc>(
    cx: Cx<'gc>,
    target: Buffer<'gc>,
    target_offset: Size,
    source: Buffer<'gc>,
    source_offset: Option<Size>,
    count: Option<Size>,
) -> Result<'gc, ()> {
    let from = span(source.bytes().len(), source_offset.unwrap_or_default(), count)?;
    let mut bytes = target.bytes_mut();
    let to = span(bytes.len(), target_offset, Some(Size(from.len())))?;
    cx.spend(to.len() / BYTES_PER_STEP);
    if source == target {
        bytes.copy_within(from, to.start);
    } else {
        bytes[to].copy_from_slice(&source.bytes()[from]);
    }
    Ok(())
}

/// Sets `count` bytes from `offset`, by default all the rest, to the low byte of `value`.
///
/// ```nyk
/// local b = buffer.create(3)
/// buffer.fill(b, 1, 255)
/// assert(buffer.tohex(b) == "00ffff")
/// ```
#[native(raises(data::out_of_bounds))]
fn fill<'gc>(
    cx: Cx<'gc>,
    b: Buffer<'gc>,
    offset: Size,
    value: LowBits,
    count: Option<Size>,
) -> Result<'gc, ()> {
    let mut bytes = b.bytes_mut();
    let filled = span(bytes.len(), offset, count)?;
    cx.spend(filled.len() / BYTES_PER_STEP);
    bytes[filled].fill(value.0 as u8);
    Ok(())
}

/// Returns whether `a` and `b` hold the same bytes. `a == b` asks whether they are one buffer.
///
/// ```nyk
/// assert(buffer.equal(buffer.create(1), buffer.fromhex("00")))
/// ```
#[native(returns = "boolean")]
fn equal<'gc>(cx: Cx<'gc>, a: Buffer<'gc>, b: Buffer<'gc>) -> bool {
    let (a, b) = (a.bytes(), b.bytes());
    cx.spend(a.len().min(b.len()) / BYTES_PER_STEP);
    *a == *b
}
