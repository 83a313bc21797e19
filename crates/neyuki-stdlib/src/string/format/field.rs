//! Writes one value as a directive asks. A field of unknown length is padded afterwards.

use neyuki_messages::Dialect;
use neyuki_number::{FloatFormat, IBig, Notation, Number};

use super::template::{Conversion, Directive, Modifiers};
use crate::string::characters;

impl Directive {
    /// Writes an integer of 64 bits under an integer conversion.
    #[inline]
    pub(crate) fn write_integer(&self, out: &mut Vec<u8>, integer: i64) {
        let (negative, magnitude) = match self.conversion {
            Conversion::Signed => (integer < 0, integer.unsigned_abs()),
            _ => (false, integer as u64),
        };
        match self.radix() {
            10 => {
                self.write_digits(out, negative, itoa::Buffer::new().format(magnitude).as_bytes())
            }
            radix => {
                self.write_digits(out, negative, binary_digits(&mut [0; 22], magnitude, radix))
            }
        }
    }

    /// Writes an integer of any size under an integer conversion.
    pub(crate) fn write_wide_integer(&self, out: &mut Vec<u8>, integer: &Number) {
        let mut integer = integer.to_ibig().unwrap_or_default().into_owned();
        if self.conversion != Conversion::Signed && integer < IBig::ZERO {
            integer += IBig::ONE << 64;
        }
        let text = integer.in_radix(self.radix()).to_string();
        self.write_digits(out, text.starts_with('-'), text.trim_start_matches('-').as_bytes());
    }

    pub(crate) fn write_float(
        &self,
        out: &mut Vec<u8>,
        notation: Notation,
        float: f64,
        dialect: Dialect,
    ) {
        let Modifiers { precision, alternate, plus, .. } = self.modifiers;
        let start = out.len();
        let negative = float.is_sign_negative() && (dialect.is_lua() || !float.is_nan());
        out.extend(if negative { Some(b'-') } else { plus });
        let digits_start =
            out.len() + if notation == Notation::Hexadecimal { "0x".len() } else { 0 };
        FloatFormat { notation, precision, alternate }.write_magnitude(out, float);
        if self.upper_case {
            out[start..].make_ascii_uppercase();
        }
        self.pad(out, start, out.len() - start, float.is_finite().then_some(digits_start));
    }

    /// Writes as much of `text` as the precision allows. Neyuki counts characters, and Lua bytes.
    #[inline]
    pub(crate) fn write_text(&self, out: &mut Vec<u8>, text: &[u8], dialect: Dialect) {
        let Modifiers { width, precision, .. } = self.modifiers;
        if width == 0 && precision.is_none() {
            return out.extend_from_slice(text);
        }
        let counted = usize::from(precision.unwrap_or(width));
        let start = &text[..text.len().min(counted)];
        let (columns, bytes) = match dialect.is_lua() || start.is_ascii() {
            true => (start.len(), start.len()),
            false => characters::each(text)
                .take(counted)
                .fold((0, 0), |(columns, bytes), character| (columns + 1, bytes + character.len())),
        };
        let [before, after] = self.margins(columns);
        repeat(out, b' ', before);
        out.extend_from_slice(if precision.is_some() { &text[..bytes] } else { text });
        repeat(out, b' ', after);
    }

    /// How many spaces go before and after a field of so many `columns`.
    #[inline]
    fn margins(&self, columns: usize) -> [usize; 2] {
        let missing = usize::from(self.modifiers.width).saturating_sub(columns);
        if self.modifiers.left_aligned { [0, missing] } else { [missing, 0] }
    }

    fn radix(&self) -> u8 {
        if let Conversion::Unsigned { radix } = self.conversion { radix } else { 10 }
    }

    fn write_digits(&self, out: &mut Vec<u8>, negative: bool, digits: &[u8]) {
        let Modifiers { precision, alternate, plus, zero_padded, .. } = self.modifiers;
        let significant = if digits == b"0" { b"" } else { digits };
        let mut zeros = usize::from(precision.unwrap_or(1)).saturating_sub(significant.len());
        let sign = if negative {
            Some(b'-')
        } else {
            plus.filter(|_| self.conversion == Conversion::Signed)
        };
        let has_prefix = alternate && self.radix() == 16 && !significant.is_empty();
        if alternate && self.radix() == 8 {
            zeros = zeros.max(1);
        }
        let columns =
            usize::from(sign.is_some()) + 2 * usize::from(has_prefix) + zeros + significant.len();
        let [mut before, after] = self.margins(columns);
        if zero_padded && precision.is_none() {
            zeros += std::mem::take(&mut before);
        }
        let start = out.len();
        repeat(out, b' ', before);
        if let Some(sign) = sign {
            out.push(sign);
        }
        if has_prefix {
            out.extend_from_slice(b"0x");
        }
        repeat(out, b'0', zeros);
        out.extend_from_slice(significant);
        repeat(out, b' ', after);
        if self.upper_case {
            out[start..].make_ascii_uppercase();
        }
    }

    /// Widens the field that begins at `start`. The `0` flag counts only if there is a `zeros_at`.
    #[inline]
    pub(crate) fn pad(
        &self,
        out: &mut Vec<u8>,
        start: usize,
        columns: usize,
        zeros_at: Option<usize>,
    ) {
        let missing = usize::from(self.modifiers.width).saturating_sub(columns);
        if missing == 0 {
            return;
        }
        let end = out.len();
        let (at, filler) = match zeros_at {
            _ if self.modifiers.left_aligned => (end, b' '),
            Some(at) if self.modifiers.zero_padded => (at, b'0'),
            _ => (start, b' '),
        };
        out.resize(end + missing, filler);
        out.copy_within(at..end, at + missing);
        out[at..at + missing].fill(filler);
    }
}

/// Padding is short, and mostly absent.
#[inline(always)]
fn repeat(out: &mut Vec<u8>, byte: u8, count: usize) {
    for _ in 0..count {
        out.push(byte);
    }
}

/// The digits of `value` in base 8 or 16.
fn binary_digits(buffer: &mut [u8; 22], mut value: u64, radix: u8) -> &[u8] {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = b"0123456789abcdef"[value as usize & usize::from(radix - 1)];
        value >>= radix.trailing_zeros();
        if value == 0 {
            return &buffer[start..];
        }
    }
}
