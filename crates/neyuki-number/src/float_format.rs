//! C's float conversions, digit for digit.

use std::io::Write;
use std::iter::repeat_n;

use crate::decimal::{Decimal, MAX_DIGITS, scale};
use crate::hex_float;

/// One of C's float conversions, apart from its sign, padding and letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    /// The conversion letter.
    pub notation: Notation,
    /// The number after the point in the specification. Above 99 it counts as 99.
    pub precision: Option<u8>,
    /// The `#` flag: always write the point, and keep the trailing zeros of `%g`.
    pub alternate: bool,
}

/// A way to write a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `%f`
    Fixed,
    /// `%e`
    Scientific,
    /// `%g`
    General,
    /// `%a`
    Hexadecimal,
}

impl FloatFormat {
    /// Appends `float` without its sign, in lower case.
    pub fn write_magnitude(self, out: &mut Vec<u8>, float: f64) {
        if !float.is_finite() {
            return out.extend_from_slice(if float.is_nan() { b"nan" } else { b"inf" });
        }
        let magnitude = float.abs();
        let given = self.precision.map(|precision| usize::from(precision).min(MAX_DIGITS - 1));
        let precision = given.unwrap_or(6);
        match self.notation {
            Notation::Fixed => {
                write_fixed(out, magnitude, precision);
                self.keep_point(out, precision);
            }
            Notation::Scientific => {
                self.write_scientific(out, &Decimal::rounded(magnitude, precision + 1), precision);
            }
            Notation::General => self.write_general(out, magnitude, precision.max(1)),
            Notation::Hexadecimal => hex_float::write(out, magnitude, given, self.alternate),
        }
    }

    fn write_general(self, out: &mut Vec<u8>, magnitude: f64, digits: usize) {
        let decimal = Decimal::rounded(magnitude, digits);
        let kept = |places| if self.alternate { places } else { 0 };
        match usize::try_from(digits as i32 - 1 - decimal.exponent) {
            Ok(places) if decimal.exponent >= -4 => {
                decimal.write_positional(out, kept(places));
                self.keep_point(out, places);
            }
            _ => self.write_scientific(out, &decimal, kept(digits - 1)),
        }
    }

    fn write_scientific(self, out: &mut Vec<u8>, decimal: &Decimal, places: usize) {
        decimal.write_mantissa(out, places);
        self.keep_point(out, places);
        decimal.write_exponent(out);
    }

    fn keep_point(self, out: &mut Vec<u8>, places: usize) {
        if self.alternate && places == 0 {
            out.push(b'.');
        }
    }
}

fn write_fixed(out: &mut Vec<u8>, magnitude: f64, places: usize) {
    let Some(scaled) = scale(magnitude, places) else {
        return write!(out, "{magnitude:.places$}").expect("a vector takes any write");
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        out.push(b'.');
        out.extend(repeat_n(b'0', places - fraction.len()));
        out.extend_from_slice(fraction);
    }
}
