use std::array;
use std::ops::{BitAnd, BitOr, Not};

/// A set of bytes, in the form that is cheap to combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ByteSet([u64; 4]);

impl ByteSet {
    pub(crate) const EMPTY: Self = Self([0; 4]);
    pub(crate) const ALL: Self = Self([u64::MAX; 4]);

    pub(crate) fn single(byte: u8) -> Self {
        Self::range(byte, byte)
    }

    /// The bytes from `low` to `high`, both included.
    pub(crate) fn range(low: u8, high: u8) -> Self {
        Self::starting_at(low.into()) & !Self::starting_at(u32::from(high) + 1)
    }

    fn starting_at(low: u32) -> Self {
        Self([0, 64, 128, 192].map(|base| u64::MAX.unbounded_shl(low.saturating_sub(base))))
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
        self.0.into_iter().map(u64::count_ones).sum()
    }

    /// The members, in ascending order.
    pub(crate) fn members(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
            let member = index as u32 * 64 + word.trailing_zeros();
            *word &= *word - 1;
            Some(member as u8)
        })
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
