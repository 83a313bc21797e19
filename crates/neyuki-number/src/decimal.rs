//! The decimal digits of a float.
//!
//! A few digits of a moderate float come from one wide multiplication. For the others, the
//! shortest digits that read back are far cheaper to find than correctly rounded ones, and
//! nearly always decide them: a rounding boundary that lay between them and the true value would
//! itself be a closer candidate of no greater length. Only the remaining cases take the standard
//! library's exact conversion.

use std::io::Write;
use std::iter::repeat_n;

use crate::hex_float::{FRACTION_BITS, decompose, shift_to_nearest};
use crate::write_integer;

/// The most significant digits that can be asked for.
pub(crate) const MAX_DIGITS: usize = 100;

/// A finite magnitude, `d.ddd * 10^exponent`, without trailing zeros. Zero has no digits.
pub(crate) struct Decimal {
    digits: [u8; MAX_DIGITS],
    len: usize,
    pub(crate) exponent: i32,
}

impl Decimal {
    /// The fewest digits that read back as `magnitude`.
    pub(crate) fn shortest(magnitude: f64) -> Self {
        Self::read(zmij::Buffer::new().format_finite(magnitude).as_bytes())
    }

    /// `magnitude` correctly rounded to `count` digits, from 1 to [`MAX_DIGITS`].
    pub(crate) fn rounded(magnitude: f64, count: usize) -> Self {
        if let Some(decimal) = Self::scaled(magnitude, count) {
            return decimal;
        }
        let mut decimal = Self::shortest(magnitude);
        match decimal.digits().get(count..).unwrap_or_default() {
            [] if count <= f64::DIGITS as usize && !magnitude.is_subnormal() => {}
            [] | [b'5'] => return Self::exactly_rounded(magnitude, count),
            [b'5'..=b'9', ..] => decimal.round_up(count),
            _ => decimal.truncate(count),
        }
        decimal
    }

    /// As [`rounded`](Self::rounded), if machine integers can find the digits.
    fn scaled(magnitude: f64, count: usize) -> Option<Self> {
        let limit = *POWERS_OF_TEN.get(count)?;
        // The decimal exponent is this or one more. 1233 / 4096 is close to log10(2).
        let estimate = (decompose(magnitude).1 * 1233) >> 12;
        let at = |exponent: i32| {
            let digits = scale(magnitude, usize::try_from(count as i32 - 1 - exponent).ok()?)?;
            Some((digits, exponent))
        };
        let (digits, exponent) = match at(estimate)? {
            (digits, _) if digits >= limit => at(estimate + 1)?,
            found => found,
        };
        let mut decimal = Self { digits: [0; MAX_DIGITS], len: count, exponent };
        decimal.digits[..count].copy_from_slice(itoa::Buffer::new().format(digits).as_bytes());
        decimal.truncate(count);
        Some(decimal)
    }

    fn exactly_rounded(magnitude: f64, count: usize) -> Self {
        let mut text = [0; MAX_DIGITS + ".e-324".len()];
        let mut unused = &mut text[..];
        write!(unused, "{magnitude:.*e}", count - 1).expect("the longest text fits");
        let unused = unused.len();
        Self::read(&text[..text.len() - unused])
    }

    /// Reads `digits[.digits][e[sign]digits]`.
    fn read(text: &[u8]) -> Self {
        let (mantissa, power) = split_at_byte(text, b'e');
        let (whole, fraction) = split_at_byte(mantissa, b'.');
        let power = match power {
            [] => 0,
            _ => String::from_utf8_lossy(power).parse().unwrap_or(0),
        };
        let (whole, zeros) = match whole {
            b"0" => (&[][..], fraction.iter().take_while(|&&digit| digit == b'0').count()),
            _ => (whole, 0),
        };
        let mut decimal = Self {
            digits: [0; MAX_DIGITS],
            len: whole.len() + fraction.len() - zeros,
            exponent: power + whole.len() as i32 - zeros as i32 - 1,
        };
        decimal.digits[..whole.len()].copy_from_slice(whole);
        decimal.digits[whole.len()..decimal.len].copy_from_slice(&fraction[zeros..]);
        decimal.truncate(decimal.len);
        decimal
    }

    fn digits(&self) -> &[u8] {
        &self.digits[..self.len]
    }

    fn truncate(&mut self, count: usize) {
        match self.digits[..count].iter().rposition(|&digit| digit != b'0') {
            Some(last) => self.len = last + 1,
            None => (self.len, self.exponent) = (0, 0),
        }
    }

    fn round_up(&mut self, count: usize) {
        if let Some(last) = self.digits[..count].iter().rposition(|&digit| digit != b'9') {
            self.digits[last] += 1;
            self.len = last + 1;
        } else {
            (self.digits[0], self.len) = (b'1', 1);
            self.exponent += 1;
        }
    }

    /// Appends `ddd.ddd`, padded with zeros to at least `places` digits after the point.
    pub(crate) fn write_positional(&self, out: &mut Vec<u8>, places: usize) {
        self.write_shifted(out, self.exponent, places);
    }

    /// Appends `d.ddd`, padded in the same way.
    pub(crate) fn write_mantissa(&self, out: &mut Vec<u8>, places: usize) {
        self.write_shifted(out, 0, places);
    }

    /// Appends `e+dd`.
    pub(crate) fn write_exponent(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(if self.exponent < 0 { b"e-" } else { b"e+" });
        if self.exponent.abs() < 10 {
            out.push(b'0');
        }
        write_integer(out, self.exponent.abs().into());
    }

    fn write_shifted(&self, out: &mut Vec<u8>, exponent: i32, places: usize) {
        let whole_len = usize::try_from(exponent + 1).unwrap_or(0);
        let leading_zeros = usize::try_from(-exponent - 1).unwrap_or(0);
        let (whole, fraction) = self.digits().split_at(whole_len.min(self.len));
        out.extend_from_slice(whole);
        out.extend(repeat_n(b'0', whole_len.max(1) - whole.len()));
        if places > 0 || !fraction.is_empty() {
            out.push(b'.');
            out.extend(repeat_n(b'0', leading_zeros));
            out.extend_from_slice(fraction);
            out.extend(repeat_n(b'0', places.saturating_sub(leading_zeros + fraction.len())));
        }
    }
}

/// `magnitude * 10^places`, rounded half to even, if machine integers can compute it exactly.
#[inline]
pub(crate) fn scale(magnitude: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(magnitude);
    let product = u128::from(mantissa) * u128::from(*POWERS_OF_TEN.get(places)?);
    let shift = u32::try_from(FRACTION_BITS as i32 - exponent).ok()?;
    shift_to_nearest(product, shift).try_into().ok()
}

static POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// What comes before `separator`, and what comes after it if it is there.
fn split_at_byte(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    let index = text.iter().position(|&byte| byte == separator);
    index.map_or((text, &[]), |index| (&text[..index], &text[index + 1..]))
}
