//! JSON strings and their escapes.

use neyuki_messages::{Message, data};
use neyuki_vm::Cx;
use neyuki_vm::native::Result;

/// The letter of each short escape, and the byte that it stands for.
const ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
    (b'b', 8),
    (b'f', 12),
    (b'/', b'/'),
];

/// The bytes that `text` starts with which stand for themselves in a JSON string. If they are not
/// UTF-8, the error is the offset of the first that is wrong.
#[inline(always)]
pub fn plain_run(text: &[u8]) -> std::result::Result<&[u8], usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const HIGH_BITS: u64 = ONES * 0x80;
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);

    let (mut length, mut seen) = (0, 0);
    loop {
        let word = first_word(&text[length..]);
        // Only the lowest flag is reliable, as a borrow may set those above it.
        let stops = (below(word, b' ') | equal(word, b'"') | equal(word, b'\\')) & HIGH_BITS;
        seen |= word & stops.wrapping_sub(1);
        length += stops.trailing_zeros() as usize / 8;
        if stops != 0 {
            break;
        }
    }
    let run = &text[..length];
    if seen & HIGH_BITS != 0 {
        str::from_utf8(run).map_err(|error| error.valid_up_to())?;
    }
    Ok(run)
}

/// The first eight bytes, padded with zeros.
#[inline(always)]
fn first_word(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => text.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

/// Appends `text` in quotes.
#[inline]
pub fn write_quoted<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, mut text: &[u8]) -> Result<'gc, ()> {
    out.push(b'"');
    loop {
        let run = plain_run(text).map_err(|_| data::json_string())?;
        cx.write_bytes(out, run)?;
        let Some((special, rest)) = text[run.len()..].split_first() else {
            return cx.write_bytes(out, b"\"");
        };
        write_escape(cx, out, *special)?;
        text = rest;
    }
}

fn write_escape<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, byte: u8) -> Result<'gc, ()> {
    cx.charge(1)?;
    match ESCAPES.iter().find(|(_, meaning)| *meaning == byte) {
        Some((letter, _)) => cx.write_bytes(out, &[b'\\', *letter]),
        None => {
            cx.write_bytes(out, br"\u00")?;
            cx.write_bytes(out, const_hex::const_encode::<1, false>(&[byte]).as_bytes())
        }
    }
}

/// Reads the escape whose backslash `rest` follows. On an error, `rest` starts at the place to blame.
pub fn read_escape(rest: &mut &[u8]) -> std::result::Result<char, Message> {
    let letter = *rest.split_off_first().ok_or_else(data::json_ended)?;
    if letter != b'u' {
        let escape = ESCAPES.iter().find(|(known, _)| *known == letter);
        return escape.map(|(_, meaning)| char::from(*meaning)).ok_or_else(data::json_escape);
    }
    let first = read_code_unit(rest)?;
    let mut second = 0;
    if (0xD800..0xDC00).contains(&first)
        && let Some(digits) = rest.strip_prefix(br"\u")
    {
        *rest = digits;
        second = read_code_unit(rest)?;
    }
    let decoded = char::decode_utf16([first, second]).next().and_then(|it| it.ok());
    decoded.ok_or_else(data::json_surrogate)
}

fn read_code_unit(rest: &mut &[u8]) -> std::result::Result<u16, Message> {
    let (digits, after) = rest.split_first_chunk::<4>().ok_or_else(data::json_escape)?;
    let add = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    let unit = digits.iter().try_fold(0, add).ok_or_else(data::json_escape)?;
    *rest = after;
    Ok(unit)
}
