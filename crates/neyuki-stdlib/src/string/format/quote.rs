//! `%q`: values as source text that reads back as the same value.

use neyuki_messages::Dialect;
use neyuki_number::{FloatFormat, Notation, Number, write_integer, write_number};

const HEXADECIMAL: FloatFormat =
    FloatFormat { notation: Notation::Hexadecimal, precision: None, alternate: false };

/// The most bytes that [`string`] writes for `text`.
pub(crate) fn longest_string(text: &[u8]) -> usize {
    2 + text.len() + 3 * text.iter().filter(|byte| needs_escape(byte)).count()
}

fn needs_escape(byte: &u8) -> bool {
    byte.is_ascii_control() || matches!(byte, b'"' | b'\\')
}

pub(crate) fn string(out: &mut Vec<u8>, mut text: &[u8], dialect: Dialect) {
    out.push(b'"');
    while let Some(index) = text.iter().position(needs_escape) {
        out.extend_from_slice(&text[..index]);
        out.push(b'\\');
        let byte = text[index];
        text = &text[index + 1..];
        match (byte, dialect) {
            (b'"' | b'\\', _) | (b'\n', Dialect::Lua) => out.push(byte),
            (b'\n', Dialect::Neyuki) => out.push(b'n'),
            (b'\r', Dialect::Neyuki) => out.push(b'r'),
            _ if text.first().is_some_and(u8::is_ascii_digit) => {
                out.extend([byte / 100, byte / 10 % 10, byte % 10].map(|digit| b'0' + digit));
            }
            _ => write_integer(out, byte.into()),
        }
    }
    out.extend_from_slice(text);
    out.push(b'"');
}

pub(crate) fn number(out: &mut Vec<u8>, number: &Number, dialect: Dialect) {
    match *number {
        Number::Float(value) => float(out, value, dialect),
        // Lua would read the decimal digits as a float, and then negate that.
        Number::Int(integer) if dialect.is_lua() && integer == i64::MIN.into() => {
            out.extend_from_slice(b"0x8000000000000000");
        }
        _ => write_number(out, number, dialect),
    }
}

fn float(out: &mut Vec<u8>, value: f64, dialect: Dialect) {
    if value.is_nan() {
        return out.extend_from_slice(b"(0/0)");
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let magnitude = value.abs();
    if value.is_infinite() {
        out.extend_from_slice(b"1e9999");
    } else if !dialect.is_lua() && magnitude < 1e15 && magnitude.fract() == 0.0 {
        write_integer(out, magnitude as i64);
        out.extend_from_slice(b".0");
    } else {
        HEXADECIMAL.write_magnitude(out, magnitude);
    }
}
