//! Between buffers and strings.

use std::sync::LazyLock;

use base64::Engine;
use neyuki_messages::data;
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Buffer, Cx, Str, native};

use super::{BYTES_PER_STEP, Size, copy_of, span, storage};

/// The codecs of the standard and the URL alphabet.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<[base64::engine::Simd; 2]> = LazyLock::new(|| {
    use base64::engine::{Simd, general_purpose::PAD_INDIFFERENT};
    [Simd::standard(PAD_INDIFFERENT), Simd::url_safe(PAD_INDIFFERENT)]
});
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<[base64::engine::GeneralPurpose; 2]> = LazyLock::new(|| {
    use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
    [STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT]
});

/// Returns a buffer with the bytes of `s`.
///
/// ```nyk
/// assert(buffer.fromstring("A")[0] == 65)
/// ```
#[native(returns = "buffer")]
pub(super) fn fromstring<'gc>(cx: Cx<'gc>, s: Str<'gc>) -> Result<'gc, Buffer<'gc>> {
    copy_of(cx, &s)
}

/// Returns the bytes of `b` as a string.
///
/// ```nyk
/// assert(buffer.tostring(buffer.fromhex("6869")) == "hi")
/// ```
#[native(returns = "string")]
pub(super) fn tostring<'gc>(cx: Cx<'gc>, b: Buffer<'gc>) -> Result<'gc, Str<'gc>> {
    cx.string(&*b.bytes())
}

/// Returns the bytes that the hexadecimal digits `s` spell, in either case.
///
/// ```nyk
/// assert(buffer.fromhex("fF")[0] == 255)
/// ```
#[native(returns = "buffer", raises(data::invalid_hex))]
pub(super) fn fromhex<'gc>(cx: Cx<'gc>, s: Str<'gc>) -> Result<'gc, Buffer<'gc>> {
    let mut bytes = storage(cx, s.len() / 2)?;
    bytes.resize(s.len() / 2, 0);
    // The decoder would skip a `0x` prefix, but then finds the text too short for its output.
    const_hex::decode_to_slice(&*s, &mut bytes)
        .map_err(|_| Fault::argument(0, data::invalid_hex()))?;
    Ok(Buffer::new(cx, bytes))
}

/// Returns the bytes of `b` as lower-case hexadecimal digits.
///
/// ```nyk
/// assert(buffer.tohex(buffer.fromstring("hi")) == "6869")
/// ```
#[native(returns = "string")]
pub(super) fn tohex<'gc>(cx: Cx<'gc>, b: Buffer<'gc>) -> Result<'gc, Str<'gc>> {
    let bytes = b.bytes();
    cx.fill_string(bytes.len() * 2, |text| {
        const_hex::encode_to_slice(&*bytes, text).expect("there are two digits for each byte");
    })
}

/// Returns the bytes that `s` spells in base64, with the standard or the URL alphabet. Padding is
/// optional, and whitespace around the text is ignored.
///
/// ```nyk
/// assert(buffer.tostring(buffer.frombase64("aGk")) == "hi")
/// ```
#[native(returns = "buffer", raises(data::invalid_base64))]
pub(super) fn frombase64<'gc>(cx: Cx<'gc>, s: Str<'gc>) -> Result<'gc, Buffer<'gc>> {
    let text = s.trim_ascii();
    let is_for_urls = memchr::memchr2(b'-', b'_', text).is_some();
    let engine = &BASE64[usize::from(is_for_urls)];
    let mut bytes = storage(cx, base64::decoded_len_estimate(text.len()))?;
    engine.decode_vec(text, &mut bytes).map_err(|_| Fault::argument(0, data::invalid_base64()))?;
    Ok(Buffer::new(cx, bytes))
}

/// Returns the bytes of `b` in standard, padded base64.
///
/// ```nyk
/// assert(buffer.tobase64(buffer.fromstring("hi")) == "aGk=")
/// ```
#[native(returns = "string")]
pub(super) fn tobase64<'gc>(cx: Cx<'gc>, b: Buffer<'gc>) -> Result<'gc, Str<'gc>> {
    let bytes = b.bytes();
    cx.fill_string(bytes.len().div_ceil(3) * 4, |text| {
        BASE64[0].encode_slice(&*bytes, text).expect("there are four digits for each three bytes");
    })
}

/// Returns the `count` bytes at `offset` as a string.
///
/// ```nyk
/// assert(buffer.readstring(buffer.fromstring("abcd"), 1, 2) == "bc")
/// ```
#[native(returns = "string", raises(data::out_of_bounds))]
pub(super) fn readstring<'gc>(
    cx: Cx<'gc>,
    b: Buffer<'gc>,
    offset: Size,
    count: Size,
) -> Result<'gc, Str<'gc>> {
    let bytes = b.bytes();
    cx.string(&bytes[span(bytes.len(), offset, Some(count))?])
}

/// Writes the first `count` bytes of `s`, by default all, at `offset`.
///
/// ```nyk
/// local b = buffer.fromstring("abcd")
/// buffer.writestring(b, 1, "XYZ", 2)
/// assert(buffer.tostring(b) == "aXYd")
/// ```
#[native(raises(data::out_of_bounds))]
pub(super) fn writestring<'gc>(
    cx: Cx<'gc>,
    b: Buffer<'gc>,
    offset: Size,
    s: Str<'gc>,
    count: Option<Size>,
) -> Result<'gc, ()> {
    let (text, mut bytes) = (&s[span(s.len(), Size(0), count)?], b.bytes_mut());
    let written = span(bytes.len(), offset, Some(Size(text.len())))?;
    cx.spend(text.len() / BYTES_PER_STEP);
    bytes[written].copy_from_slice(text);
    Ok(())
}
