//! JSON strings and their escapes.

use neyuki_messages::{Message, data, runtime};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, MAX_STRING_LENGTH};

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

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

/// Up to eight bytes of text, which are examined all at once.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    /// The start of `text`, padded with zeros.
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
        Self(match (text.first_chunk(), text.first_chunk().zip(text.last_chunk())) {
            (Some(bytes), _) => u64::from_le_bytes(*bytes),
            (_, Some((low, high))) => half(low) | half(high) << (8 * (text.len() - 4)),
            _ => text.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)),
        })
    }

    /// How many of the first bytes stand for themselves in a JSON string, and whether any of
    /// those is beyond ASCII.
    #[inline(always)]
    fn plain_prefix(self) -> (usize, bool) {
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
        let equal = |byte: u8| below(self.0 ^ (ONES * u64::from(byte)), 1);
        // Only the lowest flag is reliable, as a borrow may set those above it.
        let stops = (below(self.0, b' ') | equal(b'"') | equal(b'\\')) & HIGH_BITS;
        let before_stop = stops.wrapping_sub(1) & !stops;
        (stops.trailing_zeros() as usize / 8, self.0 & before_stop & HIGH_BITS != 0)
    }
}

/// The bytes that `text` starts with which stand for themselves in a JSON string. If they are not
/// UTF-8, the error is the offset of the first that is wrong.
#[inline(always)]
pub fn plain_run(text: &[u8]) -> std::result::Result<&[u8], usize> {
    let (mut length, mut is_ascii) = (0, true);
    loop {
        let (count, is_beyond_ascii) = Word::of(&text[length..]).plain_prefix();
        (length, is_ascii) = (length + count, is_ascii & !is_beyond_ascii);
        if count < 8 {
            break;
        }
    }
    if !is_ascii {
        str::from_utf8(&text[..length]).map_err(|error| error.valid_up_to())?;
    }
    Ok(&text[..length])
}

/// Makes room for `count` more bytes of text, within the limits on strings and memory.
#[inline(always)]
pub fn make_room<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, count: usize) -> Result<'gc, ()> {
    if out.len() > MAX_STRING_LENGTH {
        return Err(runtime::string_too_large().into());
    }
    cx.reserve(out, count)
}

/// Appends `text` in quotes.
#[inline(always)]
pub fn write_quoted<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, text: &[u8]) -> Result<'gc, ()> {
    let (mut rest, mut is_ascii) = (text, true);
    out.push(b'"');
    while !rest.is_empty() {
        make_room(cx, out, 16)?;
        let word = Word::of(rest);
        let (count, is_beyond_ascii) = word.plain_prefix();
        // Copying a whole word and taking some back is quicker than a copy of any length.
        out.extend_from_slice(&word.0.to_le_bytes());
        out.truncate(out.len() - 8 + count);
        (rest, is_ascii) = (&rest[count..], is_ascii & !is_beyond_ascii);
        if count < 8
            && let Some(special) = rest.split_off_first()
        {
            write_escape(cx, out, *special)?;
        }
    }
    out.push(b'"');
    cx.spend(text.len() / 64);
    if is_ascii || str::from_utf8(text).is_ok() { Ok(()) } else { Err(data::json_string().into()) }
}

fn write_escape<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, byte: u8) -> Result<'gc, ()> {
    out.push(b'\\');
    match ESCAPES.iter().find(|(_, meaning)| *meaning == byte) {
        Some((letter, _)) => out.push(*letter),
        None => {
            out.extend_from_slice(b"u00");
            out.extend_from_slice(const_hex::const_encode::<1, false>(&[byte]).as_bytes());
        }
    }
    cx.charge(1)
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
