//! Numbers and bit fields in buffers.

use std::ops::Range;

use neyuki_messages::data;
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Buffer, native};

use super::{LowBits, Size, span};

/// Declares the reader and the writer of each type. A row gives their documentation, the type in
/// the buffer, the types that are returned and taken, and the conversion from the latter.
macro_rules! accessors {
    ($(
        $(#[doc = $read_doc:literal])+ $read:ident -> $wide:ty, $annotation:literal;
        $(#[doc = $write_doc:literal])+ $write:ident($value:ident: $taken:ty) = $narrow:expr => $stored:ty;
    )*) => {$(
        $(#[doc = $read_doc])+
        #[native(returns = $annotation, raises(data::out_of_bounds))]
        pub(super) fn $read<'gc>(b: Buffer<'gc>, offset: Size, big_endian: Option<bool>) -> Result<'gc, $wide> {
            Ok(<$stored>::from_le_bytes(load(b, offset, big_endian)?).into())
        }

        $(#[doc = $write_doc])+
        #[native(raises(data::out_of_bounds))]
        pub(super) fn $write<'gc>(b: Buffer<'gc>, offset: Size, $value: $taken, big_endian: Option<bool>) -> Result<'gc, ()> {
            store(b, offset, ($narrow as $stored).to_le_bytes(), big_endian)
        }
    )*};
}

accessors! {
    /// Reads a signed byte.
    ///
    /// ```nyk
    /// assert(buffer.readi8(buffer.fromhex("fe"), 0) == -2)
    /// ```
    readi8 -> i32, "int";
    /// Writes the low bits of `value` as a signed byte.
    ///
    /// ```nyk
    /// local b = buffer.create(1)
    /// buffer.writei8(b, 0, -2)
    /// assert(buffer.tohex(b) == "fe")
    /// ```
    writei8(value: LowBits) = value.0 => i8;

    /// Reads an unsigned byte.
    ///
    /// ```nyk
    /// assert(buffer.readu8(buffer.fromhex("fe"), 0) == 254)
    /// ```
    readu8 -> u8, "int";
    /// Writes the low bits of `value` as an unsigned byte.
    ///
    /// ```nyk
    /// local b = buffer.create(1)
    /// buffer.writeu8(b, 0, 254)
    /// assert(buffer.tohex(b) == "fe")
    /// ```
    writeu8(value: LowBits) = value.0 => u8;

    /// Reads a signed 16-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readi16(buffer.fromhex("feff"), 0) == -2)
    /// ```
    readi16 -> i32, "int";
    /// Writes the low bits of `value` as a signed 16-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(2)
    /// buffer.writei16(b, 0, -2, true)
    /// assert(buffer.tohex(b) == "fffe")
    /// ```
    writei16(value: LowBits) = value.0 => i16;

    /// Reads an unsigned 16-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readu16(buffer.fromhex("0201"), 0) == 258)
    /// ```
    readu16 -> u16, "int";
    /// Writes the low bits of `value` as an unsigned 16-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(2)
    /// buffer.writeu16(b, 0, 258, true)
    /// assert(buffer.tohex(b) == "0102")
    /// ```
    writeu16(value: LowBits) = value.0 => u16;

    /// Reads a signed 32-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readi32(buffer.fromhex("feffffff"), 0) == -2)
    /// ```
    readi32 -> i32, "int";
    /// Writes the low bits of `value` as a signed 32-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(4)
    /// buffer.writei32(b, 0, -2, true)
    /// assert(buffer.tohex(b) == "fffffffe")
    /// ```
    writei32(value: LowBits) = value.0 => i32;

    /// Reads an unsigned 32-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readu32(buffer.fromhex("02010000"), 0) == 258)
    /// ```
    readu32 -> u32, "int";
    /// Writes the low bits of `value` as an unsigned 32-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(4)
    /// buffer.writeu32(b, 0, 258, true)
    /// assert(buffer.tohex(b) == "00000102")
    /// ```
    writeu32(value: LowBits) = value.0 => u32;

    /// Reads a signed 64-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readi64(buffer.fromhex("feffffffffffffff"), 0) == -2)
    /// ```
    readi64 -> i64, "int";
    /// Writes the low bits of `value` as a signed 64-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(8)
    /// buffer.writei64(b, 0, -2, true)
    /// assert(buffer.tohex(b) == "fffffffffffffffe")
    /// ```
    writei64(value: LowBits) = value.0 => i64;

    /// Reads an unsigned 64-bit integer, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readu64(buffer.fromhex("0201000000000000"), 0) == 258)
    /// ```
    readu64 -> u64, "int";
    /// Writes the low bits of `value` as an unsigned 64-bit integer.
    ///
    /// ```nyk
    /// local b = buffer.create(8)
    /// buffer.writeu64(b, 0, 258, true)
    /// assert(buffer.tohex(b) == "0000000000000102")
    /// ```
    writeu64(value: LowBits) = value.0 => u64;

    /// Reads a 32-bit float, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readf32(buffer.fromhex("0000c03f"), 0) == 1.5)
    /// ```
    readf32 -> f64, "float";
    /// Writes `value` as a 32-bit float.
    ///
    /// ```nyk
    /// local b = buffer.create(4)
    /// buffer.writef32(b, 0, 1.5, true)
    /// assert(buffer.tohex(b) == "3fc00000")
    /// ```
    writef32(value: f64) = value => f32;

    /// Reads a 64-bit float, little-endian unless `bigEndian` is true.
    ///
    /// ```nyk
    /// assert(buffer.readf64(buffer.fromhex("000000000000f83f"), 0) == 1.5)
    /// ```
    readf64 -> f64, "float";
    /// Writes `value` as a 64-bit float.
    ///
    /// ```nyk
    /// local b = buffer.create(8)
    /// buffer.writef64(b, 0, 1.5, true)
    /// assert(buffer.tohex(b) == "3ff8000000000000")
    /// ```
    writef64(value: f64) = value => f64;
}

/// The `N` bytes at `offset`, lowest first.
#[inline(always)]
fn load<'gc, const N: usize>(
    buffer: Buffer<'gc>,
    offset: Size,
    big_endian: Option<bool>,
) -> Result<'gc, [u8; N]> {
    let (bytes, mut number) = (buffer.bytes(), [0; N]);
    number.copy_from_slice(&bytes[span(bytes.len(), offset, Some(Size(N)))?]);
    Ok(ordered(number, big_endian))
}

#[inline(always)]
fn store<'gc, const N: usize>(
    buffer: Buffer<'gc>,
    offset: Size,
    number: [u8; N],
    big_endian: Option<bool>,
) -> Result<'gc, ()> {
    let mut bytes = buffer.bytes_mut();
    let written = span(bytes.len(), offset, Some(Size(N)))?;
    bytes[written].copy_from_slice(&ordered(number, big_endian));
    Ok(())
}

#[inline(always)]
fn ordered<const N: usize>(mut number: [u8; N], big_endian: Option<bool>) -> [u8; N] {
    if big_endian == Some(true) {
        number.reverse();
    }
    number
}

/// Reads up to 32 bits as an unsigned integer, taking the lowest bit of each byte first.
///
/// ```nyk
/// assert(buffer.readbits(buffer.fromhex("f00f"), 4, 8) == 255)
/// ```
#[native(returns = "int", raises(data::out_of_bounds, data::outside_range))]
pub(super) fn readbits<'gc>(b: Buffer<'gc>, bit_offset: Size, bit_count: Size) -> Result<'gc, u32> {
    let bytes = b.bytes();
    let field = BitField::locate(bytes.len(), bit_offset, bit_count)?;
    Ok(((field.window(&bytes) & field.mask) >> field.shift) as u32)
}

/// Writes the low `bitCount` bits of `value`, up to 32, where `readbits` finds them.
///
/// ```nyk
/// local b = buffer.create(2)
/// buffer.writebits(b, 4, 8, 255)
/// assert(buffer.tohex(b) == "f00f")
/// ```
#[native(raises(data::out_of_bounds, data::outside_range))]
pub(super) fn writebits<'gc>(
    b: Buffer<'gc>,
    bit_offset: Size,
    bit_count: Size,
    value: LowBits,
) -> Result<'gc, ()> {
    let mut bytes = b.bytes_mut();
    let field = BitField::locate(bytes.len(), bit_offset, bit_count)?;
    let window = field.window(&bytes) & !field.mask | value.0 << field.shift & field.mask;
    bytes[field.bytes].iter_mut().zip(window.to_le_bytes()).for_each(|(old, new)| *old = new);
    Ok(())
}

/// The bytes that a field touches, and its place in them once they are read as one number.
struct BitField {
    bytes: Range<usize>,
    shift: usize,
    mask: u64,
}

impl BitField {
    #[inline]
    fn locate<'gc>(size: usize, Size(offset): Size, Size(count): Size) -> Result<'gc, Self> {
        if count > u32::BITS as usize {
            return Err(Fault::argument(2, data::outside_range("bitCount", 0, u32::BITS)));
        }
        let shift = offset % 8;
        let bytes = span(size, Size(offset / 8), Some(Size((shift + count).div_ceil(8))))?;
        Ok(Self { bytes, shift, mask: ((1 << count) - 1) << shift })
    }

    #[inline]
    fn window(&self, bytes: &[u8]) -> u64 {
        bytes[self.bytes.clone()].iter().rfold(0, |window, byte| window << 8 | u64::from(*byte))
    }
}
