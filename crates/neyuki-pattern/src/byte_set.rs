use std::num::NonZero;
use std::ops::{BitAnd, BitOr, Not};

/// A set of bytes, in the form that is cheap to combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ByteSet(u128, u128);

impl ByteSet {
    pub(crate) const EMPTY: Self = Self(0, 0);
    pub(crate) const ALL: Self = Self(u128::MAX, u128::MAX);

    #[inline]
    pub(crate) fn single(byte: u8) -> Self {
        Self::range(byte, byte)
    }

    /// The bytes from `low` to `high`, both included.
    #[inline(always)]
    pub(crate) fn range(low: u8, high: u8) -> Self {
        Self::starting_at(low.into()) & !Self::starting_at(u32::from(high) + 1)
    }

    #[inline(always)]
    fn starting_at(low: u32) -> Self {
        Self(u128::MAX.unbounded_shl(low), u128::MAX.unbounded_shl(low.saturating_sub(128)))
    }

    /// What `%` and `letter` stand for, if that is a class of the C locale.
    pub(crate) fn named(letter: u8) -> Option<Self> {
        let digits = Self::range(b'0', b'9');
        let (lower, upper) = (Self::range(b'a', b'z'), Self::range(b'A', b'Z'));
        let graphic = Self::range(b'!', b'~');
        let set = match letter.to_ascii_lowercase() {
            b'a' => lower | upper,
            b'c' => Self::range(0, 0x1f) | Self::single(0x7f),
            b'd' => digits,
            b'g' => graphic,
            b'l' => lower,
            b'p' => graphic & !(lower | upper | digits),
            b's' => Self::range(b'\t', b'\r') | Self::single(b' '),
            b'u' => upper,
            b'w' => lower | upper | digits,
            b'x' => digits | Self::range(b'a', b'f') | Self::range(b'A', b'F'),
            b'z' => Self::single(0),
            _ => return None,
        };
        Some(if letter.is_ascii_uppercase() { !set } else { set })
    }

    pub(crate) fn len(self) -> u32 {
        self.0.count_ones() + self.1.count_ones()
    }

    /// The members, in ascending order.
    pub(crate) fn members(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let (base, word) = if self.0 != 0 { (0, &mut self.0) } else { (128, &mut self.1) };
            let member = base + NonZero::new(*word)?.trailing_zeros();
            *word &= *word - 1;
            Some(member as u8)
        })
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1)
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}

impl Not for ByteSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}
